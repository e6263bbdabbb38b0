#include "pipeline/topology_settings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gang/topology.hpp"
#include "gangline/names.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "pipeline/gang_settings.hpp"
#include "pipeline/holders.hpp"
#include "pipeline/own_topology.hpp"
#include "pipeline/queueing.hpp"

namespace gangline {
namespace {

using Constraints = std::vector<TopologyConstraint>;

bool haveSameScope(const TopologyConstraint& left, const TopologyConstraint& right) {
  return left.isRequired == right.isRequired && left.role == right.role && left.sliceSize == right.sliceSize;
}

class TopologyChoice {
 public:
  TopologyChoice(Intake& intake, const PlannerConfig& config)
      : intake_(intake),
        workload_(intake.workload),
        topology_(workload_.gang.topology),
        config_(config),
        settings_(config.settings) {}

  void run(const WorkloadAnnotations& annotations) {
    intake_.sources.requiredTopology =
        take(settings_.requireTopology, "--require-topology", annotations.requireTopology, true);
    intake_.sources.preferredTopology =
        take(settings_.preferTopology, "--prefer-topology", annotations.preferTopology, false);
    normalize(topology_.constraints);
    if (intake_.scheduler == nullptr) {
      if (!topology_.constraints.empty())
        workload_.warn("no scheduler plugin is selected to keep its topology");
    } else {
      const SchedulerName name = SchedulerName::of(intake_.scheduler->step.name);
      for (const SchedulerMarks& marks : config_.marks) {
        if (name.includes(marks.plugin)) takeOwnKeys(marks.topology);
      }
      checkFeature();
    }
    if (!topology_.constraints.empty() && topology_.name.empty()) topology_.name = settings_.topologyName;
  }

 private:
  /// Returns where the setting is from.
  std::string take(const std::string& flag, const char* flagName, const StatedValue& annotation,
                   bool isRequired) {
    if (flag.empty() && !annotation) return "";
    const Setting chosen = chooseSetting({flag, ""}, {annotation}, workload_);
    const Origin origin = flag.empty() ? annotation.origin : Origin::named(flagName);
    const std::vector<std::string> entries = split(chosen.value, ',');
    if (entries.size() > limits::topologyConstraints) {
      throw origin.error(fmt::format("has more than {} entries", limits::topologyConstraints));
    }
    for (const std::string& entry : entries) {
      if (trim(entry).empty()) continue;
      TopologyConstraint read = readEntry(entry, origin);
      read.isRequired = isRequired;
      if (std::ranges::any_of(topology_.constraints,
                              [&](const auto& one) { return haveSameScope(one, read); })) {
        throw origin.error(inQuotes(trim(entry)) +
                           " is for the same pods as an earlier entry; keep the narrower level");
      }
      topology_.constraints.push_back(std::move(read));
    }
    return chosen.source;
  }

  [[nodiscard]] TopologyConstraint readEntry(std::string_view entry, const Origin& origin) const {
    const auto equals = entry.find('=');
    TopologyConstraint constraint{readLevel(std::string(trim(entry.substr(equals + 1))), origin)};
    if (equals == npos) return constraint;
    const std::string_view scope = entry.substr(0, equals);
    const auto slash = scope.find('/');
    const Role& role = roleNamed(trim(scope.substr(0, slash)), workload_.gang, origin);
    constraint.role = role.name;
    if (slash == npos) return constraint;

    const int size = constraint.sliceSize = parseNumber<int>(trim(scope.substr(slash + 1))).value_or(0);
    if (size < 1 || size > limits::replicas) {
      throw origin.error(
          fmt::format("cannot read {}; write it like {}/8=rack", inQuotes(trim(entry)), role.name));
    }
    for (const int count : {role.replicas, role.minAvailable}) {
      if (count % size == 0 || workload_.isLive) continue;
      throw origin.error(fmt::format("role {} {} {}, which is no multiple of {}", role.name,
                                     count == role.replicas ? "has" : "needs",
                                     counted(static_cast<std::size_t>(count), "pod"), size));
    }
    const auto slicing = workload_.slicing.find(role.name);
    if (slicing != workload_.slicing.end() && slicing->second.size == size)
      constraint.sliceLabel = slicing->second.label;
    return constraint;
  }

