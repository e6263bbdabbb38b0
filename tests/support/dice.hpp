#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace gangline::test {

/// The same draws for one seed with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  /// Both included.
  int between(int least, int most) {
    return least + static_cast<int>(below(static_cast<std::size_t>(most - least) + 1));
  }
  bool oneIn(std::size_t times) { return below(times) == 0; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace gangline::test
