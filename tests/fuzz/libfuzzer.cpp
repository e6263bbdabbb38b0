// libFuzzer's way into the target that FUZZ_TARGET names. scripts/fuzz runs it.

#include <cstdint>
#include <filesystem>
#include <fstream>

#include "fuzz/targets.hpp"
#include "system/variables.hpp"

namespace {

const gangline::fuzz::Target& chosen() {
  static const auto& target = gangline::fuzz::targets().at(gangline::environmentVariable("FUZZ_TARGET"));
  return target;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const std::filesystem::path corpus = gangline::environmentVariable("FUZZ_CORPUS");
  int count = 0;
  for (const auto& seed : chosen().seeds()) {
    chosen().run(seed);  // That loads the plugins, in time for their coverage to count.
    if (!corpus.empty()) std::ofstream(corpus / ("seed-" + std::to_string(++count))) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen().run({data, data + size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
