// With nobody to lower it, a gang's minimum must be one that its last pods can meet.

#include "pipeline/tail.hpp"

#include "support/gangline.hpp"

namespace gangline::test {

TEST_CASE("tail: an unwatched minimum is one that the last pods can meet") {
  const auto stages = [](int first, int second) {
    const auto job = [](const std::string& head, int pods) {
      const std::string count = std::to_string(pods);
      return "{" + head + ", template: {spec: {parallelism: " + count + ", completions: " + count +
             ", template: {spec: {containers: [{name: main, image: i, resources: {requests: {cpu: 1}}}]}}}}}";
    };
    return "{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, metadata: {name: w}, spec: {replicatedJobs: "
           "[" +
           job("name: a", first) + ", " + job("name: b, dependsOn: [{name: a, status: Complete}]", second) +
           "]}}";
  };
  struct Row {
    std::string manifest;
    int minMember;
    std::string warning;
  };
  for (const Row& row : std::vector<Row>{
           {Manifest{.spec = "parallelism: 3, completions: 3"}, 3, ""},
           {Manifest{.spec = "parallelism: 3, completions: 4"}, 1,
            "not a gang: completions 4 is above parallelism 3"},
           {Manifest{.spec = "parallelism: 3, completions: 6",
                     .metadata = "annotations: {gangline.dev/min-available: '3'}"},
            3, "wait for a minimum of 3 for ever"},
           {stages(2, 4), 2, ""},
           {stages(4, 2), 2, "not a gang: b runs after a has completed"},
       }) {
    for (const char* scheduler : {"volcano", "kai", "coscheduling"}) {
      INFO(scheduler, row.manifest);
      const Rendered rendered = render(row.manifest, under(scheduler));
      CHECK(rendered["PodGroup"]["spec"]["minMember"] == row.minMember);
      CHECK(rendered.warnings == Has{row.warning});
    }
  }
}

TEST_CASE("tail: a plugin may refuse to resize a gang, which then keeps its minimum") {
  Scheduler scheduler;
  scheduler.resize = [](const Gang& /*gang*/) -> Resizing { throw Error({"no pool can manage it"}); };
  Workload workload = Kinds().readStored(yaml(Manifest{.spec = "parallelism: 3, completions: 4"}));
  allowForTail(workload, scheduler, false);
  CHECK(workload.gang.minMember() == 3);
}

TEST_CASE("tail: a scheduler that applies the minimum only to the start keeps all of it") {
  const Manifest job{.spec = "parallelism: 3, completions: 4"};
  for (const char* scheduler : {"yunikorn", "kueue"}) CHECK(explain(job, under(scheduler))["minMember"] == 3);
}

}  // namespace gangline::test
