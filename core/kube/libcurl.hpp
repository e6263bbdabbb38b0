#pragma once

#include <curl/curl.h>

namespace gangline {

/// libcurl's functions. It and the thirty libraries that it needs take longer to load than a render takes, so
/// it is loaded when it is first used.
class Libcurl {
 public:
  /// Throws Error if the library is not installed.
  static const Libcurl& get();

 private:
  Libcurl();
  [[nodiscard]] void* find(const char* name) const;

  void* library_;

  /// Converts to any function pointer.
  struct Symbol {
    void* address;
    template <typename Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

 public:
  decltype(&curl_easy_cleanup) easyCleanup = Symbol{find("curl_easy_cleanup")};
  decltype(&curl_easy_escape) easyEscape = Symbol{find("curl_easy_escape")};
  decltype(&curl_easy_getinfo) easyGetinfo = Symbol{find("curl_easy_getinfo")};
  decltype(&curl_easy_header) easyHeader = Symbol{find("curl_easy_header")};
  decltype(&curl_easy_init) easyInit = Symbol{find("curl_easy_init")};
  decltype(&curl_easy_perform) easyPerform = Symbol{find("curl_easy_perform")};
  decltype(&curl_easy_reset) easyReset = Symbol{find("curl_easy_reset")};
  decltype(&curl_easy_setopt) easySetopt = Symbol{find("curl_easy_setopt")};
  decltype(&curl_easy_strerror) easyStrerror = Symbol{find("curl_easy_strerror")};
  decltype(&curl_free) free = Symbol{find("curl_free")};
  decltype(&curl_getdate) getdate = Symbol{find("curl_getdate")};
  decltype(&curl_global_init) globalInit = Symbol{find("curl_global_init")};
  decltype(&curl_slist_append) slistAppend = Symbol{find("curl_slist_append")};
  decltype(&curl_slist_free_all) slistFreeAll = Symbol{find("curl_slist_free_all")};
  decltype(&curl_url) url = Symbol{find("curl_url")};
  decltype(&curl_url_cleanup) urlCleanup = Symbol{find("curl_url_cleanup")};
  decltype(&curl_url_get) urlGet = Symbol{find("curl_url_get")};
  decltype(&curl_url_set) urlSet = Symbol{find("curl_url_set")};
};

inline const Libcurl& curl() { return Libcurl::get(); }

}  // namespace gangline
