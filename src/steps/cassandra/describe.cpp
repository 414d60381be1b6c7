#include "steps/cassandra/describe.hpp"

#include <algorithm>
#include <array>

#include "cluster/schema.hpp"
#include "steps/cassandra/ddl.hpp"

namespace headrace::steps {
namespace {

using job::Value;

std::string script_of(cluster::Session& session, const cluster::Table& table) {
  std::vector<std::string> statements;
  for (const cql::Type& type : cluster::read_user_types(session, table.keyspace)) {
    if (std::ranges::any_of(table.columns, [&](const auto& column) { return uses(column.type, type.name); })) {
      statements.push_back(create_type_statement(type));
    }
  }
  statements.push_back(
      concat(table.is_view ? "-- A materialized view, shown as a table.\n" : "", create_table_statement(table)));
  for (const cluster::Index& index : cluster::read_indexes(session, table.keyspace, table.name)) {
    statements.push_back(create_index_statement(table.keyspace, index));
  }
  return join(statements, ";\n\n") + ";\n";
}

Value describe_table(cluster::Session& session, const cluster::Table& table) {
  static constexpr std::array kKinds{"partition_key", "clustering", "static", "regular"};
  Value columns = Value::list();
  for (const cluster::Column& column : table.columns) {
    columns.items.push_back(Value::map({{"name", Value::string(column.name)},
                                        {"type", Value::string(column.type.text())},
                                        {"kind", Value::string(kKinds.at(static_cast<size_t>(column.kind)))}}));
  }
  return Value::map({{"keyspace", Value::string(table.keyspace)},
                     {"table", Value::string(table.name)},
                     {"columns", std::move(columns)},
                     {"cql", Value::string(script_of(session, table))}});
}

}  // namespace

Value describe_cluster(cluster::Session& session, const std::string& keyspace, const std::string& table) {
  if (!table.empty()) return describe_table(session, cluster::read_table(session, keyspace, table));

  std::vector<std::string> names;
  for (const cluster::Keyspace& each : cluster::read_keyspaces(session)) {
    names.push_back(each.name);
    if (each.name != keyspace) continue;
    return Value::map({{"keyspace", Value::string(keyspace)},
                       {"cql", Value::string(create_keyspace_statement(each) + ";\n")},
                       {"tables", Value::strings(cluster::read_table_names(session, keyspace))}});
  }
  if (!keyspace.empty()) throw Error(concat("there is no keyspace ", quote(keyspace)), did_you_mean(keyspace, names));
  return Value::map({{"cluster", Value::string(session.cluster().name())}, {"keyspaces", Value::strings(names)}});
}

}  // namespace headrace::steps
