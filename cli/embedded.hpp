#pragma once

#include <map>
#include <string_view>

namespace gangline::cli {

/// Files that the build has put into the command, by their names. meson.build says which sets there are.
const std::map<std::string_view, std::string_view>& embeddedFiles(std::string_view set);

}  // namespace gangline::cli
