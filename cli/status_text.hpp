#pragma once

// How `status` shows a gang.

#include "survey/assessment.hpp"
#include "terminal.hpp"

namespace gangline::cli {

Rows::value_type statusHeader(bool withNamespace);
Rows::value_type statusRow(const GangStatus& gang, Timestamp now, bool withNamespace);

/// With its roles, and the reason for a wait.
std::string statusInDetail(const GangStatus& gang, Timestamp now);

Json statusAsJson(const GangStatus& gang);

}  // namespace gangline::cli
