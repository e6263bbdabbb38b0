#include "reconcile/diff.hpp"

#include <array>

#include "manifest/text.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/release.hpp"
#include "submit/wait.hpp"
#include "support/gangline.hpp"

namespace gangline::test {
namespace {

enum class Standing { current, obsolete, orphaned };

DesiredObject part(Stage stage, const std::string& name) {
  Json object = yaml("{apiVersion: v1, kind: Thing, metadata: {namespace: ml, name: " + name + "}}");
  if (stage == Stage::record) object["data"] = {{"format", "1"}, {"state", "launching"}, {"minimum", "1"}};
  return stampedObject(object, stage, {});
}

/// A cluster that does as it is told.
struct ObedientCluster {
  DesiredGang wanted;
  ObservedGang observed = {};

  void store(Json object, Standing standing = Standing::current) {
    object["metadata"]["uid"] = (standing == Standing::current ? "uid-" : "old-") + ObjectId::of(object).name;
    if (standing == Standing::obsolete) markObsolete(object, wanted);
    if (standing == Standing::orphaned) wanted.orphans.emplace(uidOf(object));
    observed.add(object);
  }

  /// Returns the rounds of actions.
  std::string play() {
    constexpr std::array verbs = {"remove", "removeFinalizers", "await", "create",       "patchToPlan",
                                  "resize", "update",           "adopt", "markLaunched", "claim",
                                  "ungate"};
    Words rounds;
    for (auto actions = diff(wanted, observed); !actions.empty() && rounds.size() < 20;
         actions = diff(wanted, observed)) {
      std::string& round = rounds.emplace_back(verbs.at(static_cast<std::size_t>(actions.front().verb)));
      for (const Action& action : actions) {
        round += " " + action.id.name;
        if (action.verb == Action::Verb::create) {
          store(objectFor(action));
          continue;
        }
        Json& object = observed.objects.at(action.id);
        if (action.verb == Action::Verb::remove && object["metadata"].contains("finalizers")) {
          object["metadata"]["deletionTimestamp"] = "now";
        } else if (action.verb == Action::Verb::remove || action.verb == Action::Verb::await) {
          observed.objects.erase(action.id);
        } else {
          object.merge_patch(patchFor(action, object, wanted));
        }
      }
    }
    return join(rounds);
  }

