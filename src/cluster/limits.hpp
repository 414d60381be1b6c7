#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster/config.hpp"
#include "cql/protocol.hpp"

namespace headrace::cluster {

/// What the service takes. The sizes are its defaults, which an operator may have changed: a refusal has the last word.
struct Limits {
  static constexpr int64_t kLongestTtl = int64_t{20} * 365 * 86400;

  Service service = Service::kCassandra;
  int64_t request_bytes = int64_t{16} << 20;  ///< The session refuses a larger request without sending it.
  int64_t batch_warning_bytes = 5 << 10;      ///< For a batch of several partitions, as the server measures it.
  int64_t batch_failure_bytes = 50 << 10;
  int batch_warning_partitions = 10;
  int batch_statements = 65535;
  bool logged_batches = true;
  bool unset_values = true;                    ///< False in protocol v3, where a statement must leave the column out.
  int requests_per_second = 0;                 ///< On each connection, or 0 for any. The session keeps to it.
  std::vector<cql::Consistency> write_levels;  ///< Empty if all are taken.

  /// Throws Error if the service takes no writes at this level.
  void check_write_level(cql::Consistency level) const;
};

Limits limits_of(Service service, int protocol_version);
std::string name_of(Service service);

}  // namespace headrace::cluster
