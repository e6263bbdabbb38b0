#pragma once

#include <memory>

#include "cluster/sandbox.hpp"
#include "kube/transport.hpp"

namespace gangline::test {

inline Need needsWebhook() {
  return {hasKubernetes() && onPath("helm4"), "helm4, kubectl, etcd and a control plane on PATH"};
}

/// What the chart renders into `gangline-system`. Each value is as `--set` takes it.
std::vector<Json> chartObjects(const Words& values, const Words& flags = {"--no-hooks"});

/// The chart's account, rights, config and certificate, on the shared cluster or in files. It offers every
/// shipped scheduler, and has Volcano and the queue `team` by default.
class Installation {
 public:
  explicit Installation(const Words& values = {});

  /// The Deployment's own command, on loopback and with short waits.
  [[nodiscard]] Words command(const Words& flags) const;
  [[nodiscard]] std::string file(const std::string& name) const { return dir_.path(name); }
  [[nodiscard]] const Json& object(const std::string& kind) const { return rendered_[kind]; }

 private:
  TempDir dir_;
  Rendered rendered_;
};

/// One process of `gangline serve`, once it is ready.
class Replica {
 public:
  explicit Replica(const Installation& installation, const Words& flags = {});

  /// `https://127.0.0.1:PORT`
  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] std::string address() const { return url_.substr(url_.rfind('/') + 1); }

  [[nodiscard]] HttpResponse send(const HttpRequest& request, const Credential& credential = {}) const;
  /// The `response` to a review of the object's creation.
  [[nodiscard]] Json review(const Json& object, const std::string& timeout = "10s") const;
  [[nodiscard]] double metric(const std::string& name) const;

  Process process;

 private:
  std::string url_;
  std::unique_ptr<Transport> transport_;
};

/// A replica that the API server calls, by the chart's webhook configuration, and a namespace that has opted
/// in.
class Webhook {
 public:
  explicit Webhook(const Words& values = {}, const Words& flags = {});
  Webhook(const Webhook&) = delete;
  Webhook& operator=(const Webhook&) = delete;
  ~Webhook();

  /// Starts another process in the last one's place, killing that.
  void restart();

  /// `KEY=VALUE` without the prefix.
  void annotate(const std::string& annotation) const;

  Installation installation;
  std::unique_ptr<Replica> replica;
  Sandbox box;

 private:
  Words flags_;
};

std::string reviewOf(const Json& object);

/// The object after a `response`'s patch.
Json patched(const Json& object, const Json& response);

/// Those that are not being deleted, once there are that many and none is at gangline's gate.
Json awaitPods(const Sandbox& box, std::size_t count);

/// Volcano's groups as `minMember: cpu memory`, sorted and with `; ` between.
std::string groupsIn(const Sandbox& box);
/// What `groupsIn` says once it is `expected`, or after a minute.
std::string settledGroups(const Sandbox& box, const std::string& expected);

/// The messages of the Events with this reason, once there is one.
std::string awaitEvent(const Sandbox& box, const std::string& reason);

/// What kubectl says against the manifests, or warns of.
Outcome tryCreate(const Sandbox& box, const std::string& manifests, const Words& flags = {});

/// Makes `owner`, as it is stored, the object's controller.
Json ownedBy(Json object, const Json& owner);

/// Returns the object as it is first stored.
Json store(const Sandbox& box, const Json& object);

}  // namespace gangline::test
