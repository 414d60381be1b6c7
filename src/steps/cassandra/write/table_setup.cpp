#include "steps/cassandra/write/table_setup.hpp"

#include <arrow/type.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "steps/cassandra/cql_text.hpp"
#include "steps/cassandra/ddl.hpp"
#include "steps/cassandra/rows/field_mapping.hpp"
#include "steps/schema/names.hpp"
#include "values/fields.hpp"

namespace headrace::steps {
namespace {

using cluster::Column;

/// Longer than the server's own limit, so that its answer is heard.
constexpr std::chrono::seconds kTruncateTimeout{90};

/// The clause without a WITH before it or a `;` after it.
std::string table_options(const std::string& with) {
  const std::vector<std::string> parts = Script("with", with).statements();
  if (parts.empty()) return {};
  if (parts.size() > 1) throw option_error("with", "with holds more than the options of a table");
  const CqlToken first = cql_tokens(parts.front()).front();
  return parts.front().substr(first.is("with") ? first.text.size() : 0);
}

/// Takes ` desc` or ` asc` off the end of a clustering column's name, and tells whether it was the first.
bool take_descending(std::string& name) {
  const size_t space = name.rfind(' ');
  if (space == std::string::npos) return false;
  const std::string ending = name.substr(space + 1);
  const CqlToken word{.text = ending};
  if (word.is("asc") || word.is("desc")) name.erase(name.find_last_not_of(' ', space) + 1);
  return word.is("desc");
}

void move_keys(const std::string& option, const std::vector<std::string>& keys, Column::Kind kind,
               std::vector<Column>& others, cluster::Table& table) {
  for (std::string name : keys) {
    const bool descending = kind == Column::Kind::kClustering && take_descending(name);
    std::vector<std::string> names;
    for (const Column& column : others) names.push_back(column.name);
    const auto found = match_names({&name, 1}, names).front();
    if (!found) {
      const bool twice = table.find(name) != nullptr;
      throw option_error(option, concat(option, " names ", quote(name), twice ? " again" : ", which the input lacks"),
                         did_you_mean(name, names));
    }
    Column& key = table.columns.emplace_back(others[*found]);
    key.kind = kind;
    key.descending = descending;
    key.type.frozen = key.type.frozen || key.type.multi_cell();
    others.erase(others.begin() + static_cast<ptrdiff_t>(*found));
  }
}

}  // namespace

void SetupOptions::declare(job::Options& options) {
  options.add("create_table", create_table,
              "Creates the table if it is missing, with a column for each field. The fields of a text file are text, "
              "unless the input has a schema.");
  options.add("partition_key", partition_key, "The partition key of a table that is created.").as(job::Role::kField);
  options
      .add("clustering_key", clustering_key, "Its clustering columns. Put ` desc` after a name to reverse its order.")
      .as(job::Role::kField);
  options.add("with", with, "What follows WITH when the table is created.").as(job::Role::kCql);
  options.add("create_keyspace", create_keyspace,
              "Creates the keyspace if it is missing, with this replication: a factor for the local data centre, or a "
              "map such as {class: NetworkTopologyStrategy, east: 3}.");
  options.add("truncate", truncate, "Empties the table first, once the inputs are open and every check has passed.");
  schema_host.declare(options);
  options
      .add("before", before,
           "CQL statements, each ended by `;`, to run after the changes above and before the first row.")
      .as(job::Role::kCql);
}

void SetupOptions::check() const {
  if (creates_table() && partition_key.empty()) {
    throw option_error("create_table", "create_table needs a partition_key", "name the fields that make up the key");
  }
  const auto needs_create_table = [&](const std::string& option, bool given) {
    if (given && !create_table.has_value())
      throw option_error(option, concat(option, " has no effect without create_table"));
  };
  needs_create_table("partition_key", !partition_key.empty());
  needs_create_table("clustering_key", !clustering_key.empty());
  needs_create_table("with", !table_options(with).empty());
  needs_create_table("create_keyspace", !create_keyspace.is_null());
  if (!create_keyspace.is_null()) read_replication(create_keyspace, "");
  std::ignore = schema_host.address();
  const Script splits("before", before);
}

void check_replicas(cluster::Session& session, const std::string& keyspace) {
  using cql::Consistency;
  const Consistency level = session.options().consistency;
  const bool local = level == Consistency::kLocalQuorum || level == Consistency::kLocalOne;
  const int needed = level == Consistency::kThree ? 3 : level == Consistency::kTwo ? 2 : 1;
  const std::string& here = session.cluster().datacenter();
  if (needed == 1 && !local) return;
  const auto found = cluster::find_keyspace(session, keyspace);
  if (!found || session.cluster().limits().service != cluster::Service::kCassandra) return;
  int replicas = 0;
  for (const auto& [place, factor] : found->replication) {
    if (place == "class" && !factor.ends_with("SimpleStrategy") && !factor.ends_with("NetworkTopologyStrategy")) return;
    if (!local || place == here || place == "replication_factor") replicas += std::atoi(factor.c_str());
  }
  if (replicas >= needed) return;
  throw option_error("consistency", concat("consistency ", cql::name_of(level), " needs ", needed,
                                           needed == 1 ? " replica" : " replicas", local ? " in " + here : "",
                                           ", and keyspace ", keyspace, " has ", replicas));
}

TableSetup::TableSetup(engine::Context& context, cluster::Session& session, const SetupOptions& options)
    : context_(context), session_(session), options_(options), before_("before", options.before) {
  before_.check_syntax(session);
}

cluster::Table TableSetup::plan_table(const CassandraOptions& cassandra, const RowOptions& rows) {
  const TableName name = cassandra.table_name();
  if (options_.creates_table() && !cluster::find_table(session_, name.keyspace, name.table))
    return new_table(name, rows);
  cluster::Table table = cassandra.read_table(session_);
  if (table.is_view) throw option_error("table", concat(name.text(), " is a materialized view, which takes no writes"));
  if (rows.unknown_fields == UnknownFields::kAdd) add_columns(table, rows);
  return table;
}

cluster::Table TableSetup::new_table(const TableName& name, const RowOptions& rows) {
  if (rows.json) throw option_error("create_table", concat(name.text(), " is missing, and JSON texts give no columns"));
  if (!cluster::find_keyspace(session_, name.keyspace)) {
    if (options_.create_keyspace.is_null()) {
      throw option_error("create_table",
                         concat("there is no keyspace ", quote(name.keyspace), " to create the table in"),
                         "to create it too, give its replication with create_keyspace");
    }
    const auto replication = read_replication(options_.create_keyspace, session_);
    changes_.push_back(create_keyspace_statement({name.keyspace, replication}, IfExists::kKeep));
  }

  const arrow::Schema& schema = *context_.input_schema();
  std::vector<std::string> clustering = options_.clustering_key;
  std::ranges::for_each(clustering, take_descending);
  std::vector<Column> others;
  for (const MappedField& field : map_fields(schema, rows)) {
    const bool is_key =
        std::ranges::contains(options_.partition_key, field.name) || std::ranges::contains(clustering, field.name);
    if (field.optional && !is_key) continue;
    others.push_back({.name = field.name, .type = values::cql_type(*schema.field(field.index))});
    place_user_types(others.back().type, name.keyspace, concat(name.table, "_", field.name));
  }
  if (!rows.collect_into.empty() && !std::ranges::contains(others, rows.collect_into, &Column::name)) {
    others.push_back({.name = rows.collect_into, .type = cql::parse_type("map<text, text>")});
  }

  cluster::Table table{.keyspace = name.keyspace,
                       .name = name.table,
                       .partition_key_size = options_.partition_key.size(),
                       .clustering_size = options_.clustering_key.size()};
  move_keys("partition_key", options_.partition_key, Column::Kind::kPartitionKey, others, table);
  move_keys("clustering_key", options_.clustering_key, Column::Kind::kClustering, others, table);
  table.columns.insert(table.columns.end(), others.begin(), others.end());
  changes_.push_back(create_table_statement(table, IfExists::kKeep, table_options(options_.with)));
  Script(options_.with.empty() ? "create_table" : "with", changes_.back()).check_syntax(session_);
  return table;
}

void TableSetup::add_columns(cluster::Table& table, const RowOptions& rows) {
  const arrow::Schema& schema = *context_.input_schema();
  std::vector<std::string> definitions;
  for (const MappedField& field : match_fields(map_fields(schema, rows), table).unknown) {
    if (table.find(field.name) != nullptr) continue;
    if (field.name.empty()) throw Error(concat("the field at position ", field.index, " has no name to give a column"));
    Column column{.name = field.name, .type = values::cql_type(*schema.field(field.index))};
    if (table.has_counters()) column.type = {.kind = cql::Kind::kCounter};
    place_user_types(column.type, table.keyspace, concat(table.name, "_", field.name));
    definitions.push_back(concat(cql::identifier(column.name), " ", column.type.text()));
    table.columns.push_back(std::move(column));
  }
  if (definitions.empty()) return;
  // With this, several jobs can add the same column at once.
  const bool lenient =
      session_.cluster().limits().service == cluster::Service::kCassandra && session_.cluster().release_at_least(4, 1);
  changes_.push_back(concat("ALTER TABLE ", table.qualified_name(), lenient ? " ADD IF NOT EXISTS (" : " ADD (",
                            join(definitions), ")"));
}

void TableSetup::place_user_types(cql::Type& type, const std::string& keyspace, const std::string& name) {
  const bool is_user_type = type.kind == cql::Kind::kUserType;
  if (is_user_type) {
    type.keyspace = keyspace;
    if (type.name.empty()) {
      type.name = name;
      std::ranges::replace_if(type.name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    }
    if (!user_types_) user_types_ = cluster::read_user_types(session_, keyspace);
    if (const auto known = std::ranges::find(*user_types_, type.name, &cql::Type::name); known != user_types_->end()) {
      type.fields = known->fields;
      type.elements = known->elements;
      return;
    }
  }
  for (size_t i = 0; i < type.elements.size(); ++i) {
    const std::string part = is_user_type ? type.fields[i] : std::to_string(i);
    place_user_types(type.elements[i], keyspace, is_user_type || i > 0 ? concat(name, "_", part) : name);
  }
  if (!is_user_type) return;
  user_types_->push_back(type);
  changes_.push_back(create_type_statement(type, IfExists::kKeep));
}

void TableSetup::change_schema() {
  for (const std::string& change : changes_) {
    cluster::change_schema(session_, change, options_.schema_host.address(session_));
  }
}

void TableSetup::prepare_rows(const std::string& qualified_table) {
  if (context_.prepared_before()) return;
  if (options_.truncate) {
    // Not as an idempotent call: an attempt that was given up on could still empty the table after rows are in it.
    session_.wait({.request = cql::Request::query(concat("TRUNCATE ", qualified_table)), .timeout = kTruncateTimeout})
        .take(concat("cannot truncate ", qualified_table));
  }
  before_.run(session_, options_.schema_host.address(session_));
}

}  // namespace headrace::steps
