#include "reconcile/diff.hpp"

#include <array>

#include "manifest/text.hpp"
#include "reconcile/application_record.hpp"
#include "submit/binding.hpp"
#include "support/gangline.hpp"

namespace gangline::test {
namespace {

using Standing = Sighting::Standing;

DesiredObject part(Stage stage, const std::string& name) {
  Json object = yaml("{apiVersion: v1, kind: Thing, metadata: {namespace: ml, name: " + name + "}}");
  if (stage == Stage::record) object["data"] = {{"format", "1"}, {"state", "launching"}, {"minimum", "1"}};
  return {ObjectId::of(object), stage, object};
}

void sight(Observed& observed, const DesiredObject& seen, Standing standing = Standing::current) {
  Json object = seen.object;
  object["metadata"]["uid"] = "uid-" + seen.id.name;
  observed.objects[seen.id] = {seen.stage, object, standing};
}

/// Plays a cluster that does as it is told, and returns the waves.
std::string play(const Wanted& wanted, Observed& observed) {
  constexpr std::array verbs = {"remove", "unblock", "await", "create", "amend", "adopt", "seal"};
  Words waves;
  for (auto actions = compare(wanted, observed); !actions.empty() && waves.size() < 20;
       actions = compare(wanted, observed)) {
    std::string& wave = waves.emplace_back(verbs.at(static_cast<std::size_t>(actions.front().verb)));
    for (const Action& action : actions) {
      wave += " " + action.id.name;
      if (action.verb == Action::Verb::create) {
        sight(observed, {action.id, action.part->stage, objectFor(action)});
        continue;
      }
      Json& object = observed.objects.at(action.id).object;
      if (action.verb == Action::Verb::remove && object["metadata"].contains("finalizers")) {
        object["metadata"]["deletionTimestamp"] = "now";
      } else if (action.verb == Action::Verb::remove || action.verb == Action::Verb::await) {
        observed.objects.erase(action.id);
      } else {
        object.merge_patch(patchFor(action, object, observed));
      }
    }
  }
  return join(waves);
}

std::string playRemoval(Observed observed) {
  for (auto& [id, seen] : observed.objects) seen.standing = Standing::condemned;
  return play({}, observed);
}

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

TEST_CASE("the comparison creates in stages, and removes in reverse") {
  Wanted wanted = {part(Stage::before, "group"), part(Stage::workload, "a"), part(Stage::workload, "b"),
                   part(Stage::spares, "spare"), part(Stage::after, "budget")};
  Observed observed;
  SUBCASE("the pods own the rest") {
    CHECK(play(wanted, observed) ==
          "create group, create a, create b, create spare, adopt group, create budget");
    CHECK(observed.objects.at(wanted[0].id).object["metadata"]["ownerReferences"].size() == 3);
    CHECK(play(wanted, observed) == "");
    CHECK(play({}, observed) == "");
    CHECK(playRemoval(observed) == "remove budget, remove spare, remove a b, remove group");
  }
  SUBCASE("a record owns everything from the start") {
    wanted.insert(wanted.begin(), part(Stage::record, "record"));
    CHECK(play(wanted, observed) ==
          "create record, create group, create a b, create spare, create budget, seal record");
    CHECK(at(observed.objects.at(wanted[2].id).object, "/metadata/ownerReferences/0/uid") == "uid-record");
    CHECK(playRemoval(observed).ends_with("remove group, remove record"));
  }
  SUBCASE("what is in the way goes first, and only the scheduler's finalizers are taken off") {
    DesiredObject old = part(Stage::before, "old");
    old.object["metadata"]["finalizers"] = {"scheduler", "other"};
    observed.finalizers = {"scheduler"};
    sight(observed, old, Standing::condemned);
    sight(observed, wanted[1], Standing::departing);
    sight(observed, part(Stage::workload, "bystander"), Standing::departing);
    CHECK(play(wanted, observed).starts_with("remove old, unblock old, await a, create group, create a,"));
    CHECK(at(observed.objects.at(old.id).object, "/metadata/finalizers") == R"(["other"])");
  }
}

TEST_CASE("property: from any part of a gang, the comparison reaches the same whole") {
  Dice dice(3);
  for (int round = 0; round < 200; ++round) {
    Wanted wanted;
    if (dice.oneIn(2)) wanted.push_back(part(Stage::record, "record"));
    for (const Stage stage : {Stage::before, Stage::workload, Stage::spares, Stage::after}) {
      for (std::size_t i = dice.below(3); i > 0; --i) {
        wanted.push_back(part(stage, "o" + std::to_string(wanted.size())));
      }
    }
    Observed fromNothing;
    Observed fromPart;
    for (const DesiredObject& each : wanted) {
      if (dice.oneIn(2)) sight(fromPart, each, dice.oneIn(4) ? Standing::condemned : Standing::current);
    }
    if (dice.oneIn(2)) sight(fromPart, part(Stage::before, "unwanted"), Standing::condemned);
    play(wanted, fromNothing);
    play(wanted, fromPart);
    REQUIRE(compare(wanted, fromPart).empty());
    REQUIRE(fromPart.objects.size() == wanted.size());
    for (const DesiredObject& each : wanted) {
      CHECK(canonical(fromPart.objects.at(each.id).object) ==
            canonical(fromNothing.objects.at(each.id).object));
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
