#include <algorithm>
#include <filesystem>

#include "fuzz/targets.hpp"
#include "support/gangline.hpp"

namespace gangline::test {

TEST_CASE("each fuzz target takes some of its seeds, and survives them cut short") {
  for (const auto& entry : fuzz::targets()) {
    CAPTURE(entry.first);
    const fuzz::Target& target = entry.second;
    const Words seeds = target.seeds();
    CHECK(std::ranges::count_if(seeds, target.run) * 5 >= std::ssize(seeds));
    for (const auto& seed : seeds) CHECK_NOTHROW(target.run(seed.substr(0, seed.size() * 2 / 3)));
  }
}

TEST_CASE("what the fuzzers have found stays fixed") {
  for (const auto& file : std::filesystem::directory_iterator(sourcePath("tests/fuzz/findings"))) {
    const std::string name = file.path().filename();
    CHECK_NOTHROW_MESSAGE(fuzz::targets().at(name.substr(0, name.find('-'))).run(readFile(file)), name);
  }
}

}  // namespace gangline::test
