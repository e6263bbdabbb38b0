#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include "gangline/json.hpp"
#include "support/dice.hpp"

namespace gangline::test {

Json yaml(const std::string& text);

/// Every non-empty document of a stream.
std::vector<Json> documentsOf(const std::string& text);

/// The same with the items of Lists in their place.
std::vector<Json> objectsOf(const std::string& text);

/// `text` with the last `from`, which it must have, replaced.
std::string replaced(std::string text, const std::string& from, const std::string& to);

/// The value at a JSON Pointer as plain text, or `(absent)`.
std::string at(const Json& root, std::string_view pointer);

/// Canonical text, so that a failed comparison prints both sides.
std::string canonical(const Json& value);

/// What the gangline::Error thrown by `action` says, or `(no error)`.
std::string errorOf(const std::function<void()>& action);

/// Whether `holds` comes to be true within a minute.
bool eventually(const std::function<bool()>& holds);

/// `CHECK(text == Has{"part"})`.
struct Has {
  std::string part;

  friend bool operator==(const std::string& text, const Has& has) {
    return text.find(has.part) != std::string::npos;
  }
  friend std::ostream& operator<<(std::ostream& out, const Has& has) {
    return out << "<text with: " << has.part << ">";
  }
};

}  // namespace gangline::test
