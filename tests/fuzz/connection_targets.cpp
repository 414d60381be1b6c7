#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "cluster/jaas.hpp"
#include "cluster/key_store.hpp"
#include "cql/wire.hpp"
#include "job/secrets.hpp"
#include "steps/cassandra/url.hpp"
#include "target.hpp"

namespace headrace::fuzz {
namespace {

using namespace std::string_literals;

void urls(std::string_view input) {
  const job::Value parts = steps::parse_url(input);
  const std::string shown = job::Secrets({"password"}).hide(std::string(input));
  require(shown.size() < input.size() || parts["password"].text.empty() || input.contains('='),
          "what is read as a password is hidden as one");
  const cluster::Address address = cluster::parse_address(parts["hosts"].text);
  require(cluster::parse_address(address.text()) == address, "an address reads back from its text");
}

void key_stores(std::string_view input) {
  cluster::parse_key_store(input, {}, cluster::StoreUse::kTrust);
  cluster::parse_key_store(input, {.key = "secret"}, cluster::StoreUse::kIdentity);
}

void jaas_files(std::string_view input) { cluster::parse_jaas(input, {}); }

template <typename Write>
std::string written(Write write) {
  const Handle<BIO, BIO_free> out(BIO_new(BIO_s_mem()));
  write(out.get());
  char* bytes = nullptr;
  const long size = BIO_get_mem_data(out.get(), &bytes);
  return {bytes, static_cast<size_t>(size)};
}

/// A new key and its certificate as PEM, as PKCS#12 and, without the key, as JKS.
std::vector<std::string> sample_stores() {
  const cluster::PrivateKey key(EVP_EC_gen("P-256"));
  const cluster::Certificate certificate(X509_new());
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), 0);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 1);
  X509_set_pubkey(certificate.get(), key.get());
  X509_sign(certificate.get(), key.get(), EVP_sha256());
  const Handle<PKCS12, PKCS12_free> container(
      PKCS12_create("", "a", key.get(), certificate.get(), nullptr, -1, -1, 1, -1, 0));

  std::string jks = "\xFE\xED\xFE\xED\0\0\0\2\0\0\0\1\0\0\0\2\0\1a\0\0\0\0\0\0\0\0\0\5X.509"s;
  cql::append_bytes(jks, written([&](BIO* out) { i2d_X509_bio(out, certificate.get()); }));
  return {jks + std::string(20, '\0'), written([&](BIO* out) { i2d_PKCS12_bio(out, container.get()); }),
          written([&](BIO* out) {
            PEM_write_bio_X509(out, certificate.get());
            PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace

std::vector<Target> connection_targets() {
  return {
      {"urls", urls, {"cassandra://ann:p%40s@s@[::1]:9042/shop/orders?user=a@b&tls=true", "cassandra://a:b@db:1/shop"}},
      {"key_stores", key_stores, sample_stores()},
      {"jaas_files",
       jaas_files,
       {"/* a */ A { Krb5LoginModule required useKeyTab=true // b\n keyTab=\"${/}a\\\"\" principal=p; };"}}};
}

}  // namespace headrace::fuzz
