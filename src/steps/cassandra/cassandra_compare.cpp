#include <filesystem>

#include "engine/registry.hpp"
#include "steps/cassandra/compare/difference_rows.hpp"
#include "steps/cassandra/connection.hpp"
#include "steps/cassandra/timed/backup_format.hpp"

namespace headrace::steps {
namespace {

class CassandraCompare final : public engine::Operator {
 public:
  void declare(job::Options& options) override {
    options.group("Connection");
    cassandra_.declare(options);
    scan_.declare(options);
    options.group("Fields");
    row_options_.declare_mapping(options);
    options.add("unknown_fields", row_options_.unknown_fields,
                {{"fail", UnknownFields::kFail}, {"ignore", UnknownFields::kIgnore}},
                "What to do about a field that the table lacks.");
    compare_.declare(options);
  }

  void check() const override {
    cassandra_.check();
    std::ignore = cassandra_.table_name();
    row_options_.check();
    compare_.check();
  }

  [[nodiscard]] engine::Traits traits(const std::string& /*name*/) const override {
    engine::Traits traits = compare_.traits();
    traits.why_whole = "a comparison with a table needs all the rows";
    return traits;
  }

  void open(engine::Context& context) override {
    context_ = &context;
    rows_.emplace(context, compare_);
    if (context.offline()) return;
    session_ = cassandra_.open(context);
    layout_ = cassandra_.read_table(*session_);
    if (is_backup(*context.input_schema())) {
      if (compare_.repair) {
        throw option_error("repair", "a repair would write a backup's cells without their times and TTLs",
                           "restore it with load, which writes only what is newer");
      }
      row_options_.unknown_fields = UnknownFields::kIgnore;
    }
    sorter_.emplace(context, row_options_, layout_, [this](int64_t rows) {
      unaccepted_ -= rows;
      context_->filtered(rows);
    });
    layout_.columns = sorter_->columns();
    query_ = scan_of_table(*session_, layout_, column_list(layout_, layout_.columns.size()));
    if (!query_.splits()) throw Error(concat("rows cannot be compared with this table, because ", query_.why_whole));
  }

  void start() override {
    std::filesystem::create_directories(context_->settings().scratch);
    sorter_->start(context_->settings().scratch);
  }

  void consume(const engine::Batch& batch, size_t /*input*/) override {
    unaccepted_ += batch.size();
    sorter_->add(batch);
  }

  void flush() override { sorter_->flush(); }

  void finish() override {
    // A row that could not be read would count as extra.
    if (compare_.delete_extra && unaccepted_ > 0) {
      throw option_error("delete_extra", "rows of the input were rejected, so nothing is repaired or deleted",
                         "correct them first");
    }
    Comparison comparison(*context_, compare_, nullptr, std::make_unique<SortedInputCursor>(*sorter_, layout_),
                          *session_, std::make_unique<TableCursor>(*session_, layout_, query_, Ranges{{}}, scan_),
                          true);
    while (const auto differences = comparison.next()) {
      if (context_->cancelled()) throw Error("cancelled");
      context_->emit(rows_->of_rows(layout_, *differences));
    }
    rows_->finish();
  }

 private:
  CassandraOptions cassandra_;
  ScanOptions scan_;
  RowOptions row_options_;
  CompareOptions compare_;

  engine::Context* context_ = nullptr;
  std::optional<DifferenceRows> rows_;
  std::unique_ptr<cluster::Session> session_;
  cluster::Table layout_;
  ScanQuery query_;
  int64_t unaccepted_ = 0;
  std::optional<SstableSorter> sorter_;
};

const bool kRegistered = engine::register_step<CassandraCompare>({
    .name = "cassandra_compare",
    .family = "cassandra",
    .summary = "Compares its incoming rows with a table, as cassandra_diff compares two tables.",
    .outputs = {engine::main_output(), engine::rejects_output()},
});

}  // namespace
}  // namespace headrace::steps
