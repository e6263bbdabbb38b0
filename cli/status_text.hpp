#pragma once

// How `status` shows a gang.

#include "status/gang_status.hpp"
#include "terminal.hpp"

namespace gangline::cli {

struct StatusColumns {
  bool hasNamespace = false;
  bool isWide = false;
};

Rows::value_type statusHeader(StatusColumns columns);
Rows::value_type statusRow(const GangStatus& gang, Timestamp now, StatusColumns columns);

/// Shows one gang with its roles, the reason for its wait and its usage bars.
std::string statusInDetail(const GangStatus& gang, Timestamp now);

Json statusAsJson(const GangStatus& gang);

}  // namespace gangline::cli
