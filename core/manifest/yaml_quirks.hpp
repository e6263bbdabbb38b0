#pragma once

// Workarounds for input that yaml-cpp silently reads differently from kubectl.

#include <string>
#include <string_view>

namespace gangline {

/// Returns the text to give yaml-cpp in place of `text`. Every byte keeps its offset.
std::string prepareForYamlCpp(std::string_view text);

/// kubectl's reading of a scalar that yaml-cpp read as `value`. `source` is the document from the start of
/// that scalar.
std::string correctScalar(std::string value, std::string_view source);

}  // namespace gangline
