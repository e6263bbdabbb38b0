#include "manifest/tree_builder.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <unordered_map>

#include <fmt/core.h>

namespace gangline {
namespace {

Json::object_t zip(std::vector<std::string>& keys, Json::array_t& values) {
  constexpr std::size_t worthHashing = 32;
  Json::object_t members;
  members.reserve(keys.size());
  std::unordered_map<std::string_view, Json*> seen;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys.size() < worthHashing) {
      const auto earlier = std::ranges::find(members, keys[i], &Json::object_t::value_type::first);
      if (earlier != members.end()) {
        earlier->second = std::move(values[i]);
      } else {
        members.emplace_back(std::move(keys[i]), std::move(values[i]));
      }
    } else {
      Json*& place = seen[keys[i]];
      if (place == nullptr) place = &members.emplace_back(keys[i], nullptr).second;
      *place = std::move(values[i]);
    }
  }
  return members;
}

}  // namespace

void checkNesting(std::size_t depth, std::size_t most) {
  if (depth > most) throw LimitError(fmt::format("nested more than {} levels deep; flatten it", most));
}

void TreeBuilder::open(Json::value_t container) {
  checkNesting(depth_ + 1, maxDepth_);
  if (depth_ == levels_.size()) levels_.emplace_back();
  levels_[depth_++].isMapping = container == Json::value_t::object;
}

Json TreeBuilder::close() {
  Level& level = levels_[--depth_];
  Json container(level.isMapping ? Json::value_t::object : Json::value_t::array);
  if (level.isMapping) {
    container.get_ref<Json::object_t&>() = zip(level.keys, level.values);
  } else {
    container.get_ref<Json::array_t&>().assign(std::make_move_iterator(level.values.begin()),
                                               std::make_move_iterator(level.values.end()));
  }
  level.keys.clear();
  level.values.clear();
  return container;
}

void TreeBuilder::key(std::string name) { levels_[depth_ - 1].keys.push_back(std::move(name)); }

void TreeBuilder::add(Json value) {
  if (depth_ == 0) {
    root_ = std::move(value);
  } else {
    levels_[depth_ - 1].values.push_back(std::move(value));
  }
}

Json number(double value) {
  constexpr double beyondInt64 = 0x1p63;
  if (std::abs(value) < beyondInt64 && value == std::trunc(value)) return static_cast<std::int64_t>(value);
  return value;
}

}  // namespace gangline
