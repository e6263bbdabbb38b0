#include "gangline/renderer.hpp"

#include "loader/load_config.hpp"
#include "render/krm.hpp"
#include "render/print.hpp"
#include "render/stream.hpp"

namespace gangline {

struct Renderer::State {
  PlannerConfig config;
  LabelSelector selector;
};

Renderer::Renderer(const Options& options)
    : state_(std::make_shared<const State>(
          State{loadPlannerConfig(loadSettings(options)), LabelSelector(options.selector)})) {}

Rendering Renderer::render(std::vector<Source> sources, OutputFormat format) const {
  const bool json = format == OutputFormat::json;
  Stream stream = planStream(std::move(sources), state_->config, state_->selector,
                             json ? Purpose::printJson : Purpose::printYaml);
  return {json ? printJson(stream.sheets) : printYaml(stream.sheets), std::move(stream.warnings)};
}

Explanation Renderer::explain(std::vector<Source> sources) const {
  Stream stream = planStream(std::move(sources), state_->config, state_->selector, Purpose::explain);
  Explanation explanation{{}, std::move(stream.warnings)};
  for (auto& sheet : stream.sheets) {
    for (auto& item : sheet.items) {
      if (item.plan) explanation.plans.push_back(std::move(*item.plan));
    }
  }
  return explanation;
}

Rendering renderResourceList(const Options& options, Source input) {
  const PlannerConfig config = loadPlannerConfig(loadSettings(options, readFunctionConfig(input)));
  Stream stream = planStream({std::move(input)}, config, LabelSelector(options.selector), Purpose::printYaml);
  return {printYaml(stream.sheets), std::move(stream.warnings)};
}

}  // namespace gangline
