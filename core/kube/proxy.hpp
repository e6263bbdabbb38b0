#pragma once

// Proxies as Go, and so kubectl, reads them. libcurl's own rules differ.

#include <optional>
#include <string>
#include <string_view>

#include "kube/url.hpp"

namespace gangline {

/// `noProxy` is the value of NO_PROXY. Loopback never takes a proxy.
bool bypassesProxy(const Url& server, std::string_view noProxy);

/// The URL that means to libcurl what `proxy` means to Go; "" for none. Empty if it is not a proxy's URL.
std::optional<std::string> proxyForCurl(std::string proxy);

}  // namespace gangline
