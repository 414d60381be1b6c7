#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "engine/registry.hpp"
#include "steps/cache/spool.hpp"
#include "steps/schema/field_options.hpp"
#include "steps/sql/duckdb.hpp"
#include "steps/sql/query_plan.hpp"
#include "steps/sql/spellings.hpp"
#include "steps/sql/sql_fields.hpp"
#include "values/arrays.hpp"
#include "values/text_format.hpp"

namespace headrace::steps {
namespace {

using Ingest = DatabaseConnection::Ingest;

/// The step's name. Only where two of its outputs are read is `big.otherwise` called `big_otherwise`.
std::string table_name(const engine::Input& input, const std::vector<engine::Input>& all) {
  const auto step_of = [](const engine::Input& link) { return link.name.substr(0, link.name.find('.')); };
  if (std::ranges::count(all, step_of(input), step_of) == 1) return step_of(input);
  std::string name = input.name;
  std::ranges::replace(name, '.', '_');
  return name;
}

class Sql final : public engine::Operator {
 public:
  void declare(job::Options& options) override {
    options.add("query", query_, "One SELECT statement in DuckDB's SQL. Each input is a table, named after its step.")
        .required()
        .as(job::Role::kSql);
  }

  [[nodiscard]] engine::Traits traits(const std::string& /*name*/) const override {
    return {.recovery = engine::Recovery::kRestart,
            .row_for_row = false,
            .why_whole = "an sql step needs all the rows, and each player has only its share"};
  }

  void open(engine::Context& context) override {
    context_ = &context;
    for (const auto& input : context.inputs()) {
      if (input.schema->num_fields() == 0) {
        throw option_error("from", concat(input.name, " has no rows, and so its fields are unknown"),
                           "give it a schema");
      }
      Table& table = tables_.emplace_back(table_name(input, context.inputs()));
      for (const auto& field : input.schema->fields()) table.fields.emplace_back(field, true);
      table.digits.resize(table.fields.size());
    }
    blaming_option("query", [&] { plan(); });
    context.set_schema(schema_);
  }

  void start() override {
    const engine::Settings& settings = context_->settings();
    std::filesystem::create_directories(settings.scratch);
    connection_.emplace(query_database(settings.memory_limit, concat(settings.scratch, "/sql-", context_->name())));
    for (Table& table : tables_) {
      // The type of a decimal column is known only once all its values are.
      if (std::ranges::any_of(table.fields, &SqlInput::has_decimals)) {
        table.waiting.emplace(*context_);
      } else {
        connection_->ingest(table.name, sql_layout(table.fields), Ingest::kCreate);
      }
    }
  }

  void consume(const engine::Batch& batch, size_t input) override {
    Table& table = tables_[input];
    table.rows += batch.size();
    if (!table.waiting) return store(table, *batch.rows);
    for (size_t i = 0; i < table.fields.size(); ++i) {
      table.digits[i].widen(table.fields[i].measure(batch.rows->columns()[i]));
    }
    show_spellings(table, *batch.rows, &Spellings::survey);
    table.waiting->append(batch.rows);
  }

  void finish() override {
    const std::jthread watcher = connection_->cancel_when([this] { return context_->cancelled(); });
    for (Table& table : tables_) complete(table);
    blaming_option("query", [&] {
      try {
        answer();
      } catch (const Error& error) {
        const bool memory = std::string_view(error.what()).starts_with("Out of Memory");
        throw Error(short_message(error.what()), memory ? "raise the job's memory_limit" : error.diagnostic().hint);
      }
    });
  }

 private:
  struct Table {
    std::string name;
    std::vector<SqlInput> fields;
    std::vector<Digits> digits;
    std::optional<Spool> waiting;
    int64_t rows = 0;
    std::optional<size_t> row_numbers;  ///< The result column that has them.
  };

  struct Output {
    SqlResult result;
    std::vector<TableColumn> origins;
    std::optional<Spellings> spellings;
    std::optional<size_t> row_numbers;
  };

  Table& table_of(const TableColumn& column) { return *std::ranges::find(tables_, column.table, &Table::name); }
  SqlInput& field_at(const TableColumn& column) { return table_of(column).fields[column.index]; }

  /// Binds the query to empty tables, to learn its results and which fields it computes on.
  void plan() {
    const DatabaseConnection connection(planning_database());
    std::vector<std::string> names;
    for (const Table& table : tables_) {
      connection.ingest(table.name, sql_layout(table.fields), Ingest::kCreate);
      for (const SqlInput& input : table.fields) names.push_back(input.field()->name());
    }
    plan_ = plan_query(connection, query_, names);
    const auto layout =
        connection.prepare(concat("FROM query(", sql_string(plan_.text), ") LIMIT 0")).query()->schema();

    for (Table& table : tables_) {
      if (hands_on_decimals(table) && add_row_numbers(connection, plan_, table.name)) {
        table.row_numbers = plan_.results.size() - 1;
      }
    }
    std::vector<QueryPlan::Result> results;
    std::vector<SqlInput> all;
    for (int i = 0; i < layout->num_fields(); ++i) results.push_back(with_alike_origins(plan_.result(i)));
    for (Table& table : tables_) {
      for (size_t i = 0; i < table.fields.size(); ++i) {
        table.fields[i] = SqlInput(table.fields[i].field(), plan_.computes_on({table.name, i}));
        all.push_back(table.fields[i]);
      }
    }
    arrow::FieldVector fields;
    for (const auto& result : layout->fields()) {
      outputs_.push_back(make_output(*result, results[outputs_.size()], all));
      fields.push_back(outputs_.back().result.field());
    }
    schema_ = arrow::schema(std::move(fields));
  }

