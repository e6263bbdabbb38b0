#include "support/gangline.hpp"

namespace gangline::test {

TEST_CASE("another scheduler's name or key is an error that names the field, unless --overwrite") {
  struct Row {
    std::string scheduler;
    Manifest manifest;
    std::string field;
    std::string gone;
  };
  const std::vector<Row> rows = {
      {"volcano", {.podSpec = "schedulerName: yunikorn"}, "spec.template.spec.schedulerName", "yunikorn"},
      {"kai", {.podSpec = "schedulerName: unheard-of"}, "spec.template.spec.schedulerName", "unheard-of"},
      {"kueue", {.podSpec = "schedulerName: volcano"}, "spec.template.spec.schedulerName", "volcano"},
      {"volcano",
       {.metadata = "labels: {kueue.x-k8s.io/queue-name: q}"},
       R"(metadata.labels["kueue.x-k8s.io/queue-name"]: belongs to kueue)",
       "kueue"},
      {"yunikorn",
       {.podMetadata = "annotations: {scheduling.k8s.io/group-name: g}"},
       "belongs to kube-batch or volcano",
       "group-name: g"},
      {"kueue",
       {.podMetadata = "labels: {yunikorn.apache.org/app-id: a}"},
       "belongs to yunikorn",
       "yunikorn"},
      {"volcano",
       {.podSpec = "schedulingGroup: {podGroupName: g}"},
       "Kubernetes' own gang scheduling",
       "schedulingGroup"},
      // The same key as Volcano's, but a group that Volcano will never see.
      {"volcano",
       {.podMetadata = "annotations: {scheduling.k8s.io/group-name: theirs}",
        .podSpec = "schedulerName: kube-batch"},
       "schedulerName",
       "theirs"},
  };
  for (const auto& row : rows) {
    const std::string error = refusal(row.manifest, under(row.scheduler));
    CHECK(error == Has{row.field});
    CHECK(error == Has{"--overwrite"});
    const Rendered rendered = render(row.manifest, under(row.scheduler) + Words{"--overwrite"});
    CHECK(rendered.text != Has{row.gone});
    CHECK(render(rendered.text, under(row.scheduler)).text == rendered.text);
  }
}

TEST_CASE("the selected scheduler's own name and keys are no conflict") {
  const Manifest own{.podMetadata = "labels: {queue: emails, volcano.sh/preemptable: 'false'}",
                     .podSpec = "schedulerName: volcano"};
  CHECK(at(render(own, under("volcano"))["Job"], "/spec/template/metadata/labels/queue") == "emails");
  const Rendered renamed = render(own, under("volcano") + Words{"--set", "schedulerName=my-volcano"});
  CHECK(at(renamed["Job"], "/spec/template/spec/schedulerName") == "my-volcano");
}

TEST_CASE("pods that another scheduler's group joined stay one gang under --overwrite") {
  const std::string keys = "labels: {kueue.x-k8s.io/pod-group-name: pair}";
  const std::string input = std::string(Manifest{"Pod", "", keys}) +
                            std::string(Manifest{.kind = "Pod", .metadata = keys, .name = "v"});
  const Rendered rendered = render(input, under("volcano") + Words{"--overwrite"});
  CHECK(at(rendered["PodGroup"], "/spec/minMember") == "2");
  CHECK(at(rendered["PodGroup"], labelAt("gangline.dev/gang")) == "pair");

  const std::string jobs =
      std::string(Manifest{.podMetadata = keys}) + std::string(Manifest{.podMetadata = keys, .name = "v"});
  CHECK(render(jobs, under("volcano") + Words{"--overwrite"}).warnings ==
        Has{"Job/v: shared the group pair with Job/w"});
}

}  // namespace gangline::test
