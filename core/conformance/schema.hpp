#pragma once

#include "conformance/test_bed.hpp"

namespace gangline::conformance {

/// The CustomResourceDefinitions among the inputs.
std::vector<Json> definitionsIn(const std::vector<Source>& inputs);

/// Each added object has only the fields that its CRD has, in their types, and all that it requires. An API
/// server would drop a misspelt field without a word.
Findings checkSchemas(const TestBed& bed, const std::vector<Json>& definitions);

}  // namespace gangline::conformance
