#pragma once

#include <algorithm>
#include <atomic>

#include "kube/client.hpp"
#include "support/gangline.hpp"
#include "support/web_server.hpp"

namespace gangline::test {

/// Serves discovery itself, and everything else from a script whose last line repeats.
class ScriptedApi {
 public:
  explicit ScriptedApi(std::vector<WebReply> script)
      : server_([this, script = std::move(script)](const WebRequest& request) {
          if (request.target != "/api/v1") return script[std::min(served_++, script.size() - 1)];
          return WebReply{
              200,
              R"({"resources": [{"name": "pods", "kind": "Pod", "namespaced": true}, {"name": "pods/log", "kind": "Pod"}]})"};
        }) {}

  [[nodiscard]] Client client() const {
    Access access;
    access.endpoint.server = server_.url();
    access.login.credential.authorization = "Bearer a-secret-token";
    return {access, std::chrono::seconds(30)};
  }
  [[nodiscard]] std::size_t served() const { return served_; }
  [[nodiscard]] const WebServer& server() const { return server_; }

 private:
  std::atomic<std::size_t> served_ = 0;
  WebServer server_;
};

inline WebReply page(const Words& names, const std::string& next = "") {
  Json list = {{"metadata", {{"continue", next}, {"resourceVersion", "7"}}}};
  for (const auto& name : names) list["items"].push_back({{"metadata", {{"name", name}}}});
  return {200, list.dump()};
}

}  // namespace gangline::test
