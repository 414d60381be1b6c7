#pragma once

#include <openssl/ssl.h>

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/handle.hpp"
#include "cluster/config.hpp"
#include "cluster/key_store.hpp"

namespace headrace::cluster {

/// Whom connections trust, and who they say they are. The chain is always verified.
class TlsContext {
 public:
  /// Reads the files. Throws Error.
  explicit TlsContext(const TlsConfig& config);
  /// With no certificates in `trusted`, the system's authorities serve. `identity` may be empty too.
  TlsContext(const KeyStore& trusted, const KeyStore& identity, bool verify_host_name);

  /// The state of a new connection, which the caller owns.
  [[nodiscard]] SSL* start(const std::string& server_name) const;
  /// After the handshake: what is wrong, if the certificate bears none of the names.
  [[nodiscard]] std::optional<Diagnostic> check_name(const SSL* connection,
                                                     const std::vector<std::string>& names) const;
  /// What an OpenSSL error on this connection means.
  static Diagnostic explain(const SSL* connection, unsigned long error);

 private:
  Handle<SSL_CTX, SSL_CTX_free> context_;
  bool verify_host_name_;
};

}  // namespace headrace::cluster
