#pragma once

// How Flink writes sizes, lists and maps in its configuration.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engines/properties.hpp"

namespace gangline {

/// In bytes. All units are powers of 1024, so `2048m` is 2 GiB. Empty if it is not a size.
std::optional<std::int64_t> parseFlinkMemory(std::string_view text);

/// `a;b`, or a list in YAML's flow style.
std::vector<std::string> splitFlinkList(std::string_view text);

/// `a:1,b:2`, or a mapping in YAML's flow style. The values keep the origin of the whole.
Properties::Entries splitFlinkMap(const Property& packed);

/// A map option, which is given either packed or as one key for each entry.
Properties::Entries flinkMapAt(const Properties& conf, const std::string& key);

}  // namespace gangline
