#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "steps/cassandra/connection.hpp"
#include "steps/cassandra/scan/scanner.hpp"
#include "steps/cassandra/scan/split_options.hpp"

namespace headrace::steps {

/// A table of the source, and the one that stands for it in the target. Their columns correspond one to one.
struct TablePair {
  cluster::Table source;
  cluster::Table target;  ///< If it is missing: as it would be made.
  bool target_exists = true;
};

/// The options and sessions of a step that works on a table or keyspace in two places.
class TablePairs {
 public:
  void declare(job::Options& options);
  void check() const;

  /// Connects, and pairs the tables. Throws Error if a target that exists cannot hold its source's rows.
  void open(engine::Context& context);

  [[nodiscard]] const std::vector<TablePair>& all() const { return pairs_; }
  [[nodiscard]] job::Duration request_timeout() const { return common_.request_timeout; }
  [[nodiscard]] bool is_keyspace() const { return source_name_.table.empty(); }
  [[nodiscard]] const std::string& source_keyspace() const { return source_name_.keyspace; }
  [[nodiscard]] const std::string& target_keyspace() const { return target_name_.keyspace; }
  /// The target's tables that no source stands for. Empty unless a whole keyspace is meant.
  [[nodiscard]] std::vector<std::string> unpaired_targets() const;
  [[nodiscard]] cluster::Session& source() const { return *source_session_; }
  [[nodiscard]] cluster::Session& target() const { return *target_session_; }

  std::string where;
  SplitOptions split;
  ScanOptions scan;

 private:
  [[nodiscard]] CassandraOptions side(const job::Value& connection, const std::string& table) const;
  [[nodiscard]] TablePair pair_of(const std::string& table) const;
  void choose_columns(cluster::Table& source) const;

  job::Value source_;
  job::Value target_;
  std::string table_;
  std::string target_table_;
  std::vector<std::string> tables_;
  std::vector<std::string> columns_;
  job::TextMap rename_;
  CassandraOptions common_;

  TableName source_name_;
  TableName target_name_;
  std::unique_ptr<cluster::Session> source_session_;
  std::unique_ptr<cluster::Session> target_session_;
  std::vector<TablePair> pairs_;
};

/// Whether the values of one type are those of the other, byte for byte. User types may have other names.
bool holds_the_same(const cql::Type& source, const cql::Type& target);

/// The type with its user types in another keyspace.
cql::Type moved_to(cql::Type type, const std::string& keyspace);

}  // namespace headrace::steps
