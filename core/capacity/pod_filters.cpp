#include "capacity/pod_filters.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <unordered_map>

#include "manifest/tree.hpp"

namespace gangline {
namespace {

using FilterType = PodFilter::Type;

/// Whether the pods that an affinity may select, and their namespaces, were all seen.
bool canEvaluate(const std::vector<AffinityTerm>& affinity, const NodeCapacity& capacity) {
  return capacity.hasAllPods && (!capacity.namespaces.empty() ||
                                 std::ranges::none_of(affinity, &AffinityTerm::needsNamespaceLabels));
}

void forEachAntiAffinityTerm(const NodeCapacity& capacity,
                             const std::function<void(const AffinityTerm&)>& visit) {
  for (const Node& node : capacity.nodes) {
    for (const auto& pod : node.pods) std::ranges::for_each(pod->antiAffinity, std::cref(visit));
  }
}

/// Makes the filters of one demand.
class FilterBuilder {
 public:
  FilterBuilder(const Demand& demand, const std::vector<Demand>& gang, const NodeCapacity& capacity)
      : demand_(demand), own_(demand.podRules), gang_(gang), capacity_(capacity) {}

  std::vector<PodFilter> build() && {
    addHostPorts();
    addAntiAffinity();
    addOthersAntiAffinity();
    if (canEvaluate(own_.affinity, capacity_)) addAffinity();
    for (const SpreadConstraint& constraint : own_.spread) addSpread(constraint);
    return std::move(filters_);
  }

 private:
  [[nodiscard]] bool matches(const AffinityTerm& term, const PodInfo& pod) const {
    return term.matches(pod, capacity_.namespaces);
  }

  /// Numbers the values of a node label.
  [[nodiscard]] std::vector<int> domainsOf(const std::string& key,
                                           const std::function<bool(const Node&)>& isEligible = {}) const {
    std::unordered_map<std::string_view, int> numbers;
    std::vector<int> domains;
    domains.reserve(capacity_.nodes.size());
    for (const Node& node : capacity_.nodes) {
      const auto label = node.labels.find(key);
      const bool hasDomain = label != node.labels.end() && (!isEligible || isEligible(node));
      domains.push_back(hasDomain ? numbers.emplace(label->second, numbers.size()).first->second
                                  : PodFilter::noDomain);
    }
    return domains;
  }

  void add(PodFilter filter, const std::function<bool(const PodInfo&)>& counts) {
    int domains = 0;
    for (const int domain : filter.domainOf) domains = std::max(domains, domain + 1);
    filter.pods.resize(static_cast<std::size_t>(domains));
    if (domains > 0) filter.domainsByPods[0] = domains;
    filter.isPerNode =
        domains + std::ranges::count(filter.domainOf, PodFilter::noDomain) == std::ssize(filter.domainOf);
    for (std::size_t node = 0; node < capacity_.nodes.size(); ++node) {
      for (const auto& pod : capacity_.nodes[node].pods) {
        if (counts(*pod)) filter.add(node, 1);
      }
    }
    for (const Demand& other : gang_) filter.countsDemand.push_back(counts(other.podRules.info));
    filters_.push_back(std::move(filter));
  }

  void addHostPorts() {
    for (const HostPort& port : own_.info.hostPorts) {
      std::vector<int> nodes(capacity_.nodes.size());
      std::iota(nodes.begin(), nodes.end(), 0);
      add({FilterType::exclusion, "host port " + std::to_string(port.port), std::move(nodes)},
          [&](const PodInfo& pod) {
            return std::ranges::any_of(pod.hostPorts,
                                       [&](const HostPort& used) { return used.conflictsWith(port); });
          });
    }
  }

  void addAntiAffinity() {
    for (const AffinityTerm& term : own_.info.antiAffinity) {
      add({FilterType::exclusion, "its pod anti-affinity on " + term.topologyKey,
           domainsOf(term.topologyKey)},
          [&](const PodInfo& pod) { return matches(term, pod); });
    }
  }

  void addOthersAntiAffinity() {
    std::set<std::string> keys;
    const auto note = [&](const AffinityTerm& term) {
      if (matches(term, own_.info)) keys.insert(term.topologyKey);
    };
    forEachAntiAffinityTerm(capacity_, note);
    for (const Demand& other : gang_) std::ranges::for_each(other.podRules.info.antiAffinity, note);
    for (const std::string& key : keys) {
      const auto repels = [&](const AffinityTerm& term) {
        return term.topologyKey == key && matches(term, own_.info);
      };
      // Among the demand's own pods, its own terms already say the same.
      add({FilterType::exclusion, "other pods' anti-affinity on " + key, domainsOf(key)},
          [&](const PodInfo& pod) {
            return &pod != &own_.info && std::ranges::any_of(pod.antiAffinity, repels);
          });
    }
  }

  /// kube-scheduler counts only pods that match all the terms.
  void addAffinity() {
    for (const AffinityTerm& term : own_.affinity) {
      add({FilterType::affinity, "its pod affinity on " + term.topologyKey, domainsOf(term.topologyKey)},
          [&](const PodInfo& pod) {
            return std::ranges::all_of(own_.affinity,
                                       [&](const AffinityTerm& one) { return matches(one, pod); });
          });
    }
  }

