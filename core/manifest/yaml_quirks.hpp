#pragma once

// Where yaml-cpp reads text otherwise than kubectl, and says nothing.

#include <string>
#include <string_view>

namespace gangline {

/// What to give yaml-cpp for a document. Offsets into it are offsets into `text`.
std::string prepareForYamlCpp(std::string_view text);

/// kubectl's reading of a scalar that yaml-cpp read as `value`. `source` is the document from there on.
std::string correctScalar(std::string value, std::string_view source);

}  // namespace gangline
