#include "steps/cassandra/timed/target_schema.hpp"

#include <algorithm>

#include "steps/cassandra/ddl.hpp"
#include "steps/schema/field_options.hpp"

namespace headrace::steps {
namespace {

void add_keyspace(const TablePairs& pairs, const job::Value& replication, std::vector<std::string>& statements) {
  if (cluster::find_keyspace(pairs.target(), pairs.target_keyspace())) return;
  if (replication.is_null()) {
    throw option_error("target", "the target has no keyspace " + quote(pairs.target_keyspace()),
                       "to create it, give its replication in create_keyspace, as in --create-keyspace 3");
  }
  cluster::Keyspace keyspace = *cluster::find_keyspace(pairs.source(), pairs.source_keyspace());
  keyspace.name = pairs.target_keyspace();
  blaming_option("create_keyspace", [&] { keyspace.replication = read_replication(replication, pairs.target()); });
  statements.push_back(create_keyspace_statement(keyspace, IfExists::kKeep));
}

void add_types(const TablePairs& pairs, std::vector<std::string>& statements) {
  const auto existing = cluster::read_user_types(pairs.target(), pairs.target_keyspace());
  for (const cql::Type& type : cluster::read_user_types(pairs.source(), pairs.source_keyspace())) {
    const bool is_needed = std::ranges::any_of(pairs.all(), [&](const TablePair& pair) {
      return !pair.target_exists &&
             std::ranges::any_of(pair.source.columns, [&](const auto& column) { return uses(column.type, type.name); });
    });
    const auto found = std::ranges::find(existing, type.name, &cql::Type::name);
    if (found == existing.end() && (is_needed || pairs.is_keyspace())) {
      statements.push_back(create_type_statement(moved_to(type, pairs.target_keyspace()), IfExists::kKeep));
    } else if (is_needed && !holds_the_same(type, *found)) {
      throw option_error("target",
                         concat("the target's user type ", quote(type.name), " has other fields than the source's"));
    }
  }
}

/// An index's target is `name`, or `keys(name)` and the like. Gives nothing if its column is not copied.
std::string renamed_target(const TablePair& pair, const std::string& target) {
  for (size_t i = 0; i < pair.source.columns.size(); ++i) {
    const std::string name = cql::identifier(pair.source.columns[i].name);
    const std::string new_name = cql::identifier(pair.target.columns[i].name);
    if (target == name) return new_name;
    if (target.ends_with(concat('(', name, ')'))) return concat(target.substr(0, target.find('(') + 1), new_name, ')');
  }
  return {};
}

void add_indexes(const TablePairs& pairs, const TablePair& pair, std::vector<std::string>& statements) {
  const auto existing = cluster::read_indexes(pairs.target(), pair.target.keyspace, pair.target.name);
  for (cluster::Index index : cluster::read_indexes(pairs.source(), pair.source.keyspace, pair.source.name)) {
    const std::string target = index.options["target"] = renamed_target(pair, index.options["target"]);
    const bool exists =
        std::ranges::any_of(existing, [&](cluster::Index other) { return other.options["target"] == target; });
    if (target.empty() || exists) continue;
    // The names of indexes are unique in their keyspace, which may be the source's own.
    if (pair.target.name != pair.source.name) index.name = concat(pair.target.name, '_', index.name);
    index.table = pair.target.name;
    statements.push_back(create_index_statement(pair.target.keyspace, index, IfExists::kKeep));
  }
}

}  // namespace

std::vector<std::string> missing_schema(const TablePairs& pairs, const job::Value& replication) {
  std::vector<std::string> statements;
  add_keyspace(pairs, replication, statements);
  add_types(pairs, statements);
  // Any table of the target shows which options its release knows.
  const auto sample = cluster::find_table(pairs.target(), "system", "local");
  for (const TablePair& pair : pairs.all()) {
    if (!pair.target_exists) {
      cluster::Table table = pair.target;
      std::erase_if(table.options,
                    [&](const auto& option) { return sample && !sample->options.contains(option.first); });
      statements.push_back(create_table_statement(table, IfExists::kKeep));
    }
    add_indexes(pairs, pair, statements);
  }
  return statements;
}

}  // namespace headrace::steps
