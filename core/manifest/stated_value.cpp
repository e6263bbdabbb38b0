#include "manifest/stated_value.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {

void StatedValue::add(const Field& field) {
  const std::string text = field.text();
  if (text.empty() || text == value) return;
  if (*this) {
    field.fail(fmt::format("says {}, but elsewhere the same gang says {}; make them agree", inQuotes(text),
                           inQuotes(value)));
  }
  *this = {text, field.origin()};
}

const FieldPath* firstStated(const Json& holder, const std::vector<FieldPath>& fields) {
  const auto found =
      std::ranges::find_if(fields, [&](const FieldPath& field) { return !textAt(holder, field).empty(); });
  return found == fields.end() ? nullptr : &*found;
}

}  // namespace gangline
