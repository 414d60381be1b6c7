#include "steps/cassandra/ddl.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "cluster/session.hpp"
#include "job/options.hpp"

namespace headrace::steps {
namespace {

using cql::identifier;

std::string create(std::string_view what, IfExists if_exists) {
  return concat("CREATE ", what, if_exists == IfExists::kKeep ? " IF NOT EXISTS " : " ");
}

std::string map_literal(const std::map<std::string, std::string>& entries) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : entries) {
    pairs.push_back(concat(cql::string_literal(key), ": ", cql::string_literal(value)));
  }
  return concat("{", join(pairs), "}");
}

std::string body(std::span<const std::string> lines) { return concat(" (\n    ", join(lines, ",\n    "), "\n)"); }

std::string primary_key(const cluster::Table& table) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < table.primary_key_size(); ++i) parts.push_back(identifier(table.columns[i].name));
  if (table.partition_key_size > 1) {
    parts.front().insert(0, "(");
    parts[table.partition_key_size - 1] += ")";
  }
  return concat("PRIMARY KEY (", join(parts), ")");
}

}  // namespace

bool uses(const cql::Type& type, const std::string& user_type) {
  return (type.kind == cql::Kind::kUserType && type.name == user_type) ||
         std::ranges::any_of(type.elements, [&](const cql::Type& element) { return uses(element, user_type); });
}

std::string create_keyspace_statement(const cluster::Keyspace& keyspace, IfExists if_exists) {
  return concat(create("KEYSPACE", if_exists), identifier(keyspace.name),
                " WITH replication = ", map_literal(keyspace.replication),
                keyspace.durable_writes ? "" : " AND durable_writes = false");
}

std::string create_type_statement(const cql::Type& type, IfExists if_exists) {
  std::vector<std::string> fields;
  for (size_t i = 0; i < type.fields.size(); ++i) {
    fields.push_back(concat(identifier(type.fields[i]), " ", type.elements[i].text()));
  }
  return concat(create("TYPE", if_exists), identifier(type.keyspace), ".", identifier(type.name), body(fields));
}

std::string create_table_statement(const cluster::Table& table, IfExists if_exists, std::string_view more_options) {
  std::vector<std::string> lines;
  std::vector<std::string> order;
  for (const cluster::Column& column : table.columns) {
    const std::string name = identifier(column.name);
    lines.push_back(
        concat(name, " ", column.type.text(), column.kind == cluster::Column::Kind::kStatic ? " STATIC" : ""));
    if (column.kind == cluster::Column::Kind::kClustering)
      order.push_back(name + (column.descending ? " DESC" : " ASC"));
  }
  lines.push_back(primary_key(table));

  std::vector<std::string> options;
  if (std::ranges::any_of(table.columns, &cluster::Column::descending)) {
    options.push_back(concat("CLUSTERING ORDER BY (", join(order), ")"));
  }
  for (const auto& [name, literal] : table.options) options.push_back(concat(name, " = ", literal));
  if (!more_options.empty()) options.emplace_back(more_options);
  return concat(create("TABLE", if_exists), table.qualified_name(), body(lines), options.empty() ? "" : " WITH ",
                join(options, "\n    AND "));
}

std::string create_index_statement(const std::string& keyspace, const cluster::Index& index, IfExists if_exists) {
  const bool custom = index.kind == "CUSTOM";
  auto options = index.options;
  const std::string target = options["target"];  // The server keeps it as CQL.
  const std::string java_class = options["class_name"];
  options.erase("target");
  options.erase("class_name");
  std::string text = concat(create(custom ? "CUSTOM INDEX" : "INDEX", if_exists), identifier(index.name), " ON ",
                            identifier(keyspace), ".", identifier(index.table), " (", target, ")");
  if (custom) text += concat(" USING ", cql::string_literal(java_class));
  if (custom && !options.empty()) text += concat(" WITH OPTIONS = ", map_literal(options));
  return text;
}

cluster::Replication read_replication(const job::Value& setting, const std::string& datacenter) {
  job::TextMap entries;
  if (setting.is_scalar() && setting.text.find_first_of("={") == std::string::npos) {
    if (setting.text.empty() || setting.text.find_first_not_of("0123456789") != std::string::npos) {
      throw Error(concat(quote(setting.text), " is not a replication setting"),
                  "give a factor such as 3, or a map such as {class: SimpleStrategy, replication_factor: 3}",
                  setting.where);
    }
    entries.emplace_back(datacenter, setting.text);
  } else {
    job::Options().add("replication", entries, "").set(setting);
  }
  cluster::Replication replication(entries.begin(), entries.end());
  replication.try_emplace("class", "NetworkTopologyStrategy");
  return replication;
}

cluster::Replication read_replication(const job::Value& setting, cluster::Session& session) {
  const cluster::Cluster& cluster = session.cluster();
  cluster::Replication replication = read_replication(setting, cluster.datacenter());
  const auto local = replication.find(cluster.datacenter());
  const bool counts_nodes = cluster.config().discover && cluster.limits().service == cluster::Service::kCassandra;
  if (counts_nodes && local != replication.end() && session.options().consistency == cql::Consistency::kLocalQuorum &&
      std::atoi(local->second.c_str()) / 2 >= cluster.local_nodes()) {
    throw option_error("create_keyspace",
                       concat("a quorum of ", local->second, " replicas needs more nodes than ", cluster.datacenter(),
                              " has, which is ", cluster.local_nodes()),
                       "give a lower factor");
  }
  return replication;
}

}  // namespace headrace::steps
