#pragma once

// gangline's own labels and annotations. They are stored on clusters, so they never change.

#include <string_view>

namespace gangline::keys {

inline constexpr std::string_view prefix = "gangline.dev/";

// Labels.
inline constexpr std::string_view application = "gangline.dev/application";
inline constexpr std::string_view enabled = "gangline.dev/enabled";
inline constexpr std::string_view gang = "gangline.dev/gang";
inline constexpr std::string_view group = "gangline.dev/group";
inline constexpr std::string_view membership = "gangline.dev/membership";
inline constexpr std::string_view role = "gangline.dev/role";
inline constexpr std::string_view served = "gangline.dev/served";

// Annotations.
inline constexpr std::string_view applied = "gangline.dev/applied";
inline constexpr std::string_view attempt = "gangline.dev/attempt";
inline constexpr std::string_view fields = "gangline.dev/fields";
inline constexpr std::string_view joining = "gangline.dev/joining";
inline constexpr std::string_view worker = "gangline.dev/worker";
inline constexpr std::string_view servedBy = "gangline.dev/served-by";
inline constexpr std::string_view submitted = "gangline.dev/submitted";
inline constexpr std::string_view suspended = "gangline.dev/suspended";
inline constexpr std::string_view scheduler = "gangline.dev/scheduler";
inline constexpr std::string_view queue = "gangline.dev/queue";
inline constexpr std::string_view priorityClass = "gangline.dev/priority-class";
inline constexpr std::string_view minAvailable = "gangline.dev/min-available";
inline constexpr std::string_view requireTopology = "gangline.dev/require-topology";
inline constexpr std::string_view preferTopology = "gangline.dev/prefer-topology";
inline constexpr std::string_view skip = "gangline.dev/skip";
inline constexpr std::string_view workers = "gangline.dev/workers";
inline constexpr std::string_view workerSize = "gangline.dev/worker-size";

// The values of the label `membership`.
inline constexpr std::string_view pending = "pending";
inline constexpr std::string_view member = "member";
inline constexpr std::string_view surplus = "surplus";

/// The scheduling gate.
inline constexpr std::string_view sizing = "gangline.dev/sizing";

}  // namespace gangline::keys
