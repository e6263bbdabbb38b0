#include "manifest/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fmt/core.h>

#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/yaml_reader.hpp"

namespace gangline {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throwErrno() { throw std::system_error(errno, std::generic_category()); }

std::string readAll(std::FILE* stream, const std::string& name, std::uintmax_t expectedBytes) {
  const auto checkSize = [&](std::uintmax_t bytes) {
    if (bytes <= limits::inputBytes) return;
    throw Error({fmt::format("larger than {} MiB; split it", limits::inputBytes / limits::mebibyte), name});
  };
  checkSize(expectedBytes);
  std::string text;
  text.reserve(expectedBytes);
  std::array<char, 1U << 16U> buffer{};
  while (std::feof(stream) == 0) {
    const auto bytes = std::fread(buffer.data(), 1, buffer.size(), stream);
    if (std::ferror(stream) != 0) throwErrno();
    checkSize(text.size() + bytes);
    text.append(buffer.data(), bytes);
  }
  return text;
}

std::vector<fs::path> manifestsIn(const fs::path& folder, bool recursive) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (!recursive) entry.disable_recursion_pending();
    const auto extension = entry->path().extension();
    if (!entry->is_directory() && (extension == ".yaml" || extension == ".yml" || extension == ".json")) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) {
    throw Error({"holds no .yaml, .yml or .json file; -R looks in its subfolders too", folder});
  }
  std::ranges::sort(files);
  return files;
}

Parsed parseOnlyDocument(Source source, Document::Parser parser) {
  Parsed file{nullptr, Origin::named(source.name)};
  for (auto& document : splitDocuments(std::move(source))) {
    Json value = document.parse(parser);
    if (value.is_null()) continue;
    const Origin origin{std::move(document)};
    if (!file.value.is_null()) {
      throw origin.error("a second document starts here; keep only one in this file");
    }
    file = {std::move(value), origin};
  }
  return file;
}

}  // namespace

Source readSource(const fs::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throwErrno();
  return {.name = path,
          .text = readAll(file.get(), path, fs::is_regular_file(path) ? fs::file_size(path) : 0),
          .folder = path.has_parent_path() ? path.parent_path() : "."};
}

std::vector<Source> readSources(const std::vector<std::string>& paths, bool recursive) {
  std::vector<Source> sources;
  for (const auto& path : paths) {
    std::string reading = path;
    try {
      if (path == "-") {
        sources.push_back({"<stdin>", readAll(stdin, "<stdin>", 0)});
        continue;
      }
      for (const auto& file :
           fs::is_directory(path) ? manifestsIn(path, recursive) : std::vector<fs::path>{path}) {
        reading = file;
        sources.push_back(readSource(file));
      }
    } catch (const std::system_error& error) {
      throw Error({"cannot be read: " + error.code().message(), reading});
    }
  }
  return sources;
}

Parsed parseSingle(Source source) { return parseOnlyDocument(std::move(source), parseConfigYaml); }
Parsed parseSingleManifest(Source source) { return parseOnlyDocument(std::move(source), parseYaml); }

Parsed readParsedFile(const fs::path& path, const Origin& namedBy, Parsed (*parse)(Source)) {
  try {
    return parse(readSource(path));
  } catch (const std::system_error& error) {
    throw namedBy.error(fmt::format("cannot read {}: {}", path.string(), error.code().message()));
  }
}

Parsed readFileBeside(const Field& relativePath) {
  const Origin origin = relativePath.origin();
  const fs::path& folder = origin.document.source->folder;
  const fs::path path = (folder / relativePath.requiredText()).lexically_normal();
  std::error_code failure;
  const auto resolve = [&](const fs::path& given) {
    return fs::weakly_canonical(fs::absolute(given), failure);
  };
  const fs::path inside = resolve(path).lexically_relative(resolve(folder));
  if (inside.empty() || *inside.begin() == "..") {
    relativePath.fail(
        fmt::format("{} is outside the manifest's folder; move it there", inQuotes(relativePath.text())));
  }
  return readParsedFile(path, origin);
}

}  // namespace gangline
