#include "web/certificates.hpp"

#include <array>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include "gangline/error.hpp"

namespace gangline::web {
namespace {

std::string readPem(const std::filesystem::path& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) {
    throw Error({.message = "cannot be read, or is empty; name a PEM file", .file = path.string()});
  }
  return text.str();
}

}  // namespace

Certificates::Certificates(TlsFiles files, std::function<void(const std::string&, bool)> tell)
    : files_(std::move(files)), tell_(std::move(tell)), texts_(read()), context_(contextOf(texts_)) {}

Certificates::Texts Certificates::read() const {
  return {readPem(files_.certificate), readPem(files_.key),
          files_.clientAuthority.empty() ? "" : readPem(files_.clientAuthority)};
}

Certificates::Context Certificates::contextOf(const Texts& texts) const {
  namespace ssl = boost::asio::ssl;
  auto context = std::make_shared<ssl::context>(ssl::context::tls_server);
  SSL_CTX* native = context->native_handle();
  SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION);
  // A resumed session would outlast a change of the clients' authority.
  SSL_CTX_set_options(native, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(native, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(native, 0);
  // Otherwise OpenSSL would prompt for an encrypted key's password.
  SSL_CTX_set_default_passwd_cb(native, [](char*, int, int, void*) { return 0; });

  boost::system::error_code failure;
  const auto check = [&](const std::filesystem::path& file, const char* wanted) {
    if (!failure) return;
    throw Error({.message = fmt::format("is not {} ({})", wanted, failure.message()), .file = file.string()});
  };
  failure = context->use_certificate_chain(boost::asio::buffer(texts.certificate), failure);
  check(files_.certificate, "a certificate in PEM");
  failure = context->use_private_key(boost::asio::buffer(texts.key), ssl::context::pem, failure);
  if (!failure && SSL_CTX_check_private_key(native) != 1) failure = boost::asio::error::invalid_argument;
  check(files_.key, "the certificate's key, in PEM and with no password");
  if (texts.clientAuthority.empty()) return context;

  failure = context->add_certificate_authority(boost::asio::buffer(texts.clientAuthority), failure);
  check(files_.clientAuthority, "a certificate in PEM");
  // A client with no certificate can still connect, as the kubelet's probes must.
  context->set_verify_mode(ssl::verify_peer);
  return context;
}

Certificates::Context Certificates::current() {
  const std::scoped_lock lock(mutex_);
  if (timeUntil(nextLook_) > Duration()) return context_;
  nextLook_ = deadlineIn(std::chrono::seconds(1));
  try {
    if (Texts texts = read(); texts != texts_) {
      texts_ = std::move(texts);
      context_ = contextOf(texts_);
      tell_("certificates reloaded", false);
    }
  } catch (const Error& error) {
    tell_(fmt::format("the earlier certificates stay in use: {}", error.what()), true);
  }
  return context_;
}

bool Certificates::trusts(SSL* connection) const {
  if (files_.clientAuthority.empty()) return true;
  const X509* certificate = SSL_get0_peer_certificate(connection);
  if (certificate == nullptr || SSL_get_verify_result(connection) != X509_V_OK) return false;
  if (files_.clientName.empty()) return true;
  std::array<char, 256> name{};
  const int length = X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName,
                                               name.data(), static_cast<int>(name.size()));
  return length > 0 && std::string_view(name.data(), static_cast<std::size_t>(length)) == files_.clientName;
}

}  // namespace gangline::web
