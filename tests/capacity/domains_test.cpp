// Placement within racks and with devices, against a search of every assignment of pods to nodes.

#include <algorithm>

#include "capacity/device_counter.hpp"
#include "capacity/device_selector.hpp"
#include "capacity/domain_packing.hpp"
#include "status/scene.hpp"
#include "support/devices.hpp"

namespace gangline::test {
namespace {

struct SmallNode {
  int cpu;
  int block;
  int rack;  ///< With -1 it has no such label.
  int smallDevices;
  int largeDevices;
};

struct SmallRole {
  int pods;
  int cpu;
  int devices;
  bool needsLarge;
};

/// A few nodes and one gang, drawn from a seed.
class SmallCluster {
 public:
  explicit SmallCluster(unsigned seed) {
    Dice dice(seed);
    for (int count = dice.between(3, 5); count > 0; --count) {
      const int rack = dice.oneIn(12) ? -1 : dice.between(0, 2);
      nodes_.push_back({dice.between(1, 6), rack / 2, rack, dice.between(0, 2), dice.between(0, 3)});
    }
    if (!dice.oneIn(3)) constraints_.push_back({dice.pick({"block", "rack"})});
    for (int count = dice.between(1, 3); count > 0; --count) {
      const std::string name = std::to_string(roles_.size());
      const int slice = dice.between(1, 2);
      roles_.push_back({slice * dice.between(1, 2), dice.between(1, 2), dice.between(0, 1), dice.oneIn(2)});
      if (dice.oneIn(3)) constraints_.push_back({"rack", true, name});
      if (dice.oneIn(2)) constraints_.push_back({dice.pick({"rack", "host"}), true, name, slice});
    }
  }

  [[nodiscard]] bool hasPlacement() const {
    Counts counts(roles_.size(), std::vector<int>(nodes_.size()));
    return search(counts, 0, 0, roles_.front().pods);
  }

  [[nodiscard]] Attempt attempt() const {
    NodeCapacityBuilder builder;
    DeviceCounter counter;
    for (const Json& deviceClass : documentsOf(deviceClasses())) counter.addClass(deviceClass);
    Candidate candidate{gang()};
    counter.addRequestsOf(candidate.gang);
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      const SmallNode& one = nodes_[index];
      const std::string name = "n" + std::to_string(index);
      Json object = yaml(node(name, "cpu: " + std::to_string(one.cpu)));
      for (const char* level : {"block", "rack", "host"}) {
        if (domainOf(index, level) >= 0)
          object["metadata"]["labels"][level] = std::to_string(domainOf(index, level));
      }
      builder.addNode(object);
      std::vector<int> sizes(static_cast<std::size_t>(one.smallDevices), 40);
      sizes.insert(sizes.end(), static_cast<std::size_t>(one.largeDevices), 80);
      counter.addSlice(yaml(resourceSlice(name, sizes)));
    }
    NodeCapacity capacity = std::move(builder).finish();
    counter.addTo(capacity);
    counter.charge(candidate);
    return tryInOrder({candidate}, capacity).front().minimum;
  }

  [[nodiscard]] bool isValid(const std::vector<Attempt::Binding>& placement) const {
    Counts counts(roles_.size(), std::vector<int>(nodes_.size()));
    int missing = 0;
    for (const SmallRole& role : roles_) missing += role.pods;
    for (const auto& [role, name, pods] : placement) {
      counts.at(std::stoul(role)).at(std::stoul(name.substr(1))) += pods;
      missing -= pods;
    }
    return missing == 0 && isValid(counts);
  }

 private:
  using Counts = std::vector<std::vector<int>>;  // By role and node.

  [[nodiscard]] Gang gang() const {
    Gang made;
    made.topology.constraints = constraints_;
    for (const SmallRole& one : roles_) {
      Role& role = made.roles.emplace_back(
          Role{std::to_string(made.roles.size()), std::vector<Json>(1, Json::object()), one.pods, one.pods});
      role.size.requests.set("cpu", Quantity::whole(one.cpu));
      if (one.devices == 0) continue;
      role.claims.push_back(
          {"t", false,
           yaml(claimTemplate(
               "t", one.needsLarge ? "deviceClassName: large" : "deviceClassName: gpu"))["spec"]["spec"]});
    }
    return made;
  }

  [[nodiscard]] int domainOf(std::size_t index, const std::string& level) const {
    if (level == "host") return static_cast<int>(index);
    return level == "rack" ? nodes_[index].rack : nodes_[index].block;
  }

  bool search(Counts& counts, std::size_t role, std::size_t index, int left) const {
    if (left == 0)
      return role + 1 == roles_.size() ? isValid(counts) : search(counts, role + 1, 0, roles_[role + 1].pods);
    for (; index < nodes_.size(); ++index) {
      ++counts[role][index];
      const bool isFound = hasRoom(counts, index) && search(counts, role, index, left - 1);
      --counts[role][index];
      if (isFound) return true;
    }
    return false;
  }

