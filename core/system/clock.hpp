#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace gangline {

using Duration = std::chrono::milliseconds;
using Deadline = std::chrono::steady_clock::time_point;
using Timestamp = std::chrono::sys_seconds;

Timestamp timeNow();

Deadline deadlineIn(Duration duration);
/// Zero once it has passed.
Duration timeUntil(Deadline deadline);

/// Throws Error as soon as a stop is requested.
void pause(Duration duration, const std::stop_token& stop);
/// The same, but it returns false instead.
bool sleepFor(Duration duration, const std::stop_token& stop);
void throwIfStopped(const std::stop_token& stop);

/// RFC 3339, such as `2026-01-02T15:04:05Z`.
std::optional<Timestamp> parseTimestamp(std::string_view text);
std::string formatTimestamp(Timestamp time);
/// The same with six decimals, as a Lease has it.
std::string formatMicroTime(Timestamp time, std::chrono::microseconds fraction);

/// As kubectl takes it: `0`, `500ms`, `1.5h`, `1m30s`. At most a year.
std::optional<Duration> parseDuration(std::string_view text);
std::string formatDuration(Duration duration);

}  // namespace gangline
