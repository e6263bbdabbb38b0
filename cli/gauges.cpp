#include "gauges.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "capacity/amounts.hpp"
#include "manifest/text.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

constexpr long barWidth = 24;

/// Rounding never makes a bar look empty or full.
std::size_t cellsFor(Quantity part, Quantity total) {
  if (part == Quantity()) return 0;
  if (part >= total) return barWidth;
  const double share = static_cast<double>(thousandthsOf(part)) / static_cast<double>(thousandthsOf(total));
  return static_cast<std::size_t>(std::clamp(std::lround(share * barWidth), 1L, barWidth - 1));
}

std::vector<std::string> rowOf(const Gauge& gauge, const std::string& holder) {
  const std::string& first = gauge.isOfNodes ? holder : "used";
  Quantity own;
  Quantity others;
  for (const auto& [name, amount] : gauge.held) {
    Quantity& sum = name == first ? own : others;
    sum = sum + amount;
  }
  // This is not the sum of `held`, since an overcommitted node takes nothing from the other nodes.
  const std::size_t taken = gauge.total == Quantity() && !gauge.isOfNodes
                                ? barWidth
                                : cellsFor(gauge.total - gauge.free, gauge.total);
  std::string bar(others == Quantity() ? taken : std::min(cellsFor(own, gauge.total), taken), '#');
  bar.resize(taken, '+');
  bar.resize(barWidth, '.');

  const auto amount = [&](Quantity quantity) { return roughly(gauge.resource, quantity); };
  std::vector<std::string> shares;
  if (gauge.isOfNodes || own > Quantity()) shares.push_back(fmt::format("# {} {}", first, amount(own)));
  if (others > Quantity()) {
    shares.push_back(fmt::format("+ {} {}", gauge.isOfNodes ? "others" : "promised", amount(others)));
  }
  return {gauge.of, gauge.resource, "[" + bar + "]",
          fmt::format("{} of {} free", amount(gauge.free), amount(gauge.total)), join(shares, "  ")};
}

}  // namespace

std::string barsOf(const std::vector<Gauge>& gauges, const std::string& holder) {
  Rows rows;
  for (const Gauge& gauge : gauges) {
    // Nodes seldom run out of pod slots.
    const bool isAmple =
        gauge.isOfNodes && gauge.resource == podSlots && gauge.free * 4 > gauge.total && gauges.size() > 1;
    if (!isAmple) rows.push_back(rowOf(gauge, holder));
  }
  return rows.empty() ? "" : "\n" + table(rows, "  ");
}

Json gaugesAsJson(const std::vector<Gauge>& gauges) {
  Json list = Json::array();
  for (const Gauge& gauge : gauges) {
    Json held = Json::object();
    for (const auto& [holder, amount] : gauge.held) held[holder] = amount.toString();
    list.push_back({{"of", gauge.isOfNodes ? "nodes" : gauge.of},
                    {"resource", gauge.resource},
                    {"total", gauge.total.toString()},
                    {"held", held},
                    {"free", gauge.free.toString()}});
  }
  return list;
}

std::string routeOf(const std::string& scheduler, const std::string& queue) {
  return (scheduler.empty() ? "unknown" : scheduler) + (queue.empty() ? "" : ", queue " + queue);
}

}  // namespace gangline::cli
