#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include <boost/asio/ssl/context.hpp>

#include "web/server.hpp"

namespace gangline::web {

/// A server's TLS context, which is reloaded when the certificate files change. Thread-safe.
class Certificates {
 public:
  using Context = std::shared_ptr<boost::asio::ssl::context>;

  /// Throws Error.
  Certificates(TlsFiles files, std::function<void(const std::string&, bool isBad)> tell);

  /// Returns the context for the current files. If the certificate and the key do not match, as happens half
  /// way through a renewal, returns the last good context.
  Context current();

  [[nodiscard]] bool trusts(SSL* connection) const;

 private:
  struct Texts {
    std::string certificate;
    std::string key;
    std::string clientAuthority;

    friend bool operator==(const Texts&, const Texts&) = default;
  };

  [[nodiscard]] Texts read() const;
  [[nodiscard]] Context contextOf(const Texts& texts) const;

  TlsFiles files_;
  std::function<void(const std::string&, bool)> tell_;
  std::mutex mutex_;
  Texts texts_;
  Context context_;
  Deadline nextLook_;
};

}  // namespace gangline::web
