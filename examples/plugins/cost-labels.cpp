// The smallest useful plugin: a step that labels every pod for a cost report.

#include <gangline/sdk.hpp>

namespace {

using namespace gangline::sdk;

struct CostLabels : Decorator {
  [[nodiscard]] std::vector<Option> options() const override { return {{"center"}}; }

  void decorate(const Context& context, const Role& /*role*/, const Editor& pods) const override {
    pods.setDefault(label("example.org/cost-center"), context.options.value("center", "shared"));
  }
};

}  // namespace

GANGLINE_PLUGIN(CostLabels)
