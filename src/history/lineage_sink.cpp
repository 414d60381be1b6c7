#include "history/lineage_sink.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "base/handle.hpp"
#include "history/home.hpp"

namespace headrace::history {
namespace {

constexpr long kTimeoutSeconds = 5;

std::string standard_endpoint() {
  std::string url = variable("OPENLINEAGE_URL");
  const std::string disabled = variable("OPENLINEAGE_DISABLED");
  if (url.empty() || disabled == "true" || disabled == "True" || disabled == "TRUE") return {};
  if (!url.contains("://")) throw Error("OPENLINEAGE_URL must begin with http:// or https://");
  if (url.ends_with('/')) url.pop_back();
  const std::string path = variable("OPENLINEAGE_ENDPOINT");
  return concat(url, path.starts_with('/') ? "" : "/", path.empty() ? "api/v1/lineage" : path);
}

size_t discard(char* /*bytes*/, size_t size, size_t count, void* /*context*/) { return size * count; }

}  // namespace

std::optional<LineageSink> LineageSink::choose(const std::string& given) {
  LineageSink sink(given.empty() ? variable("HEADRACE_LINEAGE") : given);
  if (sink.place_.empty()) sink.place_ = standard_endpoint();
  if (sink.place_.empty()) return std::nullopt;
  if (sink.is_url()) return sink;
  if (sink.place_.contains("://")) throw Error("lineage events go to a file, or to an http:// or https:// URL");
  sink.append({});
  return sink;
}

void LineageSink::send(const job::Value& event) const {
  is_url() ? post(to_json(event)) : append(to_json(event) + '\n');
}

void LineageSink::append(const std::string& text) const {
  const Handle<std::FILE, std::fclose> file(std::fopen(place_.c_str(), "ae"));
  // Without a buffer the line is one write, so the lines of players that share the file stay whole.
  if (!file || std::setvbuf(file.get(), nullptr, _IONBF, 0) != 0 ||
      std::fwrite(text.data(), 1, text.size(), file.get()) != text.size()) {
    throw system_error("cannot write lineage events to " + place_);
  }
}

void LineageSink::post(const std::string& body) const {
  const Handle<CURL, curl_easy_cleanup> curl(curl_easy_init());
  const Handle<curl_slist, curl_slist_free_all> headers(curl_slist_append(nullptr, "Content-Type: application/json"));
  if (!curl || !headers) throw Error("cannot send a lineage event: libcurl did not start");

  const std::string key = variable("OPENLINEAGE_API_KEY");
  if (std::ranges::any_of(key, [](unsigned char c) { return c < ' '; })) {
    throw Error("cannot send a lineage event: OPENLINEAGE_API_KEY holds a control character");
  }
  if (!key.empty()) {
    curl_easy_setopt(curl.get(), CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl.get(), CURLOPT_XOAUTH2_BEARER, key.c_str());
  }
  curl_easy_setopt(curl.get(), CURLOPT_URL, place_.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl.get(), CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, discard);
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, kTimeoutSeconds);
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  if (const CURLcode code = curl_easy_perform(curl.get()); code != CURLE_OK) {
    throw Error(concat("cannot send a lineage event: ", curl_easy_strerror(code)));
  }
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 != 2) throw Error(concat("the lineage endpoint answered an event with status ", status));
}

}  // namespace headrace::history