  [[nodiscard]] bool hasRoom(const Counts& counts, std::size_t index) const {
    SmallNode left = nodes_[index];
    for (std::size_t role = 0; role < roles_.size(); ++role) {
      left.cpu -= counts[role][index] * roles_[role].cpu;
      (roles_[role].needsLarge ? left.largeDevices : left.smallDevices) -=
          counts[role][index] * roles_[role].devices;
    }
    return left.cpu >= 0 && left.largeDevices >= 0 && left.largeDevices + left.smallDevices >= 0;
  }

  [[nodiscard]] bool keeps(const Counts& counts, const TopologyConstraint& constraint) const {
    std::map<int, int> pods;
    for (std::size_t role = 0; role < roles_.size(); ++role) {
      if (!constraint.role.empty() && constraint.role != std::to_string(role)) continue;
      for (std::size_t index = 0; index < nodes_.size(); ++index) {
        if (counts[role][index] > 0) pods[domainOf(index, constraint.nodeLabel)] += counts[role][index];
      }
    }
    const auto hasWholeSlices = [&](const auto& domain) { return domain.second % constraint.sliceSize == 0; };
    return !pods.contains(-1) &&
           (constraint.sliceSize == 0 ? pods.size() == 1 : std::ranges::all_of(pods, hasWholeSlices));
  }

  [[nodiscard]] bool isValid(const Counts& counts) const {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      if (!hasRoom(counts, index)) return false;
    }
    return std::ranges::all_of(constraints_,
                               [&](const TopologyConstraint& one) { return keeps(counts, one); });
  }

  std::vector<SmallNode> nodes_;
  std::vector<SmallRole> roles_;
  std::vector<TopologyConstraint> constraints_;
};

}  // namespace

TEST_CASE("fit agrees with an exhaustive search on clusters with racks and devices") {
  constexpr unsigned seeds = 2000;
  unsigned fitting = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    const SmallCluster cluster(seed);
    const Attempt attempt = cluster.attempt();
    const bool fits = attempt.verdict == Attempt::Verdict::fits;
    REQUIRE(fits == cluster.hasPlacement());
    REQUIRE(attempt.doubts.empty());
    REQUIRE((fits ? cluster.isValid(attempt.placement) : !attempt.shortages.empty()));
    fitting += fits ? 1 : 0;
  }
  MESSAGE(fitting, " of ", seeds, " clusters have room");
  CHECK((fitting > seeds / 4 && fitting < seeds * 3 / 4));
}

TEST_CASE("two roles' slices find racks of their own on a roomy cluster") {
  constexpr std::size_t nodes = 2000;
  Packing packing{std::vector(nodes, Packing::Amounts{4}),
                  {{800, {2}, std::vector(nodes, true)}, {100, {1}, std::vector(nodes, true)}}};
  std::vector<int> racks(nodes);
  for (std::size_t node = 0; node < nodes; ++node) racks[node] = static_cast<int>(node / 8);
  CHECK(packWithin(packing, {{{8, 0}, racks}, {{0, 20}, racks}}).verdict == Arrangement::Verdict::fits);
}

TEST_CASE("a device selector is evaluated as CEL does, or not at all") {
  const Json device = yaml(
      "{attributes: {model: {string: h100}, other.org/numa: {int: 1}, ecc: {bool: true}, "
      "firmware: {version: 1.2.3}}, capacity: {memory: {value: 80Gi}}}");
  const std::optional<bool> unknown;
  for (const auto& row : std::vector<std::pair<std::string, std::optional<bool>>>{
           {"true", true},
           {"device.driver == 'd'\n", true},
           {"device.driver != \"d\"", false},
           {"device.attributes['d'].model == 'h100' && device.attributes['other.org']['numa'] >= 1", true},
           {"device.attributes['other.org'].numa < 1 || (device.attributes['d'].ecc && 2 > 1)", true},
           {"false && false || true", true},
           {"device.capacity['d'].memory.compareTo(quantity('81920Mi')) == 0", true},
           {"device.capacity['d'].memory.compareTo(quantity('81Gi')) >= 0", false},
           {"device.attributes['d'].absent == 1 && device.driver == 'e'", false},
           {"device.attributes['d'].absent == 1", unknown},
           {"device.attributes['d'].numa == 1", unknown},
           {"device.attributes['d'].firmware == '1.2.3'", unknown},
           {"device.driver == 'e' && has(device.x) || true", unknown},
           {"!device.attributes['d'].ecc", unknown},
           {"device.driver == 'd' ? false : true", unknown},
           {"device.driver == 'd", unknown},
           {std::string(5000, '(') + "true", unknown},
           {"", unknown},
       }) {
    CHECK_MESSAGE((selects(row.first, "d", device) == row.second), row.first);
  }
}

}  // namespace gangline::test
