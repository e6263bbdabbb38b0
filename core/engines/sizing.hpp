#pragma once

// What an engine will ask of Kubernetes, worked out from its own configuration alone.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gangline/error.hpp"
#include "gangline/resources.hpp"

namespace gangline {

/// The count and size of an engine's pods in one role, such as Spark's executors.
struct EnginePods {
  int replicas = 1;
  int later = 0;
  int standby = 0;
  /// The resources of the engine's own container, without any sidecars.
  ResourceList requests = {};
  ResourceList limits = {};
  /// Where the count and the amounts come from, for people.
  std::vector<std::string> counting = {};
  std::vector<std::string> sizing = {};
};

struct EngineSizing {
  EnginePods coordinator;
  EnginePods workers;
  /// The engine changes the number of workers by itself.
  bool isElastic = false;
  std::vector<Diagnostic> warnings = {};
};

/// A size as the JVM engines write it: a whole number, and a unit in lower case, which may be empty.
struct SizeText {
  std::int64_t number;
  std::string unit;

  static std::optional<SizeText> split(std::string_view text);

  /// The number times 1024 to the `power`; empty if that is absurdly large.
  [[nodiscard]] std::optional<std::int64_t> bytesAt(std::size_t power) const;
};

inline constexpr std::int64_t bytesPerMebibyte = std::int64_t{1} << 20U;

Quantity mebibytes(std::int64_t count);

}  // namespace gangline
