#include "cluster/secure_bundle.hpp"

#include <curl/curl.h>
#include <simdjson.h>
#include <zip.h>

#include "base/handle.hpp"
#include "cluster/small_file.hpp"
#include "cluster/tls.hpp"

namespace headrace::cluster {
namespace {

constexpr size_t kMaxDocumentSize = 1 << 20;

struct BundleFiles {
  std::string config;
  std::string authority;
  std::string certificate;
  std::string key;
};

std::string read_entry(zip_t* archive, const char* name) {
  const Handle<zip_file_t, zip_fclose> entry(zip_fopen(archive, name, 0));
  if (!entry) throw Error(concat("it has no ", name));
  std::string content(kMaxDocumentSize + 1, '\0');
  const zip_int64_t size = zip_fread(entry.get(), content.data(), content.size());
  if (size < 0) throw Error(concat("its ", name, " is damaged"));
  if (std::cmp_greater(size, kMaxDocumentSize)) throw Error(concat("its ", name, " is larger than 1 MiB"));
  content.resize(size);
  return content;
}

BundleFiles unzip(const std::string& bytes) {
  zip_source_t* const source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  const Handle<zip_t, zip_discard> archive(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (!archive) {
    zip_source_free(source);
    throw Error("it is not a zip file");
  }
  return {read_entry(archive.get(), "config.json"), read_entry(archive.get(), "ca.crt"),
          read_entry(archive.get(), "cert"), read_entry(archive.get(), "key")};
}

size_t collect(char* bytes, size_t /*one*/, size_t size, void* body) {
  auto& text = *static_cast<std::string*>(body);
  text.append(bytes, size);
  return text.size() > kMaxDocumentSize ? 0 : size;
}

std::string fetch_metadata(const Address& service, BundleFiles& files, Duration timeout) {
  const std::string url = concat("https://", service.text(), "/metadata");
  const Handle<CURL, curl_easy_cleanup> request(curl_easy_init());
  const auto set_blob = [&](CURLoption option, std::string& content) {
    curl_blob blob{content.data(), content.size(), CURL_BLOB_COPY};
    curl_easy_setopt(request.get(), option, &blob);
  };
  std::string body;
  char reason[CURL_ERROR_SIZE] = {};
  curl_easy_setopt(request.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(request.get(), CURLOPT_PROXY, "");  // The nodes are reached directly, so this is too.
  curl_easy_setopt(request.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(request.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(request.get(), CURLOPT_TIMEOUT_MS, static_cast<long>(timeout.count()));
  curl_easy_setopt(request.get(), CURLOPT_ERRORBUFFER, reason);
  curl_easy_setopt(request.get(), CURLOPT_WRITEFUNCTION, collect);
  curl_easy_setopt(request.get(), CURLOPT_WRITEDATA, &body);
  curl_easy_setopt(request.get(), CURLOPT_CAPATH, nullptr);
  set_blob(CURLOPT_CAINFO_BLOB, files.authority);
  set_blob(CURLOPT_SSLCERT_BLOB, files.certificate);
  set_blob(CURLOPT_SSLKEY_BLOB, files.key);
  if (const CURLcode code = curl_easy_perform(request.get()); code != CURLE_OK) {
    throw Error(concat(url, " failed: ", *reason != '\0' ? reason : curl_easy_strerror(code)),
                "check that the database is active, and that the bundle is its latest");
  }
  return body;
}

SecureBundle open(BundleFiles files, Duration timeout) {
  SecureBundle bundle;
  const KeyStore trusted = parse_key_store(files.authority, {}, StoreUse::kTrust);
  if (trusted.certificates.empty()) throw Error("its ca.crt holds no certificate");
  bundle.tls = std::make_shared<TlsContext>(
      trusted, parse_key_store(concat(files.certificate, '\n', files.key), {}, StoreUse::kIdentity), true);

  simdjson::dom::parser parser;
  std::string_view reading = "its config.json";
  try {
    const simdjson::dom::element config = parser.parse(files.config);
    const Address service = parse_address(concat(std::string_view(config["host"]), ':', int64_t(config["port"])));

    reading = "the answer of its metadata service";
    const simdjson::dom::element contact = parser.parse(fetch_metadata(service, files, timeout))["contact_info"];
    bundle.proxy = {.address = parse_address(std::string_view(contact["sni_proxy_address"])),
                    .certificate_names = {service.host}};
    bundle.datacenter = std::string_view(contact["local_dc"]);
    for (const simdjson::dom::element id : simdjson::dom::array(contact["contact_points"])) {
      bundle.host_ids.emplace_back(std::string_view(id));
    }
  } catch (const simdjson::simdjson_error& error) {
    throw Error(concat(reading, " is not as expected: ", error.what()));
  }
  if (bundle.host_ids.empty()) throw Error("its metadata service names no node");
  return bundle;
}

}  // namespace

SecureBundle open_secure_bundle(const std::string& path, Duration timeout) {
  const std::string bytes = read_small_file(path, "the secure bundle");
  try {
    return open(unzip(bytes), timeout);
  } catch (const Error& error) {
    throw Error(concat("cannot use the secure bundle ", path, ": ", error.diagnostic().message),
                error.diagnostic().hint);
  }
}

}  // namespace headrace::cluster
