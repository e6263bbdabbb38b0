#pragma once

#include <functional>
#include <memory>

#include "cluster/cluster.hpp"
#include "support/needs.hpp"
#include "support/web_server.hpp"

namespace gangline::test {

/// A namespace of its own on the shared cluster, with the LocalQueue `team`. Manifests that say `namespace:
/// ml` are moved into it.
class Sandbox {
 public:
  Sandbox();
  explicit Sandbox(std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string placed(std::string manifests) const;

  /// `gangline COMMAND` with the flags that aim it here; later flags win.
  [[nodiscard]] Words command(const std::string& command, const Words& flags) const;
  [[nodiscard]] Outcome attempt(const std::string& command, const Words& flags,
                                const std::string& input = "") const;
  // These throw unless they succeed.
  // NOLINTBEGIN(*-use-nodiscard)
  Outcome succeed(const std::string& command, const Words& flags, const std::string& input = "") const;
  Outcome submit(const std::string& input, const Words& flags = under("volcano")) const {
    return succeed("submit", flags, input);
  }

  std::string kubectl(const Words& arguments, const std::string& input = "") const;
  // NOLINTEND(*-use-nodiscard)
  void create(const std::string& manifests) const { kubectl({"create", "-f", "-"}, manifests); }
  /// The objects of some kinds, as kubectl lists them.
  [[nodiscard]] Json list(const std::string& kinds) const;
  /// The only object of a kind.
  [[nodiscard]] Json only(const std::string& kind) const;
  /// The kinds of all that a gang may consist of, but for a controller's pods: `Job PodGroup`.
  [[nodiscard]] std::string contents() const;
  [[nodiscard]] Json gangObjects() const;

  /// As a kubelet would, for every pod.
  void endPods(const std::string& phase = "Succeeded") const;
  /// A ResourceQuota, once the API server enforces it.
  void limit(const std::string& hard) const;

 private:
  std::string name_;
};

/// Sorted, with spaces between.
std::string kindsOf(const Json& objects);

/// Stands between gangline and the shared cluster, and may do what it likes with each request.
class Middleman {
 public:
  using Forward = std::function<WebReply()>;

  /// Requests go on under `token`, or else as the administrator's.
  explicit Middleman(std::function<WebReply(const WebRequest&, const Forward&)> meddle,
                     const std::string& token = "");

  [[nodiscard]] Words flags() const { return {"--kubeconfig", dir_.path("kubeconfig")}; }
  [[nodiscard]] std::vector<WebRequest> requests() const { return server_->requests(); }

 private:
  TempDir dir_;
  std::unique_ptr<WebServer> server_;
};

/// A kubeconfig with one context. Each part is the inside of a flow mapping.
std::string kubeconfigWith(const std::string& cluster, const std::string& user = "");

/// Binds the roles to a new service account, and returns its token.
std::string tokenFor(const Sandbox& box, const std::string& roles);

/// The shared cluster's `server` and `certificate-authority`.
std::string sharedEndpoint();

/// Loose pods of the gang `w`.
std::string loosePods(int count, const std::string& gang = "w");

}  // namespace gangline::test
