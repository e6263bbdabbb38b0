#include "kube/url.hpp"

#include <algorithm>
#include <memory>
#include <new>

#include <curl/curl.h>

namespace gangline {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

}  // namespace

std::optional<Url> Url::parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle(curl_url(), curl_url_cleanup);
  if (!fitsInHeader(text) ||
      curl_url_set(handle.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK) {
    return std::nullopt;
  }
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(handle.get(), which, &value, 0);
    const CurlText owned(value, curl_free);
    return std::string(owned ? owned.get() : "");
  };
  Url url{part(CURLUPART_SCHEME), part(CURLUPART_HOST), part(CURLUPART_PORT), part(CURLUPART_PATH)};
  url.path.erase(url.path.find_last_not_of('/') + 1);
  return url;
}

std::string escapeForUrl(std::string_view text) {
  if (text.empty()) return "";
  const CurlText escaped(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

bool fitsInHeader(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

}  // namespace gangline
