#pragma once

// What the cluster's schema tables say. Each call reads them anew, blocks, and throws Error.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/ring.hpp"
#include "cql/type.hpp"

namespace headrace::cluster {

class Session;

struct Column {
  enum class Kind : uint8_t { kPartitionKey, kClustering, kStatic, kRegular };

  std::string name;
  cql::Type type;  ///< With user types resolved, and `frozen` set at every level where it holds.
  Kind kind = Kind::kRegular;
  bool descending = false;  ///< A clustering column's order.

  [[nodiscard]] bool is_unfrozen_list() const { return type.kind == cql::Kind::kList && type.multi_cell(); }
  [[nodiscard]] bool is_key() const { return kind == Kind::kPartitionKey || kind == Kind::kClustering; }
};

struct Table {
  std::string keyspace;
  std::string name;
  std::string id;  ///< As text.
  bool is_view = false;
  /// As `SELECT *` gives them: the partition key and the clustering columns in key order, the static columns by name,
  /// and the others by name.
  std::vector<Column> columns;
  size_t partition_key_size = 0;
  size_t clustering_size = 0;
  int default_ttl = 0;  ///< Seconds.
  /// What follows WITH, each as a CQL literal: `comment` is `'text'`, and `compaction` is `{'class': '...'}`.
  std::map<std::string, std::string> options;

  /// `keyspace.table`, quoted as a statement needs it.
  [[nodiscard]] std::string qualified_name() const;
  [[nodiscard]] const Column* find(std::string_view column) const;
  [[nodiscard]] std::vector<std::string> column_names() const;
  [[nodiscard]] size_t primary_key_size() const { return partition_key_size + clustering_size; }
  [[nodiscard]] bool has_counters() const;
};

struct Index {
  std::string name;
  std::string table;
  std::string kind;                            ///< `COMPOSITES`, `KEYS` or `CUSTOM`.
  std::map<std::string, std::string> options;  ///< `target`, and for a custom index `class_name`.
};

struct Keyspace {
  std::string name;
  Replication replication;
  bool durable_writes = true;
};

/// Sorted by name, the system's own among them.
std::vector<Keyspace> read_keyspaces(Session& session);
std::optional<Keyspace> find_keyspace(Session& session, const std::string& name);
/// Sorted, and without views.
std::vector<std::string> read_table_names(Session& session, const std::string& keyspace);
/// A table or a materialized view. Its questions are pipelined, so it takes one round trip.
std::optional<Table> find_table(Session& session, const std::string& keyspace, const std::string& name);
/// The same, but what is missing is an Error that suggests the nearest name.
Table read_table(Session& session, const std::string& keyspace, const std::string& name);
/// Each comes after those that it uses.
std::vector<cql::Type> read_user_types(Session& session, const std::string& keyspace);
std::vector<Index> read_indexes(Session& session, const std::string& keyspace, const std::string& table);
/// Takes no round trip if there is only one node.
Ring read_ring(Session& session, const std::string& keyspace);

/// Waits until all nodes that are up have one schema. Throws Error, naming the nodes, if they do not in time.
void await_schema_agreement(Session& session);

/// Runs any statement once. If it changed the schema, waits until the change holds everywhere. With `schema_host`, the
/// statement goes to that address, on a connection of its own. Statements from several threads take turns.
void change_schema(Session& session, const std::string& statement, const std::optional<Address>& schema_host = {});

}  // namespace headrace::cluster
