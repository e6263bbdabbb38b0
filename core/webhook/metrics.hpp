#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

namespace gangline::webhook {

/// What /metrics tells. For any thread.
class Metrics {
 public:
  enum class Result { patched, unchanged, refused, failed, timedOut, invalid };
  enum class Count { lookups, created, changed, deleted, gatesSized, gatesUnsized, troubles };

  void add(Result result, std::chrono::steady_clock::duration time);
  void add(Count count) { ++counts_.at(static_cast<std::size_t>(count)); }

  /// In Prometheus' text format.
  [[nodiscard]] std::string text(std::size_t groups, std::size_t gatedPods) const;

 private:
  using Counter = std::atomic<std::uint64_t>;
  static constexpr std::array<double, 9> bounds = {0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10};

  std::array<Counter, 6> results_{};
  std::array<Counter, 7> counts_{};
  std::array<Counter, bounds.size() + 1> times_{};
  Counter microseconds_ = 0;
};

}  // namespace gangline::webhook
