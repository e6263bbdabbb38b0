#include "render/sheet.hpp"

#include <algorithm>
#include <iterator>

#include "manifest/json_reader.hpp"
#include "manifest/tree.hpp"
#include "manifest/yaml_reader.hpp"

namespace gangline {

Packed::Packed(const Json& object) : text_(object.dump()) { text_.shrink_to_fit(); }

Packed Packed::ofYaml(std::string text) {
  Packed packed;
  packed.text_ = std::move(text);
  packed.text_.shrink_to_fit();
  packed.isYaml_ = true;
  return packed;
}

Json Packed::unpack() const {
  if (!isYaml_) return readTrustedJson(text_);
  Json value = parseYaml(text_).valueOf();
  return value.is_array() ? std::move(value.front()) : std::move(value);
}

bool Packed::isEquivalentTo(const Packed& other) const {
  return text_ == other.text_ || equivalent(unpack(), other.unpack());
}

std::set<std::string_view> supersededGroups(const std::vector<Sheet>& sheets) {
  std::set<std::string_view> planned;
  std::set<std::string_view> abandoned;
  std::set<std::string_view> stillNeeded;
  for (const auto& sheet : sheets) {
    for (const auto& item : sheet.items) {
      planned.insert(item.group);
      (item.isWorkload ? abandoned : stillNeeded).insert(item.formerGroup);
    }
  }
  std::ranges::set_difference(abandoned, stillNeeded, std::inserter(planned, planned.end()));
  planned.erase("");
  return planned;
}

}  // namespace gangline
