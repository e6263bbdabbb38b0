#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kinds/workload.hpp"

namespace gangline {

struct Kind {
  std::string_view apiGroup;
  std::string_view name;
  Workload (*read)(Parsed object);
  /// One that has a controller is that controller's doing, not a workload of its own.
  bool madeByControllers = false;
  /// Several may be one gang, which `readLoosePods` then reads.
  bool mayBeLoose = false;
  /// Whether one on a cluster will never need pods again. nullptr for a kind that runs until it is deleted.
  bool (*hasEnded)(const Json& object) = nullptr;
};

std::span<const Kind> knownKinds();

/// Whether a workload or pod on a cluster has run to its end, well or badly.
bool hasEnded(const Json& object);

bool hasController(const Json& object);

/// Whether a pod or a pod template stands anywhere in `value`.
bool holdsPods(const Json& value);

/// The kind that reads `object`; nullptr if it is not a workload.
const Kind* findKind(const Json& object);

/// Why `object`, which is not a workload, may have been meant as one.
std::optional<std::string> whyLeftAlone(const Json& object);

Workload readApplication(Parsed object);
Workload readCronJob(Parsed object);
Workload readDeployment(Parsed object);
Workload readJob(Parsed object);
Workload readPod(Parsed object);
Workload readStatefulSet(Parsed object);

bool jobHasEnded(const Json& job);
bool podHasEnded(const Json& pod);

/// Ownerless pods that share a gang's name.
Workload readLoosePods(std::vector<Parsed> pods, std::string name);

}  // namespace gangline
