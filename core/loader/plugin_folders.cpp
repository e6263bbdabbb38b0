#include "loader/plugin_folders.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "loader/plugin.hpp"
#include "manifest/files.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

namespace fs = std::filesystem;

bool isPluginName(std::string_view name) {
  return !name.empty() && isLabelValue(name) && name.find('.') == std::string_view::npos;
}

std::string refusalOf(const fs::path& file) {
  std::error_code failure;
  const fs::path target = fs::canonical(file, failure);
  if (failure || !fs::is_regular_file(target, failure)) return "it is not a file";
  for (const fs::path& path : {file.parent_path(), target.parent_path(), target}) {
    if ((fs::status(path, failure).permissions() & fs::perms::others_write) != fs::perms::none) {
      return fmt::format("anyone may write to {0}; run: chmod o-w {0}", path.string());
    }
  }
  return {};
}

}  // namespace

SchedulerMarks readMarks(const Field& root, std::string plugin) {
  SchedulerMarks marks{std::move(plugin), root["schedulerNames"].texts(), root["keys"].texts(),
                       root["groupKeys"].texts()};
  marks.defaultGroups = root["defaultGroups"].texts();
  for (const Field& key : root["settings"].members()) {
    const std::vector<std::string> meanings = {"queue", "priorityClass", "minimum", "other"};
    const auto meaning = std::ranges::find(meanings, key.text());
    // A meaning from a later release is one that cannot be carried over.
    marks.settings[key.key()] =
        static_cast<SchedulerMarks::Meaning>(std::min(meaning, meanings.end() - 1) - meanings.begin());
  }
  const Field topology = root["topology"];
  marks.topology = {.areByRole = topology["byRole"].boolean().value_or(false),
                    .required = topology["required"].text(),
                    .preferred = topology["preferred"].text(),
                    .slice = topology["slice"].text(),
                    .sliceSize = topology["sliceSize"].text(),
                    .slices = topology["slices"].text(),
                    .none = topology["none"].text(),
                    .group = topology["group"].text(),
                    .name = topology["name"].text(),
                    .tier = topology["tier"].text(),
                    .mode = topology["mode"].text()};
  for (const auto& kind : root["addedKinds"].texts()) {
    marks.addedKinds.push_back(ObjectId::fromReference(kind + "/", ""));
  }
  return marks;
}

PluginFolders::PluginFolders(std::vector<fs::path> folders) {
  for (auto& folder : folders) {
    std::error_code missing;
    const auto same = [&](const fs::path& earlier) { return fs::equivalent(earlier, folder, missing); };
    if (std::ranges::any_of(list_.folders, same)) continue;
    scan(list_.folders.emplace_back(std::move(folder)));
  }
}

void PluginFolders::scan(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder, missing)) {
    if (entry.path().extension() == ".so" && isPluginName(entry.path().stem().string())) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  for (const auto& file : files) {
    InstalledPlugin plugin{.name = file.stem(), .file = file, .refusal = refusalOf(file)};
    plugin.shadowed = std::ranges::count(list_.plugins, plugin.name, &InstalledPlugin::name) > 0;
    try {
      if (plugin.refusal.empty()) addMarks(plugin);
    } catch (const Error& error) {
      plugin.refusal = error.what();
    }
    list_.plugins.push_back(std::move(plugin));
  }
}

void PluginFolders::addMarks(InstalledPlugin& plugin) {
  const fs::path path = fs::path(plugin.file).replace_extension(".yaml");
  if (std::error_code unreadable; !fs::exists(path, unreadable)) return;
  // Every command reads all of these, so they get the quicker parser.
  const Parsed file = readParsedFile(path, Origin::named("plugin " + plugin.name), parseSingleManifest);
  const Field root = file.root();
  plugin.description = root["description"].text();
  // A shadowed plugin's NAME.yaml counts too, because a user's own build of a plugin usually has none.
  marks_.push_back(readMarks(root, plugin.name));
}

std::vector<std::string> PluginFolders::names() const {
  std::vector<std::string> names;
  for (const auto& plugin : list_.plugins) {
    if (!plugin.shadowed) names.push_back(plugin.name);
  }
  return names;
}

const fs::path& PluginFolders::find(const std::string& name) const {
  if (!isPluginName(name)) {
    throw Error({fmt::format("{} is not a plugin's name; for DIR/NAME.so, say NAME and pass --plugin-dir DIR",
                             inQuotes(name))});
  }
  const auto found = std::ranges::find(list_.plugins, name, &InstalledPlugin::name);
  if (found == list_.plugins.end()) {
    const std::vector<std::string> folders(list_.folders.begin(), list_.folders.end());
    const std::string hint = suggest(name, names());
    throw Error({fmt::format("there is no plugin {}{} (found: {}; searched for {}.so in: {})", inQuotes(name),
                             hint.ends_with('?') ? "; " + hint : "", names().empty() ? "none" : join(names()),
                             name, join(folders))});
  }
  if (!found->refusal.empty()) throw Error({.message = "refused: " + found->refusal, .file = found->file});
  return found->file;
}

void addFeatures(PluginList& list) {
  for (InstalledPlugin& plugin : list.plugins) {
    try {
      if (!plugin.shadowed && plugin.refusal.empty()) plugin.features = featuresOf(plugin.name, plugin.file);
    } catch (const Error& error) {
      plugin.refusal = error.what();
    }
  }
}

PluginList listPlugins(const Options& options) {
  return PluginFolders(loadSettings(options).pluginDirs).list();
}

}  // namespace gangline
