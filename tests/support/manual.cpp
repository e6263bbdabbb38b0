#include "support/manual.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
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

namespace {

std::set<std::string> anchorsIn(const std::string& page) {
  std::set<std::string> anchors;
  for (std::string line : split(lowerCase(page), '\n')) {
    if (!line.starts_with('#')) continue;
    std::erase_if(line, [](char letter) { return std::string_view("#.,'`?:").find(letter) != npos; });
    line = trim(line);
    std::ranges::replace(line, ' ', '-');
    anchors.insert(line);
  }
  return anchors;
}

}  // namespace

std::string deadLinksIn(const std::string& folder) {
  namespace fs = std::filesystem;
  std::vector<fs::path> pages(fs::directory_iterator(fs::path(folder) / "docs"), {});
  pages.push_back(fs::path(folder) / "README.md");
  std::string dead;
  for (const fs::path& page : pages) {
    const std::string text = readFile(page);
    for (auto at = text.find("]("); at != npos; at = text.find("](", at + 1)) {
      const Words link = split(text.substr(at + 2, text.find(')', at) - at - 2), '#');
      if (link.front().starts_with("http") || link.front() == Has{" "}) continue;
      const fs::path target = link.front().empty() ? page : page.parent_path() / link.front();
      if (fs::exists(target) && (link.size() == 1 || anchorsIn(readFile(target)).contains(link.back())))
        continue;
      dead.append(page).append(": ").append(join(link, "#")).append("\n");
    }
  }
  return dead;
}

}  // namespace gangline::test