  /// Whether the query both computes on decimals of the table and gives them as they are.
  [[nodiscard]] bool hands_on_decimals(const Table& table) const {
    return std::ranges::any_of(plan_.computed, [&](const TableColumn& column) {
      return column.table == table.name && column.index < table.fields.size() &&
             table.fields[column.index].is_decimal() &&
             std::ranges::contains(plan_.results, QueryPlan::Result{{column}});
    });
  }

  /// A union of fields of different kinds is a computed column.
  QueryPlan::Result with_alike_origins(const QueryPlan::Result& result) {
    const auto alike = [&](const TableColumn& origin) {
      return values::same_kind_of_values(*field_at(origin).field(), *field_at(result.origins[0]).field());
    };
    if (std::ranges::all_of(result.origins, alike)) return result;
    plan_.computed.insert(result.origins.begin(), result.origins.end());
    return {};
  }

  Output make_output(const arrow::Field& result, const QueryPlan::Result& planned, const std::vector<SqlInput>& all) {
    if (planned.origins.empty()) return {SqlResult(result, all, planned.cast)};
    const SqlInput& origin = field_at(planned.origins[0]);
    // Reading ahead in one source says nothing about the values of another.
    const auto field = planned.origins.size() == 1 ? origin.field() : values::without_text_format(origin.field());
    Output output{SqlResult(result, field), planned.origins};
    if (origin.is_decimal()) {
      if (planned.origins.size() == 1) output.row_numbers = table_of(planned.origins[0]).row_numbers;
      output.spellings.emplace(output.row_numbers.has_value());
    }
    return output;
  }

  void show_spellings(const Table& table, const arrow::RecordBatch& rows,
                      void (Spellings::*show)(const arrow::StringArray&)) {
    for (Output& output : outputs_) {
      for (const auto& [name, index] : output.origins) {
        if (!output.spellings || name != table.name) continue;
        (*output.spellings.*show)(static_cast<const arrow::StringArray&>(*values::plain(*rows.columns()[index])));
      }
    }
  }

  void store(const Table& table, const arrow::RecordBatch& rows) {
    connection_->ingest(table.name, sql_rows(table.fields, rows.columns(), table.digits), Ingest::kAppend);
  }

  void complete(Table& table) {
    if (table.waiting) {
      connection_->ingest(table.name, sql_rows(table.fields, {}, table.digits), Ingest::kCreate);
      while (const auto rows = table.waiting->pop()) {
        show_spellings(table, *rows, &Spellings::remember);
        store(table, *rows);
      }
    }
    // DuckDB's driver does not report a failure in the last part of an ingestion.
    const std::string stored = query_text(*connection_, "SELECT count(*)::VARCHAR FROM " + sql_name(table.name));
    if (stored != std::to_string(table.rows)) {
      throw Error(concat("DuckDB stored only ", stored, " of the ", table.rows, " rows of ", table.name),
                  "check the free disk space, or raise the job's memory_limit");
    }
  }

  void answer() {
    // The decimals have their true types now, which may leave no room for what the query does with them.
    const auto reader = connection_->prepare(plan_query(*connection_, plan_.text, {}).text).query();
    while (const auto rows = read_rows(*reader, context_->settings().batch_rows)) {
      std::vector<ArrayPtr> columns;
      for (const Output& output : outputs_) {
        const ArrayPtr column = output.result.from_sql(rows->columns()[columns.size()]);
        const ArrayPtr row_numbers = output.row_numbers ? rows->columns()[*output.row_numbers] : nullptr;
        columns.push_back(output.spellings ? output.spellings->restore(column, row_numbers) : column);
      }
      context_->emit({arrow::RecordBatch::Make(schema_, rows->num_rows(), std::move(columns))});
    }
  }

  std::string query_;

  engine::Context* context_ = nullptr;
  std::vector<Table> tables_;
  QueryPlan plan_;
  std::vector<Output> outputs_;
  engine::SchemaPtr schema_;
  std::optional<DatabaseConnection> connection_;
};

const bool kRegistered = engine::register_step<Sql>({
    .name = "sql",
    .family = "sql",
    .summary = "Runs a query over all the rows of its inputs: joins, aggregates, sorts, windows and distinct. "
               "Past the memory limit it spills to disk.",
    .outputs = {engine::main_output()},
    .separate_inputs = true,
    .optional_input = true,
});

}  // namespace
}  // namespace headrace::steps
