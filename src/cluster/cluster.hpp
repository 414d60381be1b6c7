#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cluster/config.hpp"
#include "cluster/limits.hpp"
#include "cluster/ring.hpp"

namespace headrace::cluster {

class Dispatcher;

/// The connections to one cluster, and the thread that serves them. Sessions share it. Any thread may call it.
class Cluster {
 public:
  /// Connects, logs in and finds the nodes. Throws Error if no contact point lets it.
  explicit Cluster(Config config);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  [[nodiscard]] const Config& config() const;
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const std::string& partitioner() const;  ///< Its Java class.
  [[nodiscard]] bool murmur3() const { return partitioner().ends_with("Murmur3Partitioner"); }
  [[nodiscard]] const std::string& datacenter() const;  ///< The local one. Requests go to no other.
  [[nodiscard]] int protocol_version() const;
  [[nodiscard]] const Limits& limits() const;
  /// The nodes of every data centre, up or down, ordered by id.
  [[nodiscard]] std::vector<HostPtr> hosts() const;
  /// How many of them are in the local data centre, and at least 1.
  [[nodiscard]] int local_nodes() const;
  /// Whether every node runs this release or a later one.
  [[nodiscard]] bool release_at_least(int major, int minor = 0) const;
  /// `host:port: reason` for each node of the local data centre that cannot be reached. Not for a callback.
  [[nodiscard]] std::vector<std::string> unreachable() const;

  /// For use within this folder.
  [[nodiscard]] Dispatcher& dispatcher() const { return *dispatcher_; }

 private:
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace headrace::cluster
