#include "designer/server.hpp"

#include <httplib.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <array>
#include <thread>

#include "base/exceptions.hpp"
#include "base/text.hpp"
#include "designer/json.hpp"
#include "designer/pages.hpp"
#include "launch/launch.hpp"

namespace headrace::designer {
namespace {

using httplib::Request;
using httplib::Response;

constexpr auto kAddress = "127.0.0.1";
constexpr size_t kMaxRequestBytes = 8 << 20;

std::string new_token() {
  std::array<unsigned char, 24> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw Error("cannot make a random token");
  return hex_digits({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void refuse(Response& response, int status, const Diagnostic& diagnostic) {
  response.status = status;
  response.set_content(to_json(job::Value::map({{"error", launch::to_value(diagnostic)}})), "application/json");
}

}  // namespace

class Server::Http {
 public:
  Http(Api& api, int port) : api_(api) {
    // CodeMirror writes its own style sheet, which is why styles may be inline. Scripts may not.
    server_.set_default_headers(
        {{"Content-Security-Policy",
          "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; font-src data:; "
          "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
         {"X-Content-Type-Options", "nosniff"},
         {"Referrer-Policy", "same-origin"},
         {"Cache-Control", "no-store"}});
    server_.set_payload_max_length(kMaxRequestBytes).set_tcp_nodelay(true).set_keep_alive_timeout(1);
    // The library's own choice is SO_REUSEPORT, with which another process could share the port.
    server_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    server_.set_pre_routing_handler([this](const Request& request, Response& response) {
      using enum httplib::Server::HandlerResponse;
      return admit(request, response) ? Unhandled : Handled;
    });
    for (const Page& page : pages()) {
      server_.Get(page.path, [&page](const Request&, Response& response) {
        response.set_content(page.content.data(), page.content.size(), page.media_type);
      });
    }
    server_.Post("/api/:call", [this](const Request& request, Response& response) { call(request, response); });

    port_ = port == 0 ? server_.bind_to_any_port(kAddress) : server_.bind_to_port(kAddress, port) ? port : -1;
    if (port_ < 0) throw Error(concat("cannot listen on ", kAddress, ':', port), "choose another --port, or give none");
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    server_.wait_until_ready();
  }

  ~Http() {
    closing_ = true;
    server_.stop();
  }

  [[nodiscard]] std::string url() const { return concat("http://", kAddress, ':', port_, "/?token=", token_); }

 private:
  [[nodiscard]] bool is_own_host(const std::string& host) const {
    const std::string port = port_ == 80 ? "" : concat(':', port_);
    return host == kAddress + port || host == "localhost" + port;
  }

  [[nodiscard]] bool bears_token(const Request& request) const {
    const std::string given = request.get_header_value("Authorization");
    const std::string expected = "Bearer " + token_;
    return given.size() == expected.size() && CRYPTO_memcmp(given.data(), expected.data(), given.size()) == 0;
  }

  bool admit(const Request& request, Response& response) const {
    const std::string host = request.get_header_value("Host");
    if (!is_own_host(host)) {
      refuse(response, 403, {"the request is addressed to another host"});
    } else if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
      refuse(response, 403, {"the request comes from another site"});
    } else if (request.path.starts_with("/api") && !bears_token(request)) {
      refuse(response, 401, {"the token is missing or wrong", "open the address that headrace designer printed"});
    } else {
      return true;
    }
    return false;
  }

  void call(const Request& request, Response& response) {
    const std::string& name = request.path_params.at("call");
    try {
      const job::Value body = request.body.empty() ? job::Value::map() : parse_json(request.body);
      if (!body.is_map()) throw Error("the request must be a JSON object");
      auto answer = api_.call(name, body, [&] { return closing_ || request.is_connection_closed(); });
      if (!answer) return refuse(response, 404, {"there is no call " + quote(name)});
      response.set_content(*std::move(answer), "application/json");
    } catch (const Forbidden& error) {
      refuse(response, 403, error.diagnostic());
    } catch (const Conflict& error) {
      refuse(response, 409, error.diagnostic());
    } catch (const std::exception& error) {
      refuse(response, 400, diagnostic_of(error));
    }
  }

  Api& api_;
  std::string token_ = new_token();
  int port_ = 0;
  std::atomic<bool> closing_ = false;
  httplib::Server server_;
  std::jthread thread_;
};

Server::Server(Api& api, int port) : http_(std::make_unique<Http>(api, port)) {}

Server::~Server() = default;

std::string Server::url() const { return http_->url(); }

}  // namespace headrace::designer
