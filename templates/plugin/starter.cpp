// A gangline plugin for a scheduler whose pods name a PodGroup, and wait until its minMember of them fit.
// Put in your scheduler's names. <gangline/sdk/steps.hpp> has all that can be overridden.

#include <gangline/sdk.hpp>
#include <gangline/sdk/pod_group.hpp>

namespace {

using namespace gangline::sdk;

constexpr const char* groupLabel = "starter.example.org/group";

class Plugin : public Scheduler {
 public:
  [[nodiscard]] Traits traits() const override {
    return {.schedulerName = "starter",
            .groupFields = {label(groupLabel)},
            .groupApiGroup = "starter.example.org",
            .groupKind = "PodGroup",
            .groupVersions = {"v1"},
            .hasQueues = false};
  }

  void check(const Context& context) const override {
    if (!context.gang.queue.empty())
      context.warn("it has no queues, so " + context.gang.queue + " is not used");
  }

  // Called for each role.
  void decorate(const Context& context, const Role& /*role*/, const Editor& pods) const override {
    handOver(context.gang, pods);  // The scheduler's name and the priority class.
    pods.set(label(groupLabel), context.gang.group);
  }

  [[nodiscard]] std::vector<Json> objectsBeforePods(const Context& context) const override {
    const Gang& gang = context.gang;
    if (gang.userGroup) return {};  // The manifest already names one.
    Json group = podGroupOf(gang);
    group["spec"]["minResources"] = gang.minResources;
    return std::vector<Json>(1, group);
  }

  // Users are warned when this is `none`, so claim only what the scheduler does.
  [[nodiscard]] Guarantee guarantee(const Context& context) const override {
    return guaranteeOfMinMember(context.gang, "starter");
  }
};

}  // namespace

GANGLINE_PLUGIN(Plugin)
