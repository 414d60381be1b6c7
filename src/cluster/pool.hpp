#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cluster/connection.hpp"
#include "cluster/limits.hpp"
#include "cluster/ring.hpp"
#include "cluster/topology.hpp"

namespace headrace::cluster {

/// Finds the nodes of the local data centre, and keeps connections open to them.
class Pool {
 public:
  /// What is settled once the pool has started.
  struct Facts {
    Config config;
    std::string name;
    std::string partitioner;
    std::string datacenter;
    int version = cql::kNewestVersion;
    Limits limits;
  };

  struct Target {
    std::shared_ptr<Connection> connection;
    HostPtr host;
  };

  /// Reads key stores and the secure bundle. Throws Error.
  Pool(EventLoop& loop, Config config);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  /// The loop must have stopped.
  ~Pool();

  // Any thread may call these.

  /// Blocks until requests can be sent. Throws Error.
  void start();
  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] std::vector<HostPtr> hosts() const;

  // These belong to the loop's thread.

  /// The least busy connection, by preference to a node that is not `avoid`, and then to one on the route.
  [[nodiscard]] std::optional<Target> choose(const Route& route, const HostPtr& avoid, bool steady = false);
  /// Whether the node answers, or nothing if the pool has not tried it.
  [[nodiscard]] std::optional<bool> is_up(const std::string& host_id) const;
  [[nodiscard]] bool any_connection() const;
  /// `host:port: reason` for each node that cannot be reached.
  [[nodiscard]] std::vector<std::string> troubles() const;
  void tick(Clock::time_point now);

 private:
  struct Node {
    HostPtr host;  ///< Null for a contact point that has yet to say which node it is.
    std::vector<Endpoint> endpoints;
    std::vector<std::shared_ptr<Connection>> connections;
    int failures = 0;  ///< Since it was last reached. It also picks the endpoint to try next.
    Clock::time_point retry_at;
    Diagnostic trouble;

    [[nodiscard]] bool connected() const;
    [[nodiscard]] std::string trouble_text() const;
  };

  [[nodiscard]] Endpoint endpoint_of(const Address& address) const;
  std::shared_ptr<Connection> open(const Endpoint& endpoint, bool known_node = false);
  [[nodiscard]] std::vector<std::shared_ptr<Connection>> connections() const;
  void changed(Connection& connection);
  void reconnect(Clock::time_point now);

  void contact_changed(Connection& connection);
  void try_next_contact(const Diagnostic& why);
  void settle(const Topology& topology);
  void check_started(Clock::time_point now);
  void finish_start(std::optional<Error> error);

  void identify(const std::shared_ptr<Connection>& connection);
  void adopt(const Topology& topology);
  void update_nodes();

  EventLoop& loop_;
  Facts facts_;
  std::shared_ptr<const TlsContext> tls_;
  std::optional<Endpoint> proxy_;
  std::vector<Endpoint> contacts_;

  std::optional<std::promise<void>> starting_;
  std::shared_ptr<Connection> first_connection_;
  std::vector<std::string> contact_troubles_;  ///< One for each contact point that has failed so far.
  Clock::time_point settled_at_;

  std::vector<Node> nodes_;
  std::map<std::string, std::vector<Endpoint>> entrances_;  ///< By host id, the contact points that lead to it.
  Clock::time_point next_survey_ = Clock::time_point::max();
  size_t turn_ = 0;

  mutable std::mutex hosts_mutex_;
  std::vector<HostPtr> hosts_;
};

}  // namespace headrace::cluster
