#include "pipeline/own_topology.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "pipeline/annotations.hpp"

namespace gangline {
namespace {

class OwnTopologyReader {
 public:
  OwnTopologyReader(Workload& workload, const SchedulerMarks::TopologyKeys& keys, const Settings& settings)
      : workload_(workload), keys_(keys), settings_(settings) {}

  OwnTopology run() && {
    if (keys_.areByRole) {
      for (std::size_t role = 0; role < workload_.gang.roles.size(); ++role) readRole(role);
      joinRoles();
    } else {
      add(ofGang(keys_.required), {"", true});
      add(ofGang(keys_.preferred), {"", false});
      readTier();
    }
    return std::move(result_);
  }

 private:
  StatedValue noted(StatedValue stated) {
    if (stated && !result_.origin) result_.origin = stated.origin;
    return stated;
  }

  StatedValue ofGang(const std::string& key) {
    return key.empty() ? StatedValue() : noted(statedIn(workload_, {FieldPath::annotation(key)}));
  }

  StatedValue ofRole(std::size_t role, const std::string& key) {
    const FieldPath path = FieldPath::annotation(key);
    const std::string_view text = textAt(workload_.gang.roles[role].pods.front(), path);
    return text.empty() ? StatedValue() : noted({std::string(text), workload_.podOrigin(role, 0).at(path)});
  }

  void add(const StatedValue& level, TopologyConstraint constraint) {
    if (!level) return;
    constraint.nodeLabel = nodeLabelOf(level.value, settings_);
    constraint.isInOwnKeys = true;
    result_.constraints.push_back(std::move(constraint));
  }

  void readRole(std::size_t role) {
    const std::string& name = workload_.gang.roles[role].name;
    add(ofRole(role, keys_.required), {"", true, name});
    add(ofRole(role, keys_.preferred), {"", false, name});
    const StatedValue slice = ofRole(role, keys_.slice);
    const int size = parseNumber<int>(ofRole(role, keys_.sliceSize).value).value_or(0);
    if (slice && (size < 1 || size > limits::replicas)) {
      throw slice.origin.error(fmt::format("needs a whole number above 0 in {} beside it", keys_.sliceSize));
    }
    add(slice, {"", true, name, size});
    if (const StatedValue slices = ofRole(role, keys_.slices)) readSlices(slices, name);
  }

  void readSlices(const StatedValue& slices, const std::string& role) {
    const Parsed list{Json::parse(slices.value, nullptr, false), slices.origin};
    if (!list.value.is_array() || list.value.size() > limits::topologyConstraints) {
      throw slices.origin.error(
          R"(must be a JSON list such as [{"topology": "example.org/rack", "size": 8}])");
    }
    for (const Field& layer : list.root().elements()) {
      add({layer["topology"].requiredText(), slices.origin},
          {"", true, role, layer["size"].count(1, limits::replicas).value_or(1)});
    }
  }

  /// Roles that name one group share their domain.
  void joinRoles() {
    std::vector<StatedValue> groups;
    groups.reserve(workload_.gang.roles.size());
    for (std::size_t role = 0; role < workload_.gang.roles.size(); ++role) {
      groups.push_back(ofRole(role, keys_.group));
    }
    const auto named = std::ranges::find_if(groups, &StatedValue::operator bool);
    std::vector<TopologyConstraint>& all = result_.constraints;
    if (named == groups.end() || all.empty()) return;
    const auto isAlike = [&](const TopologyConstraint& one) {
      return one.nodeLabel == all.front().nodeLabel && one.isRequired == all.front().isRequired &&
             one.sliceSize == 0;
    };
    if (all.size() == groups.size() && std::ranges::all_of(all, isAlike) &&
        std::ranges::count(groups, named->value, &StatedValue::value) == std::ssize(groups)) {
      all.resize(1);
      all.front().role.clear();
    } else {
      (std::ranges::any_of(all, &TopologyConstraint::isRequired) ? result_.lostRequirement
                                                                 : result_.lostPreference) =
          named->origin.warning("it joins only some of the roles");
    }
  }

  void readTier() {
    const StatedValue mode = ofGang(keys_.mode);
    const StatedValue tier = ofGang(keys_.tier);
    if (!mode && !tier) return;
    const bool isRequired = tier && lowerCase(mode.value) != "soft";
    const std::optional<int> number = parseNumber<int>(tier.value);
    const auto level = std::ranges::find(settings_.topologyLevels, number, &TopologyLevel::tier);
    if (number && level != settings_.topologyLevels.end()) {
      add({level->nodeLabel, tier.origin}, {"", isRequired});
    } else {
      (isRequired ? result_.lostRequirement : result_.lostPreference) =
          tier ? tier.origin.warning("no level in the config's `topology` has that `tier`")
               : mode.origin.warning("it names no level");
    }
  }

  Workload& workload_;
  const SchedulerMarks::TopologyKeys& keys_;
  const Settings& settings_;
  OwnTopology result_;
};

}  // namespace

OwnTopology readOwnTopology(Workload& workload, const SchedulerMarks::TopologyKeys& keys,
                            const Settings& settings) {
  return OwnTopologyReader(workload, keys, settings).run();
}

std::string nodeLabelOf(const std::string& level, const Settings& settings) {
  const auto named = std::ranges::find(settings.topologyLevels, level, &TopologyLevel::name);
  return named != settings.topologyLevels.end() ? named->nodeLabel : level;
}

}  // namespace gangline
