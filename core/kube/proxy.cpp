#include "kube/proxy.hpp"

#include <algorithm>
#include <arpa/inet.h>
#include <array>
#include <charconv>

#include "manifest/text.hpp"

namespace gangline {
namespace {

/// 4 or 16 bytes; none if it is not an IP address.
std::string addressOf(std::string host) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  std::array<char, 16> bytes{};
  if (inet_pton(AF_INET, host.c_str(), bytes.data()) == 1) return {bytes.data(), 4};
  return {bytes.data(), inet_pton(AF_INET6, host.c_str(), bytes.data()) == 1 ? bytes.size() : 0};
}

bool isInNetwork(const std::string& address, const std::string& cidr) {
  const auto slash = cidr.find('/');
  const std::string network = addressOf(cidr.substr(0, slash));
  std::size_t bits = 0;
  const auto [end, failure] = std::from_chars(cidr.data() + slash + 1, cidr.data() + cidr.size(), bits);
  if (failure != std::errc() || address.empty() || network.size() != address.size() ||
      bits > address.size() * 8) {
    return false;
  }
  for (std::size_t bit = 0; bit < bits; ++bit) {
    if (((address[bit / 8] ^ network[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

std::string portOf(const Url& url) {
  if (!url.port.empty()) return url.port;
  return url.scheme == "https" ? "443" : "80";
}

bool entryCovers(std::string entry, const Url& server) {
  const std::string host = lowerCase(server.host);
  const std::string address = addressOf(host);
  if (entry == "*") return true;
  if (entry.find('/') != npos) return isInNetwork(address, entry);
  if (const auto colon = entry.rfind(':'); colon != npos && addressOf(entry).empty()) {
    if (entry.substr(colon + 1) != portOf(server)) return false;
    entry.erase(colon);
  }
  if (!address.empty() || entry.empty()) return !address.empty() && address == addressOf(entry);
  if (entry.starts_with("*.")) entry.erase(0, 1);
  return entry.starts_with('.') ? host.ends_with(entry) : host == entry || host.ends_with("." + entry);
}

}  // namespace

bool bypassesProxy(const Url& server, std::string_view noProxy) {
  return server.host == "localhost" ||
         std::ranges::any_of(split("127.0.0.0/8,::1," + std::string(noProxy), ','),
                             [&](const std::string& entry) {
                               return entryCovers(lowerCase(std::string(trim(entry))), server);
                             });
}

std::optional<std::string> proxyForCurl(std::string proxy) {
  if (proxy.empty()) return proxy;
  if (proxy.find("://") == npos) proxy.insert(0, "http://");
  auto url = Url::parse(proxy);
  if (!url) return std::nullopt;
  if (url->scheme == "socks5") {
    url->scheme = "socks5h";  // The cluster's name may resolve only at the far end.
  }
  if (url->scheme == "http" || url->scheme == "https") {
    url->port = portOf(*url);
  } else if (url->scheme != "socks5h") {
    return std::nullopt;
  }
  const auto start = proxy.find("://") + 3;
  const auto at = proxy.rfind('@', proxy.find('/', start));
  return url->scheme + "://" + (at == npos ? "" : proxy.substr(start, at + 1 - start)) + url->authority();
}

}  // namespace gangline
