#include "loader/shared_library.hpp"

#include <cstddef>
#include <cstring>
#include <fstream>
#include <link.h>

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/shared_library.hpp>
#include <fmt/core.h>

#include "gangline/error.hpp"

namespace gangline {
namespace {

namespace fs = std::filesystem;

constexpr const char* entrySymbol = "gangline_plugin_entry";

template <typename Header>
bool readAt(std::ifstream& file, std::uintmax_t offset, Header& header) {
  return file.seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(&header), sizeof header)
      .good();
}

/// The system's loader maps a half-copied library without complaint, and then dies of SIGBUS.
bool isCutShort(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  ElfW(Ehdr) header{};
  const bool isOurElf = readAt(file, 0, header) && std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                        header.e_phentsize == sizeof(ElfW(Phdr));
  if (!isOurElf) return false;  // The loader explains those itself.
  const std::uintmax_t size = fs::file_size(path);
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    ElfW(Phdr) segment{};
    if (!readAt(file, header.e_phoff + i * sizeof segment, segment) ||
        segment.p_offset + segment.p_filesz > size) {
      return true;
    }
  }
  return false;
}

[[noreturn]] void refuse(const fs::path& file, const std::string& reason) {
  throw Error({.message = reason, .file = file}, Error::Cause::plugin);
}

}  // namespace

std::shared_ptr<const gangline_plugin> openPlugin(const fs::path& file) {
  if (isCutShort(file)) refuse(file, "the file is cut short; copy it again");
  const auto library = std::make_shared<boost::dll::shared_library>();
  const gangline_plugin* plugin = nullptr;
  try {
    library->load(fs::absolute(file), boost::dll::load_mode::rtld_now | boost::dll::load_mode::rtld_local);
    if (library->has(entrySymbol)) plugin = library->get<const gangline_plugin*()>(entrySymbol)();
  } catch (const std::exception& error) {
    refuse(file, fmt::format("cannot be loaded as a plugin: {}", error.what()));
  } catch (...) {
    refuse(file, "cannot be loaded as a plugin: it threw an exception");
  }

  constexpr std::size_t firstLayout = offsetof(gangline_plugin, call) + sizeof(gangline_plugin::call);
  if (plugin != nullptr && plugin->size >= offsetof(gangline_plugin, call) &&
      plugin->abi_version > GANGLINE_ABI_VERSION) {
    refuse(file, fmt::format("needs plugin ABI {}, and this gangline has {}; upgrade gangline",
                             plugin->abi_version, GANGLINE_ABI_VERSION));
  }
  if (plugin == nullptr || plugin->size < firstLayout || plugin->call == nullptr) {
    refuse(file, fmt::format("not a gangline plugin: it has no usable {}; export one with GANGLINE_PLUGIN",
                             entrySymbol));
  }
  return {library, plugin};
}

}  // namespace gangline
