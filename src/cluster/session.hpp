#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "cluster/failure.hpp"
#include "cql/request.hpp"
#include "cql/result.hpp"

namespace headrace::cluster {

struct Response {
  std::optional<Failure> failure;
  cql::Result result;
  cql::Request request;  ///< Handed back, to ask for the next page with, or to reuse its memory.
  HostPtr host;          ///< The node that was asked last. Null if none was.
  int attempts = 0;
  bool maybe_repeated = false;           ///< An attempt before the last had an unknown outcome.
  std::chrono::microseconds latency{0};  ///< Of the last attempt.

  /// The result, or an Error that begins with `action`, such as "cannot read shop.orders".
  cql::Result take(std::string_view action = {});
};

/// A request, and how to see it through.
///
/// The session sends it again, with backoff and on other nodes, for up to Config::outage_timeout: always after an
/// attempt that was not applied, and after one with an unknown outcome only if it is idempotent.
///
/// The two callbacks run on the cluster's thread, one at a time. They must be brief and must not throw or block. They
/// may call Session::send.
struct Call {
  cql::Request request;
  Route route;
  bool idempotent = false;
  bool steady = false;              ///< It goes to the first node of its route that is up, and not to the least busy.
  std::optional<Duration> timeout;  ///< For each attempt. The session's, if not set.
  /// Called before each new attempt, with what became of the last one. It may change the request: its timestamp, or
  /// its page size. If it returns false, the call ends with this failure. Preparing a statement again, and waiting for
  /// a node while nothing is sent, are no attempts.
  std::function<bool(cql::Request&, const Failure&)> before_retry;
  /// Called once, unless the session is closed first.
  std::function<void(Response)> done;
};

struct SessionOptions {
  cql::Consistency consistency = cql::Consistency::kLocalQuorum;
  cql::Consistency serial_consistency = cql::Consistency::kLocalSerial;
  Duration request_timeout{30'000};
  /// Asked several times a second, from the cluster's thread. Once it is true, calls end with Cause::kCancelled.
  std::function<bool()> cancelled;
  /// Takes lines for the user, from any thread: that the cluster is being waited for, and traces.
  std::function<void(const std::string&)> note;
  bool trace = false;
};

/// One user's requests to a cluster. Any thread may call it. Declare it after all that its callbacks touch.
class Session {
 public:
  explicit Session(std::shared_ptr<Cluster> cluster, SessionOptions options = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] const SessionOptions& options() const;

  /// Returns at once and sets no bound: the caller limits how much it has in flight. Calls may finish in any order.
  void send(Call call);
  /// Drops the calls in flight. No callback runs after it returns. Not to be called from a callback.
  void close();

  // These block, so a callback must not use them.

  /// Sends a call that has no `done`, and waits for it.
  Response wait(Call call);
  /// The same for several, which are in flight together.
  std::vector<Response> wait_all(std::vector<Call> calls);
  /// For statements that name none: the connection's, until this session runs USE.
  [[nodiscard]] std::string keyspace() const;
  /// Throws Error. Nodes that lack the statement get it when they ask. It is cached until this client changes the
  /// schema, so preparing one text again is cheap.
  cql::PreparedPtr prepare(const std::string& text);
  /// Runs a request that is not known to be idempotent, and gives its first page. Throws Error.
  cql::Result execute(cql::Request request);
  /// Runs a read through all its pages. Throws Error.
  std::vector<cql::Row> select(cql::Request request);

  struct State;

 private:
  std::shared_ptr<Cluster> cluster_;
  std::shared_ptr<State> state_;
};

}  // namespace headrace::cluster
