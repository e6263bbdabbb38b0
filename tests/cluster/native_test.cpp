// The plugin `kubernetes`, on a Kubernetes that is too old for it. A middleman stands in for its PodGroup
// API.

#include "cluster/webhook.hpp"
#include "manifest/tree.hpp"

namespace gangline::test {
namespace {

Words natively() { return {"--scheduler", "kubernetes"}; }

/// Serves that version, which has no PodGroups yet. With `dropped`, it answers each dry run as a newer API
/// server would that has the feature of that field off. Otherwise the real one answers those of pods.
Middleman serving(const std::string& version, const std::string& dropped = "") {
  return Middleman([version, dropped](const WebRequest& request, const Middleman::Forward& forward) {
    const std::string api = "scheduling.k8s.io/" + version;
    const std::string path = request.target.substr(0, request.target.find('?'));
    const auto reply = [](const std::string& text) { return WebReply{200, yaml(text).dump()}; };
    if (path == "/apis/scheduling.k8s.io") {
      return reply("versions: [{groupVersion: scheduling.k8s.io/v1}, {groupVersion: " + api + "}]");
    }
    if (path == "/apis/" + api) {
      return reply("resources: [{name: podgroups, kind: PodGroup, namespaced: true, verbs: [list, delete]}]");
    }
    if (request.target == Has{"dryRun=All"} && (!dropped.empty() || path == Has{api})) {
      Json object = Json::parse(request.body);
      erase(object, FieldPath{"spec", dropped});
      erase(object, FieldPath{"template", "spec", dropped});
      return WebReply{201, object.dump()};
    }
    return path.ends_with("/podgroups") && path == Has{api}
               ? reply("{metadata: {resourceVersion: '1'}, items: []}")
               : forward();
  });
}

}  // namespace

TEST_CASE("Kubernetes: submit refuses a cluster that would not keep the gang" * needsKubernetes()) {
  const Sandbox box;
  CHECK(box.attempt("submit", natively(), Manifest{}).err == Has{"turn on that API and its feature gate"});
  const Middleman old = serving("v1alpha3");
  CHECK(box.attempt("submit", natively() + old.flags(), Manifest{}).err == Has{"spec.schedulingGroup"});
  const Words flags = natively() + Words{"--require-topology", "kubernetes.io/hostname"};
  for (const std::string field : {"schedulingGroup", "schedulingConstraints"}) {
    const Middleman server = serving("v1alpha3", field);
    const Outcome outcome = box.attempt("submit", flags + server.flags(), Manifest{});
    CHECK(outcome.status == 1);
    CHECK(outcome.err == Has{"the API server drops spec." + field});
  }
  CHECK(box.list("jobs").empty());
}

TEST_CASE("Kubernetes: the version is the cluster's, and 1.36 takes no service" * needsKubernetes()) {
  const Sandbox box;
  const Middleman server = serving("v1alpha2", "nothing");
  const Words flags = natively() + server.flags() + Words{"--dry-run=server", "-o", "yaml"};
  CHECK(box.succeed("submit", flags, Manifest{}).out == Has{"scheduling.k8s.io/v1alpha2"});
  CHECK(box.attempt("submit", flags, Manifest{"Deployment"}).err ==
        Has{"cannot change a PodGroup's minCount"});
}

TEST_CASE("Kubernetes: serve refuses a workload whose pods would lose their group" * needsWebhook()) {
  const Middleman server = serving("v1beta1");
  const Webhook webhook({"tenants.schedulers={kubernetes}"}, server.flags());
  webhook.annotate("scheduler=kubernetes");
  for (const char* kind : {"Job", "Pod"}) {
    const Outcome outcome = tryCreate(webhook.box, Manifest{kind});
    CHECK(outcome.status != 0);
    CHECK(outcome.err == Has{"schedulingGroup"});
  }
}

}  // namespace gangline::test