  std::string playRemoval() {
    wanted = {};
    for (const auto& [id, object] : observed.objects) markObsolete(object, wanted);
    return play();
  }
};

Gang gangOfRoles(const std::vector<std::pair<std::string, int>>& minimums, bool separatePods) {
  Gang gang;
  gang.separatePods = separatePods;
  for (const auto& [name, count] : minimums) {
    Role role{.name = name, .pods = {}, .replicas = count + 1, .minAvailable = count};
    role.pods.push_back(yaml("{metadata: {labels: {gangline.dev/role: " + name + "}}}"));
    role.size.requests.set("cpu", Quantity::parse("500m").value_or(Quantity()));
    gang.roles.push_back(role);
  }
  return gang;
}

}  // namespace

TEST_CASE("the diff creates in stages, and removes in reverse") {
  std::vector<DesiredObject> wanted = {part(Stage::before, "group"), part(Stage::workload, "a"),
                                       part(Stage::workload, "b"), part(Stage::spares, "spare"),
                                       part(Stage::after, "budget")};
  ObedientCluster cluster{{wanted}};
  const auto& objects = cluster.observed.objects;
  SUBCASE("the pods own the rest") {
    CHECK(cluster.play() == "create group, create a, create b, create spare, adopt group, create budget");
    CHECK(objects.at(wanted[0].id)["metadata"]["ownerReferences"].size() == 3);
    CHECK(cluster.play() == "");
    CHECK(diff({}, cluster.observed).empty());
    CHECK(cluster.playRemoval() == "remove budget, remove spare, remove a b, remove group");
  }
  SUBCASE("a record owns everything from the start") {
    wanted.insert(wanted.begin(), part(Stage::record, "record"));
    cluster.wanted.objects = wanted;
    CHECK(cluster.play() ==
          "create record, create group, create a b, create spare, create budget, markLaunched record");
    CHECK(at(objects.at(wanted[2].id), "/metadata/ownerReferences/0/uid") == "uid-record");
    CHECK(cluster.playRemoval().ends_with("remove group, remove record"));
  }
  SUBCASE("what is in the way goes first, and only the scheduler's finalizers are taken off") {
    DesiredObject old = part(Stage::before, "old");
    old.object["metadata"]["finalizers"] = {"scheduler", "other"};
    cluster.wanted.finalizers = {"scheduler"};
    cluster.store(old.object, Standing::obsolete);
    cluster.store(wanted[1].object, Standing::orphaned);
    cluster.store(part(Stage::workload, "bystander").object, Standing::orphaned);
    CHECK(cluster.play().starts_with("remove old, removeFinalizers old, await a, create group, create a,"));
    CHECK(at(objects.at(old.id), "/metadata/finalizers") == R"(["other"])");
  }
}

TEST_CASE("a gate is lifted only after the group exists, and other gates stay") {
  const Json pod = yaml(
      "{apiVersion: v1, kind: Pod, metadata: {name: driver, namespace: ml}, spec: {schedulingGates: [{name: "
      "gangline.dev/sizing}, {name: theirs}]}}");
  Json planned = pod;
  planned["metadata"]["annotations"]["size"] = "4";
  planned["spec"]["priority"] = 1;
  ObedientCluster cluster{{.objects = {part(Stage::before, "group")}, .ungated = {{pod, planned}}}};
  cluster.store(pod);
  CHECK(cluster.play() == "create group, ungate driver");
  const Json& after = cluster.observed.objects.at(ObjectId::of(pod));
  CHECK(at(after, "/spec") == R"({"schedulingGates":[{"name":"theirs"}]})");
  CHECK(at(after, annotationAt("size")) == "4");
}

TEST_CASE("property: from any part of a gang, the diff reaches the same whole") {
  Dice dice(3);
  for (int round = 0; round < 200; ++round) {
    std::vector<DesiredObject> wanted;
    if (dice.oneIn(2)) wanted.push_back(part(Stage::record, "record"));
    for (const Stage stage : {Stage::before, Stage::workload, Stage::spares, Stage::after}) {
      for (std::size_t i = dice.below(3); i > 0; --i) {
        wanted.push_back(part(stage, "o" + std::to_string(wanted.size())));
      }
    }
    ObedientCluster fromNothing{{wanted}};
    ObedientCluster fromPart{{wanted}};
    for (const DesiredObject& each : wanted) {
      if (dice.oneIn(2)) fromPart.store(each.object, dice.oneIn(4) ? Standing::obsolete : Standing::current);
    }
    if (dice.oneIn(2)) fromPart.store(part(Stage::before, "unwanted").object, Standing::obsolete);
    fromNothing.play();
    fromPart.play();
    REQUIRE(diff(fromPart.wanted, fromPart.observed).empty());
    REQUIRE(fromPart.observed.objects.size() == wanted.size());
    for (const DesiredObject& each : wanted) {
      CHECK(canonical(fromPart.observed.objects.at(each.id)) ==
            canonical(fromNothing.observed.objects.at(each.id)));
    }
  }
}

TEST_CASE("one role's spare pods do not make up another's minimum") {
  const auto pod = [](const std::string& uid, const std::string& node, const std::string& phase = "Pending") {
    return yaml("{apiVersion: v1, kind: Pod, metadata: {uid: " + uid + ", labels: {gangline.dev/role: " +
                uid.substr(0, 1) + "}}, spec: {nodeName: '" + node + "'}, status: {phase: " + phase + "}}");
  };
  BindingTally tally(gangOfRoles({{"a", 1}, {"b", 1}}, true));
  for (const Json& each : {pod("a1", "n"), pod("a2", "n"), pod("a2", "n"), pod("b1", "")}) {
    tally.see(each, false);
  }
  CHECK(tally.binding().bound == 1);
  CHECK(!tally.binding().isHopeless);
  tally.see(pod("b1", "", "Failed"), false);
  CHECK(tally.binding().isHopeless);
  tally.see(pod("b2", "n", "Succeeded"), false);
  CHECK(tally.binding().isWhole());
}

}  // namespace gangline::test
