#include "webhook/metrics.hpp"

#include <algorithm>
#include <span>

#include <fmt/core.h>

namespace gangline::webhook {

void Metrics::add(Result result, std::chrono::steady_clock::duration time) {
  ++results_.at(static_cast<std::size_t>(result));
  const auto* bound = std::ranges::lower_bound(bounds, std::chrono::duration<double>(time).count());
  ++times_.at(static_cast<std::size_t>(bound - bounds.begin()));
  microseconds_ += static_cast<std::uint64_t>(std::chrono::ceil<std::chrono::microseconds>(time).count());
}

std::string Metrics::text(std::size_t groups, std::size_t gatedPods) const {
  std::string out;
  std::string name;
  const auto family = [&](const char* shortName, const char* type, const char* help) {
    name = fmt::format("gangline_{}", shortName);
    out += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  };
  const auto sample = [&](const std::string& rest, auto value) {
    out += fmt::format("{}{} {}\n", name, rest, value);
  };
  const auto samples = [&](const char* label, std::initializer_list<const char*> values,
                           const Counter* counter) {
    for (const char* value : values) sample(fmt::format(R"({{{}="{}"}})", label, value), (counter++)->load());
  };
  const auto counter = [&](Count count) { return &counts_.at(static_cast<std::size_t>(count)); };

  family("reviews_total", "counter", "Admission reviews, by their answer.");
  samples("result", {"patched", "unchanged", "refused", "failed", "timed_out", "invalid"}, results_.data());
  family("review_lookups_total", "counter", "Reviews for which the cluster was asked.");
  sample("", counter(Count::lookups)->load());

  family("review_seconds", "histogram", "The time from a review's last byte to its answer.");
  std::uint64_t reviews = 0;
  for (std::size_t i = 0; i < times_.size(); ++i) {
    reviews += times_.at(i);
    sample(fmt::format(R"(_bucket{{le="{}"}})", i < bounds.size() ? fmt::format("{}", bounds.at(i)) : "+Inf"),
           reviews);
  }
  sample("_sum", static_cast<double>(microseconds_) / 1e6);
  sample("_count", reviews);

  family("object_writes_total", "counter", "Changes to groups and other added objects.");
  samples("verb", {"create", "patch", "delete"}, counter(Count::created));
  family("gates_removed_total", "counter",
         "Pods released from the scheduling gate, by whether their gang was sized.");
  samples("sized", {"true", "false"}, counter(Count::gatesSized));
  family("upkeep_failures_total", "counter",
         "Failed attempts to follow the cluster, or to keep a group true.");
  sample("", counter(Count::troubles)->load());
  family("groups", "gauge", "Served groups that have pods or objects.");
  sample("", groups);
  family("gated_pods", "gauge", "Pods that wait at the scheduling gate.");
  sample("", gatedPods);
  return out;
}

}  // namespace gangline::webhook
