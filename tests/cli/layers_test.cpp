#include <algorithm>
#include <filesystem>

#include "manifest/text.hpp"
#include "support/gangline.hpp"

namespace gangline::test {
namespace {

/// Each file under `folder`, with each header of this project's that it includes.
std::vector<std::pair<std::string, std::string>> includesIn(const std::string& folder) {
  std::vector<std::pair<std::string, std::string>> includes;
  for (const auto& file : std::filesystem::recursive_directory_iterator(sourcePath(folder))) {
    for (const auto& line : split(file.is_regular_file() ? readFile(file) : "", '\n')) {
      if (line.starts_with("#include \"")) includes.emplace_back(file.path(), split(line, '"').at(1));
    }
  }
  return includes;
}

}  // namespace

TEST_CASE("includes point one way, in the order of the architecture's table") {
  Words above;
  for (const auto& row : split(readFile(sourcePath("docs/architecture.md")), '\n')) {
    if (!row.starts_with("| `core/")) continue;
    const std::string folder = split(row, '`').at(1);
    above.push_back(split(folder, '/').back());
    for (const auto& include : includesIn(folder)) {
      CHECK_MESSAGE(std::ranges::count(above, split(include.second, '/').front()) == 1, include.first,
                    " includes ", include.second);
    }
  }
  const auto isFolder = [](const auto& entry) { return entry.is_directory(); };
  CHECK(std::ssize(above) ==
        std::ranges::count_if(std::filesystem::directory_iterator(sourcePath("core")), isFolder));
}

}  // namespace gangline::test
