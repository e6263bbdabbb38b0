#pragma once

#include <filesystem>

#include "conformance/test_bed.hpp"

namespace gangline::conformance {

/// The plugin's NAME.yaml has only known keys, and recognises all that the plugin writes.
Findings checkMarks(const TestBed& bed, const std::filesystem::path& file);

}  // namespace gangline::conformance
