#include "system/clock.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <condition_variable>
#include <ctime>
#include <mutex>

#include <fmt/chrono.h>

#include "gangline/error.hpp"

namespace gangline {
namespace {

using namespace std::chrono_literals;

struct TimeUnit {
  std::string_view suffix;
  Duration length;
};

constexpr std::array<TimeUnit, 4> timeUnits = {{{"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};
constexpr std::string_view decimal = "0123456789.";

std::string_view takePrefix(std::string_view& text, std::size_t length) {
  const std::string_view prefix = text.substr(0, length);
  text.remove_prefix(prefix.size());
  return prefix;
}

}  // namespace

Timestamp timeNow() { return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()); }

Deadline deadlineIn(Duration duration) {
  constexpr Duration forEver = 24h * 365 * 100;  // More would overflow the clock.
  return std::chrono::steady_clock::now() + std::min(duration, forEver);
}

Duration timeUntil(Deadline deadline) {
  return std::max(std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now()), 0ms);
}

void pause(Duration duration, const std::stop_token& stop) {
  if (!sleepFor(duration, stop)) throwIfStopped(stop);
}

bool sleepFor(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

void throwIfStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error({"interrupted"}, Error::Cause::stopped);
}

std::optional<Timestamp> parseTimestamp(std::string_view text) {
  std::string whole(text);
  if (const auto dot = whole.find('.'); dot != std::string::npos) {
    whole.erase(dot, whole.find_first_not_of(decimal, dot) - dot);
  }
  std::tm parts{};
  const char* end = strptime(whole.c_str(), "%Y-%m-%dT%H:%M:%S%z", &parts);
  if (end == nullptr || *end != '\0') return std::nullopt;
  const std::chrono::seconds offset(parts.tm_gmtoff);
  return Timestamp(std::chrono::seconds(timegm(&parts))) - offset;
}

std::string formatTimestamp(Timestamp time) {
  return fmt::format("{:%FT%T}Z", fmt::gmtime(time.time_since_epoch().count()));
}

std::string formatMicroTime(Timestamp time, std::chrono::microseconds fraction) {
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(time.time_since_epoch().count()), fraction.count());
}

std::optional<Duration> parseDuration(std::string_view text) {
  if (text == "0") return 0ms;
  if (text.empty()) return std::nullopt;
  std::chrono::duration<double, std::milli> total{};
  while (!text.empty()) {
    const std::string_view digits = takePrefix(text, text.find_first_not_of(decimal));
    const std::string_view suffix = takePrefix(text, text.find_first_of(decimal));
    const auto* unit = std::ranges::find(timeUnits, suffix, &TimeUnit::suffix);
    double number = 0;
    const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), number);
    if (failure != std::errc() || end != digits.end() || unit == timeUnits.end()) return std::nullopt;
    total += number * unit->length;
  }
  if (total > 24h * 365) return std::nullopt;
  return std::chrono::round<Duration>(total);
}

std::string formatDuration(Duration duration) {
  std::string text;
  for (const auto& [suffix, length] : timeUnits) {
    if (duration >= length) text.append(std::to_string(duration / length)).append(suffix);
    duration %= length;
  }
  return text.empty() ? "0s" : text;
}

}  // namespace gangline
