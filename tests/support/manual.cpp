#include "support/manual.hpp"

#include <stdexcept>

namespace gangline::test {

Words blocksOf(const std::string& page, const std::string& language) {
  const std::string text = readFile(sourcePath(page));
  const std::string fence = "```" + language + "\n";
  Words blocks;
  for (auto start = text.find(fence); start != std::string::npos; start = text.find(fence, start)) {
    start += fence.size();
    blocks.push_back(text.substr(start, text.find("```", start) - start));
  }
  if (blocks.empty()) throw std::runtime_error(page + " has no " + language);
  return blocks;
}

}  // namespace gangline::test
