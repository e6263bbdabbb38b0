#pragma once

// What a plugin's answers do to a gang. Each function returns what is wrong.

#include "conformance/test_bed.hpp"

namespace gangline::conformance {

/// The API server would accept the plugin's objects, and no two gangs share an object.
Findings checkObjects(const TestBed& bed);
Findings checkUsersFields(const TestBed& bed);

}  // namespace gangline::conformance
