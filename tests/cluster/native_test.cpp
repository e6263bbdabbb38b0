// The plugin `kubernetes`, on a Kubernetes that is too old for it. A CRD stands in for its PodGroup.

#include "cluster/webhook.hpp"
#include "manifest/tree.hpp"

namespace gangline::test {
namespace {

Words natively() { return {"--scheduler", "kubernetes"}; }

class NativeApi {
 public:
  explicit NativeApi(const std::string& version) : crd_(looseCrd("scheduling.k8s.io", version, "PodGroup")) {
    outputOf(Cluster::shared().kubectl({"create", "-f", "-"}), crd_);
    eventually([&] {
      return run(Cluster::shared().kubectl({"get", "--raw", "/apis/scheduling.k8s.io/" + version})).out ==
             Has{"podgroups"};
    });
  }
  NativeApi(const NativeApi&) = delete;
  NativeApi& operator=(const NativeApi&) = delete;
  ~NativeApi() { run(Cluster::shared().kubectl({"delete", "-f", "-"}), crd_); }  // NOLINT(*-exception-escape)

 private:
  std::string crd_;
};

/// Answers each dry run as a newer API server would that has the feature of one field off.
Middleman dropping(const FieldPath& field) {
  return Middleman([field](const WebRequest& request, const Middleman::Forward& forward) {
    if (request.target != Has{"dryRun=All"}) return forward();
    Json object = Json::parse(request.body);
    erase(object, field);
    return WebReply{201, object.dump()};
  });
}

}  // namespace

TEST_CASE("Kubernetes: submit refuses a cluster that would not keep the gang" * needsKubernetes()) {
  const Sandbox box;
  CHECK(box.attempt("submit", natively(), Manifest{}).err == Has{"turn on that API and its feature gate"});
  const NativeApi api("v1alpha3");
  CHECK(box.attempt("submit", natively(), Manifest{}).err == Has{"spec.schedulingGroup"});
  const Words flags = natively() + Words{"--require-topology", "kubernetes.io/hostname"};
  for (const std::string field : {"schedulingGroup", "schedulingConstraints"}) {
    const Middleman server = dropping({"spec", field});
    const Outcome outcome = box.attempt("submit", flags + server.flags(), Manifest{});
    CHECK(outcome.status == 1);
    CHECK(outcome.err == Has{"the API server drops spec." + field});
  }
  CHECK(box.list("jobs,podgroups.scheduling.k8s.io").empty());
}

TEST_CASE("Kubernetes: the version is the cluster's, and 1.36 takes no service" * needsKubernetes()) {
  const Sandbox box;
  const NativeApi api("v1alpha2");
  const Middleman server = dropping({"status"});
  const Words flags = natively() + server.flags() + Words{"--dry-run=server", "-o", "yaml"};
  CHECK(box.succeed("submit", flags, Manifest{}).out == Has{"scheduling.k8s.io/v1alpha2"});
  CHECK(box.attempt("submit", flags, Manifest{"Deployment"}).err ==
        Has{"cannot change a PodGroup's minCount"});
}

TEST_CASE("Kubernetes: serve refuses a workload whose pods would lose their group" * needsWebhook()) {
  const NativeApi api("v1beta1");
  const Webhook webhook;
  webhook.annotate("scheduler=kubernetes");
  for (const char* kind : {"Job", "Pod"}) {
    const Outcome outcome = tryCreate(webhook.box, Manifest{kind});
    CHECK(outcome.status != 0);
    CHECK(outcome.err == Has{"schedulingGroup"});
  }
}

}  // namespace gangline::test
