// What is on clusters today, written out as docs/cluster.md describes it. Every later gangline must read
// these.

#include "gangline/names.hpp"
#include "reconcile/desired.hpp"
#include "reconcile/run_state.hpp"
#include "support/gangline.hpp"

namespace gangline::test {
namespace {

Json storedRecord(const std::string& format, const std::string& state, int stampFormat = 1) {
  return yaml(R"(
apiVersion: v1
kind: ConfigMap
metadata:
  name: w.gangline
  namespace: ml
  uid: u
  creationTimestamp: '2026-01-01T00:00:00Z'
  annotations:
    gangline.dev/applied: '{"v":1,"scheduler":"volcano","group":"w-1","createdBy":"gangline","for":"Application.gangline.dev/w"}'
    gangline.dev/submitted: '{"v":)" +
              std::to_string(stampFormat) +
              R"(,"run":"r1","manifest":"m","settings":"s","minimum":2,"stage":"record"}'
data: {format: ')" +
              format + "', state: " + state + ", minimum: '2', manifest: '{}'}");
}

RunState stateOf(const Json& record) {
  Gang gang;
  gang.roles.push_back({.name = "r", .pods = {}, .replicas = 2, .minAvailable = 2});
  gang.separatePods = true;
  ObservedGang observed;
  observed.add(record);
  return runStateOf(observed, {"", "m", "s"}, gang, Kinds());
}

std::string garbageOf(const Json& record, const std::string& oldEnough = "2026-01-01T00:00:00Z") {
  ObservedGang observed{GangKey::of(record)};
  observed.add(record);
  const DesiredGang gang = desired({.idleSince = parseTimestamp(oldEnough)}, observed, {});
  return gang.obsolete.empty() ? "kept" : gang.reason;
}

}  // namespace

TEST_CASE("a stored record of format 1 is resumed and collected") {
  CHECK(stateOf(storedRecord("1", "launching")).run == "r1");
  CHECK(!stateOf(storedRecord("1", "launching")).hasStarted);
  CHECK(stateOf(storedRecord("1", "launched")).hasEnded);
  CHECK(garbageOf(storedRecord("1", "launching")) == "its submit never finished");
  CHECK(garbageOf(storedRecord("1", "launching"), "2025-12-31T23:59:59Z") == "kept");
  CHECK(garbageOf(storedRecord("1", "launched")) == "kept");
}

TEST_CASE("a later format is neither resumed nor collected") {
  CHECK(errorOf([] { stateOf(storedRecord("2", "launching")); }) == Has{"upgrade gangline"});
  CHECK(errorOf([] { stateOf(storedRecord("1", "launching", 2)); }) == Has{"upgrade gangline"});
  CHECK(garbageOf(storedRecord("2", "launching")) == "kept");
  CHECK(garbageOf(storedRecord("1", "hibernating")) == "kept");
}

TEST_CASE("the fingerprints in a stamp do not change, and a client dry run needs no cluster") {
  const std::string pod =
      R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","namespace":"default"},"spec":{"containers":[{"image":"i","name":"c"}]}})";
  const auto stampOf = [](const std::string& input) {
    const Outcome outcome = gangline(
        Words{"submit", "--dry-run=client", "-o", "yaml", "--run-id", "7"} + under("volcano"), input);
    return canonical(yaml(at(yaml(outcome.out)["items"][1], annotationAt("gangline.dev/submitted"))));
  };
  const Json expected = {{"v", 1},
                         {"run", "7"},
                         {"minimum", 1},
                         {"stage", "workload"},
                         {"manifest", fingerprint(pod, 16)},
                         {"settings", fingerprint("volcano\nteam\n\n7\nvolcano{}", 16)}};
  CHECK(stampOf(pod) == canonical(expected));
  CHECK(
      stampOf("kind: Pod\napiVersion: v1\nspec: {containers: [{name: c, image: i}]}\nmetadata: {name: p}") ==
      canonical(expected));
}

TEST_CASE("the cluster commands refuse bad usage before they look for a cluster") {
  const std::string rendered = render(application({"name: r"}), under("volcano")).text;
  const Words dry = Words{"submit", "--dry-run"} + under("volcano");
  struct Case {
    Words arguments;
    std::string input;
    std::string error;
  };
  for (const Case& each : std::vector<Case>{
           {Words{"submit"} + under("volcano"), Manifest{}, "no cluster is configured"},
           {dry + Words{"--wait"}, Manifest{}, "nothing to wait for"},
           {{"submit", "--timeout", "1m"}, "", "--timeout requires --wait"},
           {{"submit", "--dry-run=maybe"}, "", "use client, server or none"},
           {{"gc", "--grace", "5"}, "", "write it like 30s"},
           {{"delete"}, "", "either NAME, or -f"},
           {dry, "apiVersion: v1\nkind: Secret\nmetadata: {name: s}", "no workload"},
           {dry + Words{"-l", "a=b"}, Manifest{}, "no workload"},
           {dry, rendered, "submit what it was rendered from"},
       }) {
    const Outcome outcome = gangline(each.arguments, each.input);
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Has{each.error});
    CHECK(outcome.out == "");
  }
}

}  // namespace gangline::test
