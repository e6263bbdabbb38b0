// A plugin for an imaginary scheduler, with one object before the pods and one after them.

#include <gangline/sdk.hpp>

namespace {

using namespace gangline::sdk;

struct MyScheduler : Scheduler {
  [[nodiscard]] Traits traits() const override { return {.schedulerName = "my-scheduler"}; }

  void decorate(const Context& context, const Role& /*role*/, const Editor& pods) const override {
    pods.setDefault(spec("schedulerName"), context.gang.schedulerName);
    pods.set(label("example.org/gang"), context.gang.group);
  }

  [[nodiscard]] std::vector<Json> objectsBeforePods(const Context& context) const override {
    const Json group = {
        {"apiVersion", "example.org/v1"},
        {"kind", "Gang"},
        {"metadata", {{"name", context.gang.group}}},
        {"spec", {{"size", context.gang.minMember()}, {"resources", context.gang.minResources}}}};
    return std::vector<Json>(1, group);
  }

  [[nodiscard]] std::vector<Json> objectsAfterPods(const Context& context) const override {
    const Json selector = {{"matchLabels", {{"example.org/gang", context.gang.group}}}};
    const Json budget = {{"apiVersion", "policy/v1"},
                         {"kind", "PodDisruptionBudget"},
                         {"metadata", {{"name", context.gang.group}}},
                         {"spec", {{"minAvailable", context.gang.members()}, {"selector", selector}}}};
    return std::vector<Json>(1, budget);
  }

  [[nodiscard]] Guarantee guarantee(const Context& context) const override {
    if (context.gang.minMember() < context.gang.members()) {
      return {Guarantee::Level::none, "nothing is held for later pods"};
    }
    return {Guarantee::Level::whole, "no pod is bound until all fit"};
  }
};

}  // namespace

GANGLINE_PLUGIN(MyScheduler)