  [[nodiscard]] std::string readLevel(const std::string& level, const Origin& origin) const {
    std::vector<std::string> known;
    for (const TopologyLevel& one : settings_.topologyLevels) {
      if (level == one.name || level == one.nodeLabel) return one.nodeLabel;
      known.push_back(one.name);
    }
    // Any word is a valid key, so only its likeness to a level's name shows a slip.
    if (const std::string hint = suggest(level, known); level.find('/') == npos && hint.ends_with('?')) {
      throw origin.error(fmt::format("there is no level {}; {}", inQuotes(level), hint));
    }
    if (!isMetadataKey(level)) {
      throw origin.error(inQuotes(level) +
                         " is neither a level of the config's `topology` nor a node label's key");
    }
    return level;
  }

  /// More schedulers can keep a gang together than a role, so a gang's only role counts as the gang.
  void normalize(Constraints& constraints) const {
    if (workload_.gang.roles.size() != 1) return;
    for (TopologyConstraint& one : constraints) {
      const TopologyConstraint whole{one.nodeLabel, one.isRequired};
      const auto isForWhole = [&](const TopologyConstraint& other) { return haveSameScope(other, whole); };
      if (one.sliceSize == 0 && std::ranges::none_of(constraints, isForWhole)) one.role.clear();
    }
  }

  void takeOwnKeys(const SchedulerMarks::TopologyKeys& keys) {
    OwnTopology own = readOwnTopology(workload_, keys, settings_);
    normalize(own.constraints);
    if (own.origin) weigh(std::move(own), keys);
    if (!topology_.constraints.empty() && !keys.name.empty()) {
      topology_.name = statedIn(workload_, {FieldPath::annotation(keys.name)}).value;
    }
  }

  /// A scheduler takes its topology from one place.
  void weigh(OwnTopology own, const SchedulerMarks::TopologyKeys& keys) {
    Constraints& stated = topology_.constraints;
    const Origin origin = own.origin.value_or(Origin());
    const bool isSame = !stated.empty() && toString(stated, true) == toString(own.constraints, true) &&
                        toString(stated, false) == toString(own.constraints, false);
    const bool ownRequires = own.lostRequirement || !toString(own.constraints, true).empty();
    if (!stated.empty() && !isSame && (!ownRequires || !toString(stated, true).empty())) {
      workload_.warnings.push_back(origin.warning("is overruled by gangline's topology settings"));
      removeKeys(keys);
      return;
    }
    if (!stated.empty() && !isSame) {
      workload_.warnings.push_back(origin.warning("is a requirement, so the preferred topology is not used"));
    }
    stated = std::move(own.constraints);
    if (!isSame)
      intake_.sources.requiredTopology = intake_.sources.preferredTopology = origin.locate({}).display();
  }

  void removeKeys(const SchedulerMarks::TopologyKeys& keys) {
    forEachHolder(workload_, [&](const Holder& holder) {
      for (const std::string_view key : keys.all()) {
        const FieldPath path = FieldPath::annotation(key);
        if (key.empty() || find(holder.value, path) == nullptr) continue;
        intake_.overruled.push_back({holder.role, path, nullptr, Edit::Mode::set, {{holder.pod, 1}}});
      }
    });
  }

  void checkFeature() {
    if (intake_.scheduler->traits.features.contains(features::topology)) return;
    const std::string& plugin = intake_.scheduler->step.name;
    for (const TopologyConstraint& one : topology_.constraints) {
      if (one.isInOwnKeys) continue;
      if (one.isRequired) {
        throw workload_.origin().error(
            fmt::format("it requires the topology {}, which {} would ignore; choose a scheduler that has the "
                        "feature {} in "
                        "`gangline plugins list`",
                        one.toString(), plugin, features::topology));
      }
      workload_.warn(fmt::format("it prefers the topology {}, which {} ignores", one.toString(), plugin));
    }
    std::erase_if(topology_.constraints, [](const TopologyConstraint& one) { return !one.isInOwnKeys; });
  }

  Intake& intake_;
  Workload& workload_;
  Topology& topology_;
  const PlannerConfig& config_;
  const Settings& settings_;
};

}  // namespace

void settleTopology(Intake& intake, const WorkloadAnnotations& annotations, const PlannerConfig& config) {
  TopologyChoice(intake, config).run(annotations);
}

}  // namespace gangline
