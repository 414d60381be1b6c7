#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/type.h>

#include <chrono>

#include "base/arrow_status.hpp"
#include "engine/registry.hpp"
#include "steps/cassandra/script.hpp"
#include "steps/cassandra/timed/target_schema.hpp"
#include "steps/cassandra/timed/timed_reader.hpp"
#include "steps/cassandra/timed/timed_writer.hpp"
#include "steps/cassandra/write/table_setup.hpp"
#include "steps/cassandra/write/write_clock.hpp"
#include "steps/schema/field_options.hpp"

namespace headrace::steps {
namespace {

using Clock = std::chrono::steady_clock;
using job::Value;

/// A TTL is worked out when its row is read, so a row must not wait long to be sent.
constexpr std::chrono::milliseconds kLongestWait{400};

class CassandraCopy final : public engine::Source {
 public:
  void declare(job::Options& options) override {
    pairs_.declare(options);
    options.group("Write options");
    options.add("keep_times", keep_times_,
                "Keep each cell's write time and remaining TTL. If false, cells are written as new, with the target's "
                "default TTL.");
    sending_.declare(options);
    options.group("Schema options");
    options.add("create_keyspace", replication_,
                "The replication of the target's keyspace, if that is missing: a factor, or the whole map.");
    schema_host_.declare(options);
  }

  void check() const override {
    pairs_.check();
    sending_.check(pairs_.request_timeout());
  }

  [[nodiscard]] engine::Traits traits(const std::string& /*name*/) const override {
    engine::Traits traits{.lasting = true, .prepares = true, .table = engine::kAnyTable};
    if (sending_.rate_limit) traits.batch_rows = std::max<int64_t>(1, *sending_.rate_limit / 4);
    return traits;
  }

  void open(engine::Context& context) override {
    context_ = &context;
    context.set_schema(rejects_schema_, engine::kRejects);
    if (context.offline()) return;
    pairs_.open(context);
    pairs_.target().cluster().limits().check_write_level(pairs_.target().options().consistency);
    if (cluster::find_keyspace(pairs_.target(), pairs_.target_keyspace())) {
      check_replicas(pairs_.target(), pairs_.target_keyspace());
    }
    for (const TablePair& pair : pairs_.all()) {
      refuse_itself(pair);
      const TimedSelection selection(pairs_.source().cluster(), pair.source, keep_times_);
      blaming_option("where", [&] {
        queries_.push_back(scan_of_table(pairs_.source(), pair.source, selection.text(), pairs_.where));
      });
      shares_.push_back(pairs_.split.share(context, pairs_.source().cluster(), queries_.back()));
    }
    schema_changes_ = missing_schema(pairs_, replication_);
    if (!context.saved().is_null()) restore(context.saved());
  }

  void start() override {
    if (!context_->may_write()) return;
    for (const std::string& statement : schema_changes_) {
      cluster::change_schema(pairs_.target(), statement, schema_host_.address(pairs_.target()));
    }
  }

  std::optional<engine::Batch> next() override {
    if (table_ == queries_.size()) return std::nullopt;
    if (!scanner_) begin_table();
    if (std::optional<Page> page = scanner_->next()) take(std::move(page->result));
    const bool due = writer_ && (writer_->is_full() || sending_.rate_limit || Clock::now() - flushed_ > kLongestWait);
    if (due || scanner_->finished()) flush();
    const double left =
        static_cast<double>(scanner_->tokens_left()) / static_cast<double>(width_of(shares_[table_]) | 1);
    context_->progress((static_cast<double>(table_) + 1 - left) / static_cast<double>(queries_.size()));
    if (scanner_->finished()) end_table();
    return engine::Batch();
  }

  Value save() override {
    flush();
    Value state =
        Value::map({{"tables", Value::string(fingerprint())}, {"table", Value::integer(static_cast<int64_t>(table_))}});
    const auto& position = scanner_ ? std::optional(scanner_->position()) : first_position_;
    if (position) state.set("position", position->save(pairs_.source().cluster().protocol_version()));
    return state;
  }

 private:
  [[nodiscard]] const TablePair& pair() const { return pairs_.all()[table_]; }

