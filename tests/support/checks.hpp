#pragma once

#include <cstddef>
#include <functional>
#include <ostream>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include "gangline/json.hpp"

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

/// The same draws for one seed with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  bool oneIn(std::size_t times) { return below(times) == 0; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace gangline::test
