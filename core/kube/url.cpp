#include "kube/url.hpp"

#include <algorithm>
#include <memory>
#include <new>

#include "kube/libcurl.hpp"

namespace gangline {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

}  // namespace

std::optional<Url> Url::parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle(curl().url(), curl().urlCleanup);
  if (!fitsInHeader(text) ||
      curl().urlSet(handle.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK) {
    return std::nullopt;
  }
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl().urlGet(handle.get(), which, &value, 0);
    const CurlText owned(value, curl().free);
    return std::string(owned ? owned.get() : "");
  };
  Url url{part(CURLUPART_SCHEME), part(CURLUPART_HOST), part(CURLUPART_PORT), part(CURLUPART_PATH)};
  url.path.erase(url.path.find_last_not_of('/') + 1);
  return url;
}

std::string escapeForUrl(std::string_view text) {
  if (text.empty()) return "";
  const CurlText escaped(curl().easyEscape(nullptr, text.data(), static_cast<int>(text.size())), curl().free);
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

bool fitsInHeader(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

}  // namespace gangline
