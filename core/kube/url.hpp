#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gangline {

/// A URL without its user, password and query.
struct Url {
  std::string scheme;
  std::string host;  ///< In brackets if it is an IPv6 address.
  std::string port;  ///< Empty for the scheme's own.
  std::string path;  ///< With no final `/`.

  static std::optional<Url> parse(const std::string& text);

  [[nodiscard]] std::string authority() const { return port.empty() ? host : host + ":" + port; }
  [[nodiscard]] std::string text() const { return scheme + "://" + authority() + path; }
};

/// For one segment of a path, or one value of a query.
std::string escapeForUrl(std::string_view text);

/// False if `text` could end its header and start another.
bool fitsInHeader(std::string_view text);

}  // namespace gangline
