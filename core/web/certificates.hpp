#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include <boost/asio/ssl/context.hpp>

#include "web/server.hpp"

namespace gangline::web {

/// A server's side of TLS, as its files now have it. For any thread.
class Certificates {
 public:
  using Context = std::shared_ptr<boost::asio::ssl::context>;

  /// Throws Error.
  Certificates(TlsFiles files, std::function<void(const std::string&, bool isBad)> tell);

  /// While the files do not make a pair, as half way through a renewal, the last good one.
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
