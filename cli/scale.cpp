#include <algorithm>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "narrator.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

std::map<std::string, int> readCounts(const std::vector<std::string>& words) {
  std::map<std::string, int> counts;
  for (const std::string_view word : words) {
    const auto equals = word.find('=');
    const int count = parseNumber<int>(word.substr(equals + 1)).value_or(-1);
    if (equals == npos || count < 0) {
      throw Error({inQuotes(word) + " is not a role's count; write it like worker=4"});
    }
    if (!counts.emplace(word.substr(0, equals), count).second) {
      throw Error({"role " + inQuotes(word.substr(0, equals)) + " is given twice; keep one"});
    }
  }
  return counts;
}

}  // namespace

ExitCode scale(const Arguments& arguments) {
  if (arguments.names.size() < 2) {
    throw Error({"say what to scale, like this: gangline scale wordcount worker=4"});
  }
  const auto counts = readCounts({arguments.names.begin() + 1, arguments.names.end()});
  return withNarrator(arguments, [&](Narrator& narrator, const std::stop_token& stop) {
    const std::string& name = arguments.names.front();
    const Scaled scaled =
        scaleApplication(name, counts, arguments.options, arguments.cluster, narrator.listener(), stop);
    for (const auto& [role, before, after] : scaled.counts) {
      printData(fmt::format("application/{} {}\n", name.substr(name.find('/') + 1),
                            before == after ? fmt::format("unchanged ({} stays at {})", role, after)
                                            : fmt::format("scaled ({} from {} to {})", role, before, after)));
    }
    const bool grows =
        std::ranges::any_of(scaled.counts, [](const auto& one) { return one.after > one.before; });
    if (grows && !scaled.growth.reason.empty()) {
      narrator.say(fmt::format("guarantee for the new pods: {}; {}", nameOf(scaled.growth.level),
                               scaled.growth.reason));
    }
    if (!scaled.isKept) {
      printWarning({"no `gangline run` keeps it now, so its pods change only once one does"});
    }
    return success;
  });
}

}  // namespace gangline::cli
