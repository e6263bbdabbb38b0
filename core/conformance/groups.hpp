#pragma once

// Whether a scheduler's answers make a gang. Each function returns what is wrong.

#include "conformance/test_bed.hpp"

namespace gangline::conformance {

/// The roles whose pods name one group. A plugin may give each role its own.
struct Group {
  std::string name;  ///< Empty if the pods name none.
  FieldPath field;   ///< Where the pods name it.
  std::vector<std::size_t> roles;
};

/// The groups that the sample's pods name once the plugin has changed them.
std::vector<Group> groupsOf(const Sample& sample, const TestBed& bed);

Findings checkGroups(const TestBed& bed);
Findings checkMinimums(const TestBed& bed);
Findings checkGuarantees(const TestBed& bed);

}  // namespace gangline::conformance
