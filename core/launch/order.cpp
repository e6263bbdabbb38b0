#include "launch/order.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "kinds/workload.hpp"
#include "launch/application_record.hpp"
#include "manifest/tree.hpp"
#include "render/stream.hpp"

namespace gangline {
namespace {

/// As the API server would. Only a create that has a name can be repeated without doubling it.
std::string generatedName(const Parsed& object, const std::string& runId) {
  constexpr std::size_t digits = 6;
  const std::string place = fmt::format("{}/{}/{}", canonicalText(object.value), object.origin.document.line,
                                        object.origin.path.display());
  const std::string stem = object.root()["metadata"]["generateName"].text();
  return stem.substr(0, maxLabelLength - digits) +
         fingerprint((runId.empty() ? newRunId() : runId) + place, digits);
}

void complete(Parsed& object, const std::string& usualNamespace, const std::string& runId) {
  const Field metadata = object.root()["metadata"];
  const bool needsNamespace = readDnsLabel(metadata["namespace"]).empty();
  if (metadata["name"].text().empty() && !metadata["generateName"].text().empty()) {
    assign(object.value, {"metadata", "name"}, generatedName(object, runId));
  }
  if (needsNamespace) assign(object.value, {"metadata", "namespace"}, usualNamespace);
  // What was read from a cluster still has these.
  erase(object.value, FieldPath{"metadata", "resourceVersion"});
  erase(object.value, FieldPath::annotation(keys::submitted));
}

}  // namespace

Order readOrder(std::vector<Source> sources, const Toolbox& toolbox, const LabelSelector& selector,
                const std::string& usualNamespace) {
  Stream stream = planStream(std::move(sources), toolbox, selector, Purpose::launch, [&](Parsed& object) {
    complete(object, usualNamespace, toolbox.settings.runId);
  });
  const auto superseded = supersededGroups(stream.sheets);
  Order order{.gangs = {}, .others = {}, .warnings = std::move(stream.warnings)};
  for (auto& sheet : stream.sheets) {
    for (auto& item : sheet.items) {
      if (item.plan) order.gangs.push_back({std::move(*item.request), std::move(*item.plan)});
      if (item.isInGang || superseded.contains(item.madeFor)) continue;
      Parsed object{item.object.unpack(), item.origin};
      if (!selector.matches(object.value)) continue;
      if (!item.madeFor.empty()) {
        throw item.origin.error(
            "is gangline's output, and cannot be launched without its workload; submit what it was rendered "
            "from");
      }
      static_cast<void>(object.root()["metadata"]["name"].requiredText());
      order.others.push_back(std::move(object));
    }
  }
  if (order.gangs.empty()) {
    throw Error({"the input has no workload to make a gang of; `kubectl create` takes other manifests"});
  }
  return order;
}

Wanted partsOf(const Plan& plan, const Workload& workload, const Stamp& stamp) {
  Wanted parts;
  const auto add = [&](Stage stage, Json object) {
    writeStamp(object, stamp);
    parts.push_back({ObjectId::of(object), stage, std::move(object)});
  };
  if (workload.createsPods) add(Stage::record, makeApplicationRecord(plan, workload.objects.front().value));
  for (const auto& object : plan.before) add(Stage::before, object);
  for (const auto& object : plan.workload) {
    const bool isSpare = plan.gang.separatePods &&
                         textAt(object, FieldPath::label(keys::group)) != asLabelValue(plan.gang.group);
    add(isSpare ? Stage::spares : Stage::workload, object);
  }
  for (const auto& object : plan.after) add(Stage::after, object);
  std::ranges::stable_sort(parts, {}, &Part::stage);
  return parts;
}

}  // namespace gangline
