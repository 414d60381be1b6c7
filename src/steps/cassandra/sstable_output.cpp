#include <algorithm>
#include <cctype>
#include <filesystem>
#include <optional>

#include "engine/registry.hpp"
#include "steps/cassandra/connection.hpp"
#include "steps/cassandra/rows/row_options.hpp"
#include "steps/cassandra/sstables/delivery.hpp"
#include "steps/cassandra/sstables/schema_file.hpp"
#include "steps/cassandra/sstables/sorter.hpp"
#include "steps/cassandra/sstables/staging.hpp"

namespace headrace::steps {
namespace {

void check_cluster(const cluster::Cluster& cluster) {
  const std::string hint = "load it over CQL";
  if (cluster.limits().service != cluster::Service::kCassandra || !cluster.release_at_least(4)) {
    throw Error("SSTables are written in format nb, which only Apache Cassandra 4.0 and later reads", hint);
  }
  if (!cluster.murmur3()) {
    throw Error(concat("SSTables are written for Murmur3Partitioner, and this cluster has ", cluster.partitioner()),
                hint);
  }
}

void check_table(const cluster::Table& table) {
  if (table.has_counters()) {
    throw Error(concat("table ", table.qualified_name(), " has counters, which only their replicas can add to"),
                "load it over CQL");
  }
  if (table.is_view) throw Error(concat(table.qualified_name(), " is a materialized view"), "load its base table");
  // These become the names of folders.
  for (const std::string& name : {table.keyspace, table.name}) {
    if (!std::ranges::all_of(name, [](unsigned char letter) { return letter == '_' || std::isalnum(letter) != 0; })) {
      throw Error(concat("Cassandra allows only letters, digits and _ in the name ", quote(name)));
    }
  }
}

/// Reads a column of a schema table, from the rows whose `name_column` names the table.
std::vector<cql::Row> schema_rows(cluster::Session& session, const cluster::Table& table, std::string_view column,
                                  std::string_view from, std::string_view name_column) {
  return session.select(cql::Request::query(concat(
      "SELECT ", column, " FROM system_schema.", from, " WHERE keyspace_name = ", cql::string_literal(table.keyspace),
      " AND ", name_column, " = ", cql::string_literal(table.name), " ALLOW FILTERING")));
}

bool has_vector_fields(cluster::Session& session) {
  for (const cql::Row& type : session.select(cql::Request::query("SELECT field_types FROM system_schema.types"))) {
    if (join(type.elements("field_types")).contains("vector<")) return true;
  }
  return false;
}

/// A guess would do for routing requests, but here it would leave a replica without its rows.
cluster::Ring known_ring(cluster::Session& session, const std::string& keyspace) {
  if (!session.cluster().config().discover) {
    throw option_error("split_by_replica", "the replicas are not known while the connection has discover off");
  }
  const std::string strategy = cluster::find_keyspace(session, keyspace).value().replication["class"];
  if (!strategy.ends_with("SimpleStrategy") && !strategy.ends_with("NetworkTopologyStrategy")) {
    throw option_error("split_by_replica", concat("the replicas that ", strategy, " chooses are not known"));
  }
  return cluster::read_ring(session, keyspace);
}

class SstableOutput : public engine::Operator {
 public:
  void declare(job::Options& options) override {
    options.add("path", path_, "The folder for the SSTables, which go into KEYSPACE/TABLE under it.")
        .required()
        .as(job::Role::kPath);
    cassandra_.declare(options);
    options.find("connection")->is_required = false;
    options.group("SSTables");
    options
        .add("schema", schema_file_,
             "A file with the table's CREATE TABLE and CREATE TYPE statements, as DESCRIBE prints them. The cluster is "
             "then not asked.")
        .as(job::Role::kPath);
    options.add("split_by_replica", delivery_.split,
                "Write the rows that each node holds into NODE/KEYSPACE/TABLE, for nodetool import on that node.");
    options
        .add("import_with", import_with_,
             "How to start nodetool or sstableloader, which then imports the SSTables. Any other command names them "
             "with {folder}, {keyspace}, {table} and {host}. No shell is involved.")
        .secret();
    options.group("Rows");
    rows_.declare(options, false);
  }

  void check() const override {
    rows_.check();
    if (path_ == "-" || path_.empty() || path_.contains("://")) {
      throw option_error("path", "SSTables are written to a folder on this machine");
    }
    if (!cassandra_.connection.is_null()) {
      cassandra_.check();
    } else if (schema_file_.empty()) {
      throw option_error("connection", "the table's schema has to come from a connection, or from a schema file");
    }
    if (delivery_.split && !schema_file_.empty()) {
      throw option_error("split_by_replica", "only the cluster knows its replicas", "leave out the schema file");
    }
    split_words(import_with_);
  }

