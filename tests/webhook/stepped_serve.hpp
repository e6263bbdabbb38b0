#pragma once

#include <future>

#include "manifest/base64.hpp"
#include "support/planner.hpp"
#include "webhook/gang_reconciler.hpp"
#include "webhook/handler.hpp"

namespace gangline::test {

/// One process of `serve`, whose cache and controller move only when they are told to.
class SteppedServe {
 public:
  explicit SteppedServe(Client client, const std::string& scheduler = "volcano")
      : context_{options_, log_, metrics_, {std::move(client), plannerConfig(scheduler), reporter_}} {
    for (Informer& informer : context_.cache.informers()) informer.list();
  }

  /// Whatever has come and gone since the last list is never seen.
  void list(std::size_t informer) { context_.cache.informers().at(informer).list(); }

  /// The gangs that have a pod in its cache.
  [[nodiscard]] std::set<GangKey> keys() const { return listGangKeys(context_.cache.reader(), {podKind()}); }

  void reconcile(const GangKey& key) { webhook::reconcileServedGang(key, context_, {}); }

  Json admit(const Json& pod, const std::string& uid) {
    const Json review = {{"apiVersion", "admission.k8s.io/v1"},
                         {"request", {{"uid", uid}, {"operation", "CREATE"}, {"object", pod}}}};
    const auto later = std::make_shared<std::promise<web::Response>>();
    const web::Outcome outcome =
        handler_.answer({"POST", "/mutate", "", review.dump()},
                        [later](web::Response response) { later->set_value(std::move(response)); });
    const auto* now = std::get_if<web::Response>(&outcome);
    const Json answer =
        Json::parse(now != nullptr ? now->body : later->get_future().get().body).at("response");
    if (answer.at("allowed") != true) throw std::runtime_error("a pod is refused: " + answer.dump());
    return answer.contains("patch") ? pod.patch(Json::parse(fromBase64(answer.at("patch")).value_or("")))
                                    : pod;
  }

 private:
  webhook::WebhookOptions options_;
  Log log_ = [](const LogEntry& /*entry*/) {};
  webhook::Metrics metrics_;
  Reporter reporter_{{}};
  webhook::ServeContext context_;
  webhook::Handler handler_{context_};
};

}  // namespace gangline::test
