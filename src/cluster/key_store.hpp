#pragma once

#include <openssl/evp.h>
#include <openssl/x509.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/handle.hpp"

namespace headrace::cluster {

using Certificate = Handle<X509, X509_free>;
using PrivateKey = Handle<EVP_PKEY, EVP_PKEY_free>;

inline constexpr size_t kMaxKeyStoreSize = 16 << 20;

struct KeyStore {
  PrivateKey key;                         ///< The first, if there are any.
  std::vector<Certificate> certificates;  ///< The key's own chain comes first.
};

struct StorePasswords {
  std::string store;
  std::string key;  ///< Empty if it is the store's.
};

enum class StoreUse : uint8_t {
  kTrust,     ///< Keys are left alone, and need no password.
  kIdentity,  ///< Only the key's own chain is wanted.
};

/// Reads PEM, a DER certificate, PKCS#12 or JKS. Throws Error, whose text names no file.
KeyStore parse_key_store(std::string_view bytes, const StorePasswords& passwords, StoreUse use);

}  // namespace headrace::cluster