  [[nodiscard]] engine::Traits traits(const std::string& /*name*/) const override {
    return {.recovery = engine::Recovery::kRestart, .lasting = true};
  }

  void open(engine::Context& context) override {
    context_ = &context;
    path_ = std::filesystem::absolute(path_);  // The server resolves the folder that nodetool names.
    if (context.offline() && schema_file_.empty()) return;
    const cluster::Table table = schema_file_.empty() ? ask_cluster() : ask_schema_file();
    check_table(table);
    if (context.offline()) return;

    delivery_.table = {table.keyspace, table.name};
    delivery_.command = split_words(import_with_);
    if (!cassandra_.connection.is_null()) {
      const cluster::Config config = parse_connection(cassandra_.connection).resolve();
      delivery_.contact_points = config.contact_points;
      delivery_.user = config.user;
    }
    delivery_.check();
    if (!delivery_.split) shipments_ = {whole_shipment(path_, delivery_.table)};
    for (const Shipment& shipment : shipments_) check_writable(shipment.folder);
    sorter_.emplace(context, rows_, table, [&context](int64_t rows) { context.written(rows); });
  }

  void start() override {
    if (context_->may_write()) sorter_->start(staging_.emplace(path_).folder());
  }

  void consume(const engine::Batch& batch, size_t /*input*/) override { sorter_->add(batch); }
  void idle() override { sorter_->poll(); }
  void flush() override { sorter_->flush(); }

  void finish() override {
    if (!staging_) return;
    std::vector<sstable::Share> shares;
    for (const Shipment& shipment : shipments_) shares.push_back(shipment.share);
    drafts_ = sorter_->finish(shares);
  }

  void commit() override {
    if (!staging_) return;
    std::vector<Shipment> filled;
    for (size_t i = 0; i < shipments_.size(); ++i) {
      if (drafts_[i].empty()) continue;
      publish(drafts_[i], shipments_[i].folder);
      filled.push_back(shipments_[i]);
    }
    staging_.reset();
    if (filled.empty()) {
      context_->note("there were no rows, so there is no SSTable");
    } else {
      delivery_.deliver(*context_, filled);
    }
  }

 private:
  cluster::Table ask_schema_file() {
    DescribedTable described = read_schema_file(schema_file_, cassandra_.partial_table_name());
    delivery_.has_views = described.has_views;
    return std::move(described.table);
  }

  cluster::Table ask_cluster() {
    const auto session = cassandra_.open(*context_);
    check_cluster(session->cluster());
    cluster::Table table = cassandra_.read_table(*session);
    if (session->cluster().config().discover) delivery_.nodes = session->cluster().hosts().size();
    for (const cql::Row& node : session->select(cql::Request::query("SELECT broadcast_port FROM system.local"))) {
      if (node.cell("broadcast_port")) delivery_.storage_port = node.integer("broadcast_port");
    }
    delivery_.has_vector_fields = has_vector_fields(*session);
    delivery_.has_views = !schema_rows(*session, table, "view_name", "views", "base_table_name").empty();
    for (const cql::Row& row : schema_rows(*session, table, "flags", "tables", "table_name")) {
      const std::vector<std::string> flags = row.elements("flags");
      if (std::ranges::contains(flags, "dense") || !std::ranges::contains(flags, "compound"))
        throw compact_storage_error();
    }
    if (delivery_.split) {
      shipments_ = shipments_by_replica(path_, {table.keyspace, table.name}, known_ring(*session, table.keyspace));
    }
    return table;
  }

  void publish(const std::vector<sstable::Draft>& drafts, const std::filesystem::path& folder) {
    const int64_t earlier = staging_->publish(drafts, folder);
    context_->count("sstables", std::ssize(drafts));
    context_->note(concat("wrote ", drafts.size(), drafts.size() == 1 ? " SSTable" : " SSTables", " to ",
                          folder.string(),
                          earlier == 0 ? "" : concat(". It already had ", earlier, ", which an import takes too")));
  }

  std::string path_;
  std::string schema_file_;
  std::string import_with_;
  CassandraOptions cassandra_;
  RowOptions rows_;

  engine::Context* context_ = nullptr;
  Delivery delivery_;
  std::vector<Shipment> shipments_;
  std::optional<Staging> staging_;
  std::optional<SstableSorter> sorter_;
  std::vector<std::vector<sstable::Draft>> drafts_;  ///< For each shipment.
};

const bool kRegistered = engine::register_step<SstableOutput>({
    .name = "sstable_output",
    .family = "cassandra",
    .summary =
        "Writes rows as SSTables, which sstableloader or nodetool import hands to Cassandra. It is the fastest way "
        "to load many rows.",
    .outputs = {engine::rejects_output()},
});

}  // namespace
}  // namespace headrace::steps