  void refuse_itself(const TablePair& pair) const {
    const bool same_name = pair.source.qualified_name() == pair.target.qualified_name();
    if (same_name && pairs_.source().cluster().hosts().front()->id == pairs_.target().cluster().hosts().front()->id) {
      throw option_error("target",
                         concat("the source and the target are the same table, ", pair.source.qualified_name()));
    }
  }

  [[nodiscard]] std::string fingerprint() const {
    std::string text;
    for (size_t i = 0; i < queries_.size(); ++i) text += pairs_.all()[i].source.id + queries_[i].statement->text;
    return concat(cql::murmur3(text)[0]);
  }

  void restore(const Value& saved) {
    if (saved["tables"].text != fingerprint()) {
      throw Error("cannot resume: the source's tables have changed since the copy began",
                  "run it again without --resume: what has been copied is not harmed by that");
    }
    table_ = saved["table"].as_integer();
    if (const Value* position = saved.find("position")) {
      first_position_ = ScanPosition::restore(*position, pairs_.source().cluster().protocol_version());
    }
  }

  void begin_table() {
    if (pairs_.is_keyspace())
      context_->note(concat("table ", table_ + 1, " of ", queries_.size(), ": ", pair().source.name));
    pairs_.scan.most_rows = context_->settings().batch_rows;
    scanner_.emplace(pairs_.source(), queries_[table_], first_position_.value_or(ScanPosition{shares_[table_]}),
                     pairs_.scan);
    first_position_.reset();
    if (keep_times_) reader_.emplace(pairs_.source(), pair().source, !pairs_.where.empty());
    if (!keep_times_) values_.emplace(pairs_.source().cluster(), pair().source, false);
    if (!context_->may_write()) return;
    writer_.emplace(pairs_.target(), pair().target, sending_, !pair().target_exists,
                    TimedWriter::Listener{[this](int64_t rows) { count(rows); },
                                          [this](size_t, const TimedRow& row, const auto& why) { reject(row, why); }});
  }

  void end_table() {
    count(0);
    writer_.reset();
    scanner_.reset();
    ++table_;
  }

  void take(cql::Result page) {
    if (!writer_) return count(page.row_count);
    if (writer_->is_empty()) flushed_ = Clock::now();
    if (keep_times_) return writer_->add(reader_->read(std::move(page)));
    TimedRows rows = values_->read(std::move(page));
    const Stamp stamp{next_write_time(), Stamp::kByDefault};
    for (TimedRow& row : rows.rows) restamp(pair().source, row, stamp);
    writer_->add(std::move(rows));
  }

  void flush() {
    if (writer_) writer_->flush();
  }

  void count(int64_t rows) {
    context_->written(rows);
    context_->count("table " + pair().source.name, rows);
  }

  void reject(const TimedRow& row, const std::string& reason) {
    const auto column = [](const std::string& text) {
      return must(arrow::MakeArrayFromScalar(arrow::StringScalar(text), 1));
    };
    const std::string table = pair().source.qualified_name();
    const engine::Batch batch{
        arrow::RecordBatch::Make(rejects_schema_, 1, {column(table), column(key_json(pair().source, row))}),
        {std::make_shared<const std::string>(table)}};
    const engine::Reject verdict{0, reason};
    context_->reject(batch, {&verdict, 1});
  }

  TablePairs pairs_;
  bool keep_times_ = true;
  SendOptions sending_;
  Value replication_;
  SchemaHost schema_host_;

  engine::Context* context_ = nullptr;
  engine::SchemaPtr rejects_schema_ = arrow::schema({{"table", arrow::utf8()}, {"key", arrow::utf8()}});
  std::vector<std::string> schema_changes_;
  std::vector<ScanQuery> queries_;
  std::vector<Ranges> shares_;
  size_t table_ = 0;
  std::optional<ScanPosition> first_position_;
  std::optional<Scanner> scanner_;
  std::optional<TimedReader> reader_;
  std::optional<TimedSelection> values_;
  std::optional<TimedWriter> writer_;
  Clock::time_point flushed_;
};

const bool kRegistered = engine::register_step<CassandraCopy>({
    .name = "cassandra_copy",
    .family = "cassandra",
    .summary = "Copies a table or a keyspace, with each cell's write time and TTL. It creates what the target lacks.",
    .outputs = {engine::rejects_output()},
});

}  // namespace
}  // namespace headrace::steps
