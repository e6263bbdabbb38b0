#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gangline {

std::string toBase64(std::string_view bytes);

/// Line breaks are ignored. Empty if `text` is not base64.
std::optional<std::string> fromBase64(std::string text);

}  // namespace gangline
