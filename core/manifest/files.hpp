#pragma once

#include <filesystem>

#include "gangline/json.hpp"
#include "manifest/field.hpp"
#include "manifest/origin.hpp"

namespace gangline {

/// Throws std::system_error, so that the caller can say what the file was for.
Source readSource(const std::filesystem::path& path);

/// Reads a source that holds one value, such as a config or a template.
Parsed parseSingle(Source source);

/// The same for a manifest, or another program's file.
Parsed parseSingleManifest(Source source);

/// `namedBy` is the setting or field that gave the path: it is blamed when the file cannot be read.
Parsed readParsedFile(const std::filesystem::path& path, const Origin& namedBy,
                      Parsed (*parse)(Source) = parseSingle);

/// Reads a file that a manifest names. A manifest is not trusted to reach outside its own folder.
Parsed readFileBeside(const Field& relativePath);

}  // namespace gangline
