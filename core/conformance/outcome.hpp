#pragma once

// What a plugin's answers do to a gang. Each function returns what is wrong.

#include "conformance/test_bed.hpp"

namespace gangline::conformance {

/// The API server would take its objects, and no two gangs share one.
Findings checkObjects(const TestBed& bed);
/// No gang waits for pods that come only once it runs.
Findings checkMinimums(const TestBed& bed);
Findings checkUsersFields(const TestBed& bed);

}  // namespace gangline::conformance
