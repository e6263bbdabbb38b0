#pragma once

// Kubernetes' selectors, taints and tolerations.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gangline/json.hpp"

namespace gangline {

inline constexpr const char* requiredRules = "requiredDuringSchedulingIgnoredDuringExecution";
inline constexpr const char* cordonTaint = "node.kubernetes.io/unschedulable";
inline constexpr const char* notReadyTaint = "node.kubernetes.io/not-ready";
inline constexpr const char* unreachableTaint = "node.kubernetes.io/unreachable";

using Labels = std::map<std::string, std::string, std::less<>>;

Labels readLabels(const Json* map);
Labels labelsOf(const Json& object);
std::optional<int> priorityOf(const Json& pod);

/// One element of `matchExpressions`.
struct Requirement {
  std::string key;
  std::string operation;
  std::vector<std::string> values;

  [[nodiscard]] bool isMetBy(const Labels& labels) const;

  friend bool operator==(const Requirement&, const Requirement&) = default;
};

std::vector<Requirement> readRequirements(const Json& list);
std::vector<Requirement> requirementsFor(const Labels& labels);
/// Reads a LabelSelector. Empty if there is none, which is not the same as one without requirements.
std::optional<std::vector<Requirement>> readSelector(const Json* selector);
bool areMetBy(const std::vector<Requirement>& requirements, const Labels& labels);

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
};

/// Leaves out `PreferNoSchedule` taints, which keep no pod away.
std::vector<Taint> readTaints(const Json& list);

struct Toleration : Taint {
  std::string operation;

  [[nodiscard]] bool tolerates(const Taint& taint) const;
};

std::vector<Toleration> readTolerations(const Json& list);

}  // namespace gangline
