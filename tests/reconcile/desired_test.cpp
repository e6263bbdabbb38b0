// The expected values are the rules of docs/cluster.md, docs/pool.md and docs/webhook.md.
#include "reconcile/desired.hpp"

#include <doctest/doctest.h>

#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/minimum.hpp"
#include "support/gangline.hpp"
#include "support/planner.hpp"

namespace gangline::test {
namespace {

using namespace std::chrono_literals;
using GangPhase = GangSpec::Phase;

constexpr Timestamp noon(1'767'268'800s);  // 2026-01-01T12:00:00Z

/// A pod or a PodGroup of Job/w, created a minute before noon. `patch` is YAML that is merged into it.
Json memberOfJob(const std::string& name, const std::string& patch = "{}",
                 const std::string& scheduler = "volcano") {
  const bool isGroup = name == "group";
  Json object =
      yaml(std::string(isGroup ? "{apiVersion: x/v1, kind: PodGroup" : "{apiVersion: v1, kind: Pod") +
           ", metadata: {namespace: ml, creationTimestamp: '2026-01-01T11:59:00Z', name: " + name +
           ", uid: " + name +
           ", labels: {gangline.dev/gang: w, gangline.dev/group: g, gangline.dev/role: main}}}");
  const Json record = {{"v", 1},
                       {"scheduler", scheduler},
                       {"group", "g"},
                       {"createdBy", isGroup ? scheduler : ""},
                       {"for", "Job.batch/w"}};
  object["metadata"]["annotations"]["gangline.dev/applied"] = record.dump();
  object.merge_patch(yaml(patch));
  return object;
}

ObservedGang jobWith(const std::vector<Json>& members) {
  ObservedGang gang{.key = {{"batch", "Job", "ml", "w"}, "g"}, .time = noon};
  for (const Json& member : members) gang.add(member);
  return gang;
}

/// `keep NAME`, `delete NAME` and `ungate NAME`, and the delay of a requeue.
std::string summaryOf(const DesiredGang& gang) {
  Words words;
  for (const auto& planned : gang.objects) words.push_back("keep " + planned.id.name);
  for (const auto& [id, deletion] : gang.obsolete) {
    words.push_back("delete " + id.name + (deletion.onlyIfUnchanged ? " if unchanged" : ""));
  }
  for (const auto& gated : gang.ungated) words.push_back("ungate " + ObjectId::of(gated.pod).name);
  if (gang.result.requeueAfter) words.push_back("again in " + formatDuration(*gang.result.requeueAfter));
  return join(words);
}

}  // namespace

TEST_CASE("desired: when a gang is released") {
  const Json group = memberOfJob("group");
  const Json running = memberOfJob("p");
  const Json ended = memberOfJob("p", "{status: {phase: Succeeded}}");
  const Json unmarked = memberOfJob("p", "{metadata: {annotations: null}}");
  const Json stuck = memberOfJob("p", "{metadata: {deletionTimestamp: now, finalizers: [f]}}", "kueue");
  const GangSpec idle{.idleSince = noon};
  struct Row {
    std::string what;
    GangSpec spec;
    std::vector<Json> members;
    std::string expected;
    GroupUsers users = {};
    std::set<ObjectId> hidden = {};
  };
  for (const Row& row : std::vector<Row>{
           {"nobody names it", idle, {group}, "delete group if unchanged"},
           {"its pods have ended", idle, {group, ended}, "delete group if unchanged"},
           {"a pod runs", idle, {group, running}, ""},
           {"a pod without a record runs", idle, {group, unmarked}, ""},
           {"a suspended workload names it", idle, {group}, "", {true, {"volcano"}}},
           {"a workload names it, under an unknown plugin", idle, {group}, "", {true, {""}}},
           {"its workload has another scheduler now",
            idle,
            {group},
            "delete group if unchanged",
            {true, {"kai"}}},
           {"it is within its grace", {.idleSince = noon - 5min}, {group}, "again in 4m"},
           {"its pods cannot be listed", idle, {group}, "", {}, {podKind()}},
           {"its workload's kind cannot be listed", idle, {group}, "", {}, {{"batch", "Job", "", ""}}},
           {"the command has not looked for users", {}, {group}, ""},
           {"only a finalizer holds its last pod", idle, {stuck}, "delete p, delete g"},
           {"the same, and another pod is on its way out",
            idle,
            {stuck, memberOfJob("q", "{metadata: {deletionTimestamp: now}}", "kueue")},
            "delete p, delete g"},
           {"its work has ended, and a pod lingers",
            {GangPhase::ended},
            {group, running},
            "delete group if unchanged"},
           {"a pool's work has ended",
            {.phase = GangPhase::ended, .isPool = true},
            {group, running},
            "delete p, delete group"},
           {"a pool keeps its ended pods",
            {.phase = GangPhase::ended, .isPool = true},
            {group, ended},
            "delete group"},
           {"it is deleted", {GangPhase::deleted}, {group, ended}, "delete p, delete group"},
           {"it is deleted, with a controller's pod",
            {GangPhase::deleted},
            {group, unmarked},
            "delete group"},
           {"it is deleted, and its rendering is shared",
            {GangPhase::deleted},
            {group},
            "",
            {true, {"volcano"}}},
       }) {
    INFO(row.what);
    ObservedGang observed = jobWith(row.members);
    observed.users["g"] = row.users;
    observed.hiddenKinds = row.hidden;
    CHECK(summaryOf(desired(row.spec, observed, plannerConfig("volcano"))) == row.expected);
  }
}

TEST_CASE("desired: what a gang holds, and when its gates are lifted") {
  const Json group = memberOfJob("group");
  const Json pod = memberOfJob("p");
  const auto planned = [](const Json& object, Stage stage) { return stampedObject(object, stage, {}); };
  const std::vector<DesiredObject> plan = {planned(group, Stage::before), planned(pod, Stage::workload)};
  const std::vector<DesiredObject> onlyGroup = {plan.front()};
  const auto gated = [&](const std::string& whyUnsized, Duration timeout) {
    return GangSpec{.objects = onlyGroup, .gated = {{pod, pod, whyUnsized}}, .sizingTimeout = timeout};
  };
  const RunState abandoned{.objects = {{ObjectId::of(group), RunState::Standing::abandoned}}};
  struct Row {
    std::string what;
    GangSpec spec;
    std::vector<Json> members;
    std::string expected;
  };
  for (const Row& row : std::vector<Row>{
           {"a first start", {.objects = plan}, {}, "keep group, keep p"},
           {"only what comes before the pods",
            {.objects = plan, .lastStage = Stage::before},
            {},
            "keep group"},
           {"a later object that exists",
            {.objects = plan, .lastStage = Stage::before},
            {pod},
            "keep group, keep p"},
           {"a launched gang's lost pod",
            {.objects = plan, .run = RunState{.isLaunched = true}},
            {},
            "keep group"},
           {"finished work", {.objects = plan, .run = RunState{.hasEnded = true}}, {}, ""},
           {"a workload that has ended", {GangPhase::ended, plan}, {}, ""},
           {"a dead attempt's group", {.run = abandoned}, {group}, "delete group if unchanged"},
           {"a group that a pool's plan has dropped", {.isPool = true}, {group, pod}, "delete group"},
           {"a sized driver", gated("", 10min), {pod}, "keep group, ungate p"},
           {"a driver without its ConfigMap", gated("missing", 10min), {pod}, "again in 3s"},
           {"the same after the timeout", gated("missing", 30s), {pod}, "keep group, ungate p"},
       }) {
    INFO(row.what);
    CHECK(summaryOf(desired(row.spec, jobWith(row.members), plannerConfig("volcano"))) == row.expected);
  }
}

TEST_CASE("desired: the minimum of a Job of 4") {
  const Json bound = memberOfJob("a", "{spec: {nodeName: node-1}}");
  const Json pending = memberOfJob("b");
  struct Row {
    std::string what;
    int done;
    bool raisesOnceBound;
    std::vector<Json> pods;
    int expected;
  };
  for (const Row& row : std::vector<Row>{
           {"at its start", 0, false, {}, 4},
           {"3 completions are left", 7, false, {}, 3},
           {"none is left, and a pod comes all the same", 10, false, {}, 1},
           {"the scheduler evicts, and no pod is bound", 0, true, {pending}, 4},
           {"the scheduler evicts, and one pod is bound", 0, true, {bound, pending}, 1},
           {"another scheduler, and one pod is bound", 0, false, {bound, pending}, 4},
       }) {
    INFO(row.what);
    Workload workload{.objects = {}, .completions = {{0, {10, row.done}}}};
    workload.gang.roles.push_back({.name = "main", .pods = {}, .replicas = 4, .minAvailable = 4});
    lowerMinimums(workload, {0, row.raisesOnceBound}, jobWith(row.pods));
    CHECK(workload.gang.members() == row.expected);
    allowForOutsiders(workload, 0);
    CHECK(workload.gang.members() == 1);
  }
}

TEST_CASE("desired: a stage that follows a finished one is waited for in its place") {
  const auto succeeded = [](const std::string& name) {
    return memberOfJob(name,
                       "{metadata: {labels: {gangline.dev/role: prepare}}, status: {phase: Succeeded}}");
  };
  const Json training = memberOfJob("t", "{metadata: {labels: {gangline.dev/role: train}}}");
  struct Row {
    std::vector<Json> pods;
    int expected;
  };
  for (const Row& row : std::vector<Row>{{{}, 3},
                                         {{succeeded("a")}, 2},
                                         {{succeeded("a"), succeeded("b"), succeeded("c")}, 0},
                                         {{succeeded("a"), succeeded("b"), succeeded("c"), training}, 2}}) {
    Workload workload{.objects = {}, .completions = {{0, {3, 0}}, {1, {2, 0}}}};
    workload.gang.roles = {{.name = "prepare", .pods = {}, .replicas = 3, .minAvailable = 3},
                           {.name = "train", .pods = {}, .replicas = 2, .minAvailable = 2, .later = 2}};
    lowerMinimums(workload, {}, jobWith(row.pods));
    CHECK(workload.gang.minMember() == row.expected);
  }
}

TEST_CASE("desired: which pods join a group that has two places") {
  const Json group = memberOfJob("group", "{spec: {places: 2}}", "kueue");
  const auto pod = [](const std::string& name, const std::string& membership,
                      const std::string& patch = "{}") {
    Json object = memberOfJob(name, patch, "kueue");
    object["metadata"]["labels"]["gangline.dev/membership"] = membership;
    if (membership == "pending") object["spec"]["schedulingGates"][0]["name"] = "gangline.dev/sizing";
    return object;
  };
  const Json first = pod("a", "member");
  const Json second = pod("b", "member");
  const Json fresh = pod("new", "pending", "{metadata: {creationTimestamp: '2026-01-01T11:59:59Z'}}");
  const Json leaving = pod("b", "member", "{metadata: {deletionTimestamp: now}, spec: {nodeName: n1}}");
  struct Row {
    std::string what;
    std::vector<Json> members;
    std::string expected;
  };
  for (const Row& row : std::vector<Row>{
           {"no group yet", {fresh}, ""},
           {"a free place", {group, first, fresh}, "claim new, member new"},
           {"no place", {group, first, second, fresh}, "surplus new"},
           {"a place that is about to be free", {group, first, leaving, fresh}, ""},
           {"the same for too long", {group, first, leaving, pod("old", "pending")}, "surplus old"},
           {"a leaving pod without a node",
            {group, first, pod("b", "member", "{metadata: {deletionTimestamp: now}}"), fresh},
            "claim new, member new"},
           {"a failed member",
            {group, first, pod("b", "member", "{status: {phase: Failed}}"), fresh},
            "delete b, claim new, member new"},
           {"a member that has succeeded",
            {group, first, pod("b", "member", "{status: {phase: Succeeded}}"), fresh},
            "delete b"},
           {"another process's claim",
            {memberOfJob("group",
                         "{spec: {places: 2}, metadata: {annotations: {gangline.dev/joining: 'gone,new'}}}",
                         "kueue"),
             first, fresh, pod("earlier", "pending")},
            "claim gone,new, surplus earlier, member new"},
           {"surplus that waits beside a free place", {group, first, pod("s", "surplus")}, "delete s"},
           {"surplus that runs", {group, first, pod("s", "surplus", "{spec: {nodeName: n1}}")}, ""},
       }) {
    INFO(row.what);
    const ObservedGang observed = jobWith(row.members);
    GangSpec spec{.sizingTimeout = 30s,
                  .joining = Joining{Json::object(), {{"main", {"spec", "places"}}}},
                  .replacedRoles = {"main"}};
    for (const Json* one : observed.livePods()) {
      if (isGated(*one)) spec.gated.push_back({*one, *one});
    }
    const DesiredGang gang = desired(spec, observed, plannerConfig("kueue"));
    Words words;
    for (const auto& [id, deletion] : gang.obsolete) words.push_back("delete " + id.name);
    if (gang.claim) words.push_back("claim " + gang.claim->after);
    for (const auto& gated : gang.ungated)
      words.push_back(membershipLabelOf(gated.planned) + " " + ObjectId::of(gated.pod).name);
    CHECK(join(words) == row.expected);
  }
}

}  // namespace gangline::test
