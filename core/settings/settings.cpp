#include "settings/settings.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "kinds/declared.hpp"
#include "manifest/files.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "manifest/unicode.hpp"

namespace gangline {
namespace {

namespace fs = std::filesystem;

struct Layer {
  fs::path folder;
  bool fromFlag;
  bool isText = fromFlag;
};

void readPodTemplateKey(Settings& settings, const Field& field, const std::string& role, const Layer& layer) {
  if (!field) return;
  std::erase_if(settings.podTemplates, [&](const PodTemplateFile& file) { return file.role == role; });
  if (field.text().empty()) return;
  settings.podTemplates.push_back({role, layer.folder / field.text(), field.origin(), layer.fromFlag});
}

void readTopologyKey(Settings& settings, const Field& topology) {
  topology.allowOnly({"name", "levels"});
  if (const Field name = topology["name"]) {
    settings.topologyName = name.text();
    if (!name.text().empty() && !isDnsSubdomain(name.text())) {
      name.fail(inQuotes(name.text()) + " is not a valid name; use lower-case letters, digits, `-` and `.`");
    }
  }
  if (topology["levels"]) settings.topologyLevels.clear();
  for (const Field& entry : topology["levels"].elements()) {
    entry.allowOnly({"name", "nodeLabel", "tier"});
    TopologyLevel level{entry["name"].requiredText(), entry["nodeLabel"].requiredText(),
                        entry["tier"].count(0, INT32_MAX)};
    if (!isLabelValue(level.name)) entry["name"].fail(notALabel(level.name));
    if (!isMetadataKey(level.nodeLabel)) {
      entry["nodeLabel"].fail(inQuotes(level.nodeLabel) + " is not a label's key, such as example.org/rack");
    }
    if (std::ranges::count(settings.topologyLevels, level.name, &TopologyLevel::name) > 0) {
      entry["name"].fail("is the name of an earlier level too; rename one");
    }
    settings.topologyLevels.push_back(std::move(level));
  }
}

/// Lays the config file, or one `--set`, over what is there.
void overlay(Settings& settings, const Field& root, const Layer& layer) {
  root.allowOnly({"scheduler", "schedulerName", "queue", "priorityClass", "steps", "pluginDirs",
                  "podTemplate", "roles", "plugins", "kinds", "queueing", "topology"});
  const auto read = [&](Layered& setting, const Field& field) {
    if (!field) return;
    (layer.fromFlag ? setting.flag : setting.config) = field.text();
    if (field.text().empty()) setting.config.clear();
  };
  read(settings.scheduler, root["scheduler"]);
  read(settings.schedulerName, root["schedulerName"]);
  read(settings.queue, root["queue"]);
  read(settings.priorityClass, root["priorityClass"]);
  read(settings.queueing, root["queueing"]);
  readTopologyKey(settings, root["topology"]);

  if (root["steps"]) settings.steps = root["steps"].texts();
  if (root["pluginDirs"]) settings.pluginDirs.clear();
  for (const auto& folder : root["pluginDirs"].texts()) settings.pluginDirs.push_back(layer.folder / folder);

  readPodTemplateKey(settings, root["podTemplate"], "", layer);
  for (const auto& role : root["roles"].members()) {
    role.allowOnly({"podTemplate"});
    readPodTemplateKey(settings, role["podTemplate"], role.key(), layer);
  }
  for (const auto& plugin : root["plugins"].members()) {
    for (const auto& option : plugin.members()) {
      settings.pluginOptions[plugin.key()].push_back(
          {option.key(), {option.json(), option.origin()}, layer.folder, layer.isText});
    }
  }
  if (root["kinds"]) settings.declaredKinds.push_back({root["kinds"].json(), root["kinds"].origin()});
}

/// Dots separate keys, as in Helm, where `\.` is a dot within one.
FieldPath readKey(std::string_view key) {
  FieldPath path;
  std::string segment;
  for (const auto& part : split(key, '.')) {
    segment += part;
    if (segment.ends_with('\\')) {
      segment.back() = '.';
    } else {
      path = path / std::exchange(segment, "");
    }
  }
  return path;
}

Json readList(std::string_view text) {
  if (text.find_first_of("[{") == 0 && text.find_last_of("]}") == text.size() - 1) {
    text = text.substr(1, text.size() - 2);
  }
  Json list = Json::array();
  for (const auto& element : split(text, ',')) {
    if (!trim(element).empty()) list.push_back(trim(element));
  }
  return list;
}

Parsed readAssignment(std::string_view assignment, Origin origin) {
  Parsed layer{Json::object(), std::move(origin)};
  const auto equals = assignment.find('=');
  const FieldPath key = readKey(assignment.substr(0, equals));
  if (equals == std::string_view::npos || key.empty() || key.segments().size() > limits::nesting) {
    throw layer.origin.error(fmt::format("cannot read {}; write KEY=VALUE", inQuotes(assignment)));
  }
  const std::string_view text = assignment.substr(equals + 1);
  Json* field = &layer.value;
  for (const auto& segment : key.segments()) field = &member(*field, segment);
  *field = key == FieldPath{"steps"} || key == FieldPath{"pluginDirs"} ? readList(text) : Json(text);
  return layer;
}

PodTemplateFile readPodTemplateFlag(std::string_view flag) {
  const auto equals = flag.find('=');
  const bool hasRole = equals != std::string_view::npos && isDnsLabel(flag.substr(0, equals));
  return {std::string(hasRole ? flag.substr(0, equals) : ""), hasRole ? flag.substr(equals + 1) : flag,
          Origin::named("--pod-template"), true};
}

std::string utf8(std::string text, const char* flag) {
  if (findInvalidUtf8(text) != std::string_view::npos) throw Origin::named(flag).error("not valid UTF-8");
  return text;
}

void overlayFlags(Settings& settings, const Options& options) {
  for (const auto& assignment : options.set) {
    overlay(settings, readAssignment(utf8(assignment, "--set"), Origin::named("--set")).root(), {"", true});
  }
  if (!options.scheduler.empty()) settings.scheduler.flag = options.scheduler;
  if (!options.queue.empty()) settings.queue.flag = utf8(options.queue, "--queue");
  if (!options.priorityClass.empty()) {
    settings.priorityClass.flag = utf8(options.priorityClass, "--priority-class");
  }
  if (!options.queueing.empty()) settings.queueing.flag = options.queueing;
  settings.requireTopology = utf8(options.requireTopology, "--require-topology");
  settings.preferTopology = utf8(options.preferTopology, "--prefer-topology");
  for (const auto& step : options.steps) {
    if (std::ranges::count(settings.steps, step) == 0) settings.steps.push_back(step);
  }
  for (const auto& flag : options.podTemplates) settings.podTemplates.push_back(readPodTemplateFlag(flag));

  settings.namespaceName = readDnsLabel(Parsed{options.namespaceName, Origin::named("--namespace")}.root());
  settings.runId = options.runId;
  settings.overwrite = options.overwrite;
}

void overlayFunction(Settings& settings, const FunctionConfig& function) {
  const Field root = function.settings.root();
  if (!function.isFlat) {
    overlay(settings, root, {"", false});
    return;
  }
  for (const auto& entry : root.members()) {
    Origin origin = entry.origin();
    origin.detour =
        std::make_shared<const Origin::Detour>([path = origin.path](const FieldPath&) { return path; });
    overlay(settings, readAssignment(entry.key() + "=" + entry.text(), origin).root(), {"", false, true});
  }
}

/// As with plugins, an earlier folder beats a later one. The config beats them all.
void readKinds(Settings& settings) {
  for (const auto& folder : settings.pluginDirs | std::views::reverse) {
    std::set<std::filesystem::path> files;
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(folder / "kinds", missing)) {
      if (entry.path().extension() == ".yaml") files.insert(entry.path());
    }
    for (const auto& path : files) {
      const Parsed file = readParsedFile(path, Origin::named("kinds"));
      file.root().allowOnly({"kinds"});
      declareKinds(file.root()["kinds"], settings.kinds);
    }
  }
  for (const Parsed& kinds : std::exchange(settings.declaredKinds, {}))
    declareKinds(kinds.root(), settings.kinds);
}

}  // namespace

Settings loadSettings(const Options& options, const FunctionConfig& function) {
  Settings settings;
  if (!options.config.empty()) {
    overlay(settings, readParsedFile(options.config, Origin::named("config")).root(),
            {options.config.parent_path(), false});
  }
  overlayFunction(settings, function);
  overlayFlags(settings, options);
  std::ranges::stable_partition(settings.podTemplates,
                                [](const PodTemplateFile& file) { return file.role.empty(); });

  auto& folders = settings.pluginDirs;
  folders.insert(folders.begin(), options.pluginDirs.begin(), options.pluginDirs.end());
  folders.insert(folders.end(), options.fallbackPluginDirs.begin(), options.fallbackPluginDirs.end());
  readKinds(settings);
  return settings;
}

}  // namespace gangline