  void addSpread(const SpreadConstraint& constraint) {
    const auto isEligible = [&](const Node& node) {
      const auto hasKey = [&](const SpreadConstraint& one) {
        return node.labels.contains(one.term.topologyKey);
      };
      return std::ranges::all_of(own_.spread, hasKey) &&
             (!constraint.honorsNodeAffinity || demand_.rules.whyNotSelected(node).empty()) &&
             (!constraint.honorsTaints || demand_.rules.firstIntolerable(node.taints) == nullptr);
    };
    const std::string& key = constraint.term.topologyKey;
    add({FilterType::spread, "its topology spread over " + key, domainsOf(key, isEligible),
         constraint.maxSkew, constraint.minDomains},
        [&](const PodInfo& pod) { return !pod.isTerminating && matches(constraint.term, pod); });
  }

  const Demand& demand_;
  const PodRules& own_;
  const std::vector<Demand>& gang_;
  const NodeCapacity& capacity_;
  std::vector<PodFilter> filters_;
};

bool countsTheGang(const PodFilter& filter) { return std::ranges::count(filter.countsDemand, true) > 0; }

bool bindsToNodes(const Json& volume) {
  constexpr std::array anywhere = {"name",  "configMap", "downwardAPI", "emptyDir", "hostPath",
                                   "image", "nfs",       "projected",   "secret"};
  return volume.is_object() &&
         std::ranges::any_of(volume.get_ref<const Json::object_t&>(), [&](const auto& entry) {
           return std::ranges::find(anywhere, entry.first) == anywhere.end();
         });
}

bool lacksNamespaceLabels(const PodRules& own, const NodeCapacity& capacity) {
  if (!capacity.namespaces.empty()) return false;
  bool lacks = std::ranges::any_of(own.affinity, &AffinityTerm::needsNamespaceLabels) ||
               std::ranges::any_of(own.info.antiAffinity, &AffinityTerm::needsNamespaceLabels);
  forEachAntiAffinityTerm(capacity, [&](const AffinityTerm& term) {
    lacks =
        lacks || (term.needsNamespaceLabels() && term.selector && areMetBy(*term.selector, own.info.labels));
  });
  return lacks;
}

}  // namespace

void PodFilter::add(std::size_t node, int count) {
  if (domainOf[node] == noDomain) return;
  int& here = pods[static_cast<std::size_t>(domainOf[node])];
  if (--domainsByPods[here] == 0) domainsByPods.erase(here);
  here += count;
  ++domainsByPods[here];
}

bool PodFilter::allows(std::size_t node, bool isCounted) const {
  if (domainOf[node] == noDomain) return type == Type::exclusion;
  const int here = pods[static_cast<std::size_t>(domainOf[node])];
  if (type == Type::exclusion) return here == 0;
  if (type == Type::affinity) return here > 0;
  const int least = std::ssize(pods) < minDomains ? 0 : domainsByPods.begin()->first;
  return here + (isCounted ? 1 : 0) - least <= maxSkew;
}

PodFilters::PodFilters(const std::vector<Demand>& demands, const NodeCapacity& capacity) {
  for (const Demand& demand : demands) filters_.push_back(FilterBuilder(demand, demands, capacity).build());
}

bool PodFilters::choosesDomain(std::size_t demand) const {
  bool hasAffinity = false;
  for (const PodFilter& filter : filters_[demand]) {
    if (filter.type != FilterType::affinity) continue;
    if (!filter.countsDemand[demand] || !filter.isEmpty()) return false;
    hasAffinity = true;
  }
  return hasAffinity;
}

bool PodFilters::allow(std::size_t demand, std::size_t node) const {
  return std::ranges::all_of(filters_[demand], [&](const PodFilter& filter) {
    return filter.allows(node, filter.countsDemand[demand]) ||
           (filter.type == FilterType::affinity && filter.domainOf[node] != PodFilter::noDomain &&
            choosesDomain(demand));
  });
}

const PodFilter* PodFilters::obstacleTo(std::size_t demand, std::size_t node) const {
  const auto found = std::ranges::find_if(filters_[demand], [&](const PodFilter& filter) {
    if (filter.allows(node, filter.countsDemand[demand])) return false;
    if (filter.type == FilterType::exclusion || filter.domainOf[node] == PodFilter::noDomain) return true;
    if (filter.type == FilterType::spread) return !countsTheGang(filter);
    // The demand's own pods open no new domain, once any pod meets its affinity.
    const auto others = std::ranges::count(filter.countsDemand, true) - (filter.countsDemand[demand] ? 1 : 0);
    return others == 0 && !choosesDomain(demand);
  });
  return found == filters_[demand].end() ? nullptr : &*found;
}

bool PodFilters::coupleTheGang() const {
  return std::ranges::any_of(filters_,
                             [](const auto& own) { return std::ranges::any_of(own, countsTheGang); });
}

void PodFilters::assume(std::size_t demand, std::size_t node, int count) {
  for (auto& own : filters_) {
    for (PodFilter& filter : own) {
      if (filter.countsDemand[demand]) filter.add(node, count);
    }
  }
}

std::vector<std::string> skippedRulesOf(const Json& pod, const NodeCapacity& capacity) {
  const std::array<std::pair<const char*, bool>, 3> rules = {{
      {"the namespaceSelector of a pod affinity, since no Namespace was seen",
       lacksNamespaceLabels(PodRules::of(pod), capacity)},
      {"volumes", std::ranges::any_of(listAt(pod, {"spec", "volumes"}), bindsToNodes)},
      {"scheduling gates", !listAt(pod, {"spec", "schedulingGates"}).empty()},
  }};
  std::vector<std::string> names;
  for (const auto& [name, applies] : rules) {
    if (applies) names.emplace_back(name);
  }
  return names;
}

}  // namespace gangline
