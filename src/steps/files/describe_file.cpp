#include "steps/files/describe_file.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <unordered_set>

#include "base/text.hpp"
#include "steps/files/read/file_scan.hpp"
#include "values/fields.hpp"
#include "values/formatter.hpp"
#include "values/inference.hpp"

namespace headrace::steps {
namespace {

using job::Value;

constexpr int64_t kSampleRows = 65536;
constexpr int64_t kSampleChunks = 32;
constexpr int64_t kRowsShown = 5;
constexpr size_t kProblemsShown = 3;

struct Sample {
  std::vector<engine::Batch> batches;
  std::vector<std::string> problems;
  int64_t rows = 0;
  bool complete = false;
};

struct Column {
  std::string name;
  cql::Type type;
  bool unique = true;  ///< In the sample, and never null.
  std::vector<Value> first_values;
};

Sample take_sample(FileSet& files) {
  Sample sample;
  FileScan scan(files);
  for (int64_t chunks = 0; sample.rows < kSampleRows && chunks < kSampleChunks; ++chunks) {
    const std::optional<Chunk> chunk = scan.next(kSampleRows - sample.rows);
    sample.complete = !chunk;
    if (!chunk) break;
    if (chunk->size() > 0) sample.batches.push_back(chunk->good);
    sample.rows += chunk->size();
    const engine::Origin& origin = chunk->bad.origin;
    for (int64_t i = 0; i < std::ssize(chunk->malformed) && sample.problems.size() < kProblemsShown; ++i) {
      sample.problems.push_back(
          concat(*origin.source, ':', origin.line(i), ": ", chunk->malformed[i].reason.substr(0, 200)));
    }
  }
  return sample;
}

Column examine(const arrow::Field& field, int index, const Sample& sample) {
  Column column{field.name()};
  const values::Formatter formatter(field, values::Syntax::kText);
  values::TypeInference inference(values::text_format(field));
  std::unordered_set<std::string> seen;
  for (const engine::Batch& batch : sample.batches) {
    const auto texts = formatter.format(*batch.rows->column(index));
    if (values::is_plain_text(field)) inference.observe(*texts);
    for (int64_t row = 0; row < texts->length() && std::ssize(column.first_values) < kRowsShown; ++row) {
      column.first_values.push_back(texts->IsNull(row) ? Value{} : Value::string(texts->GetString(row)));
    }
    for (int64_t row = 0; row < texts->length() && column.unique; ++row) {
      column.unique = texts->IsValid(row) && texts->value_length(row) > 0 && seen.insert(texts->GetString(row)).second;
    }
  }
  column.type = values::is_plain_text(field) ? inference.type() : values::cql_type(field);
  return column;
}

/// `Order Id` as `order_id`, which needs no quotes and still matches the field.
std::string plain_name(std::string name) {
  for (char& c : name) c = c == ' ' || c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name;
}

/// Names each struct after its column, and adds the statements that create those types.
void name_user_types(cql::Type& type, const std::string& name, std::string& statements) {
  for (size_t i = 0; i < type.elements.size(); ++i)
    name_user_types(type.elements[i], concat(name, '_', i + 1), statements);
  if (type.kind != cql::Kind::kUserType) return;
  if (type.name.empty()) type.name = name;
  type.keyspace.clear();
  std::vector<std::string> fields;
  for (size_t i = 0; i < type.fields.size(); ++i)
    fields.push_back(concat(cql::identifier(type.fields[i]), ' ', type.elements[i].text()));
  const std::string statement = concat("CREATE TYPE ", cql::identifier(type.name), " (", join(fields), ");\n");
  if (!statements.contains(statement)) statements += statement;
}

std::string table_name(const InputFile& file) {
  constexpr size_t kLongestName = 48;
  std::string name = plain_name(std::filesystem::path(kind_by_name(file.name()).stem).filename());
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return cql::identifier(name.substr(0, kLongestName));
}

std::string create_table(const InputFile& file, std::vector<Column>& columns) {
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back(plain_name(column.name));
  if (std::unordered_set(names.begin(), names.end()).size() < names.size()) {
    std::ranges::transform(columns, names.begin(), &Column::name);
  }
  std::string types;
  std::string body;
  for (size_t i = 0; i < columns.size(); ++i) {
    name_user_types(columns[i].type, names[i] + "_type", types);
    body += concat("  ", cql::identifier(names[i]), ' ', columns[i].type.text(), ",\n");
  }
  const auto key = std::ranges::find_if(columns, [](const Column& column) {
    return column.unique && column.type.elements.empty() && column.type.kind != cql::Kind::kDuration;
  });
  const bool found = key != columns.end();
  return concat(types, "CREATE TABLE ", table_name(file), " (\n", body, "  PRIMARY KEY (",
                cql::identifier(names[found ? key - columns.begin() : 0]), ")  -- ",
                found ? "a guess: it is unique in the rows seen"
                      : "choose a key: no column is unique, and rows with one key overwrite each other",
                "\n);");
}

Value dialect_of(const FileKind& kind, const FileLayout& layout) {
  Value dialect;
  dialect.set("format", Value::string(std::string(format_name(kind.format))));
  if (!layout.encoding.empty()) dialect.set("encoding", Value::string(layout.encoding));
  if (!layout.csv) return dialect;
  const auto shown = [](std::optional<char> c) {
    return Value::string(!c ? "none" : *c == '\t' ? "tab" : std::string(1, *c));
  };
  dialect.set("separator", shown(layout.csv->separator));
  dialect.set("quote", shown(layout.csv->quote));
  if (layout.csv->escape) dialect.set("escape", shown(layout.csv->escape));
  dialect.set("header", Value::boolean(layout.header_line > 0));
  if (layout.header_line > 1) dialect.set("skip_rows", Value::integer(layout.header_line - 1));
  return dialect;
}

/// Text as it is if a terminal shows it so, and else in quotes with escapes.
std::string for_terminal(const std::string& text) {
  const std::string quoted = quote(text);
  return !text.empty() && text != "null" && quoted == concat('"', text, '"') ? text : quoted;
}

std::string as_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], count_characters(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      text += concat("  ", row[i], i + 1 < row.size() ? std::string(widths[i] - count_characters(row[i]), ' ') : "\n");
    }
  }
  return text;
}

}  // namespace

Value describe_file(const ReadOptions& options) {
  options.check();
  FileSet files(options, {}, {});
  const InputFile& first = files.files().front();
  if (files.schema()->num_fields() == 0) throw Error(concat(first.name(), " has no columns"));
  Sample sample = take_sample(files);
  sample.problems.insert(sample.problems.begin(), files.notes().begin(), files.notes().end());

  std::vector<Column> columns;
  for (const auto& field : files.schema()->fields())
    columns.push_back(examine(*field, static_cast<int>(columns.size()), sample));
  const std::string statement = create_table(first, columns);
  Value fields = Value::list();
  Value rows = Value::list(std::vector(std::min(sample.rows, kRowsShown), Value::list()));
  for (const Column& column : columns) {
    fields.items.push_back(
        Value::map({{"name", Value::string(column.name)}, {"type", Value::string(column.type.text())}}));
    for (size_t row = 0; row < rows.items.size(); ++row) rows.items[row].items.push_back(column.first_values[row]);
  }
  return Value::map({{"files", Value::integer(std::ssize(files.files()))},
                     {"dialect", dialect_of(options.kind(first.place.path), files.layout(0))},
                     {"fields", std::move(fields)},
                     {"rows", std::move(rows)},
                     {"rows_seen", Value::integer(sample.rows)},
                     {"complete", Value::boolean(sample.complete)},
                     {"problems", Value::strings(sample.problems)},
                     {"create_table", Value::string(statement)}});
}

std::string file_description_text(const Value& description) {
  std::vector<std::vector<std::string>> dialect;
  for (const auto& entry : description["dialect"].entries) dialect.push_back({entry.key, entry.value.text});
  std::vector<std::vector<std::string>> fields;
  std::vector<std::vector<std::string>> rows(1);
  for (const Value& field : description["fields"].items) {
    fields.push_back({rows[0].emplace_back(for_terminal(field["name"].text)), field["type"].text});
  }
  for (const Value& row : description["rows"].items) {
    auto& cells = rows.emplace_back();
    for (const Value& cell : row.items) cells.push_back(cell.is_null() ? "null" : for_terminal(cell.text));
  }

  const int64_t files = description["files"].as_integer();
  std::string text =
      concat(files == 1 ? "Dialect" : concat("Dialect of the first of ", files, " files"), '\n', as_table(dialect),
             "\nFields, from ", description["complete"].as_boolean() ? "all " : "the first ",
             description["rows_seen"].text, " rows\n", as_table(fields), "\nFirst rows\n", as_table(rows));
  if (!description["problems"].items.empty()) text += "\nNotes\n";
  for (const Value& problem : description["problems"].items) text += concat("  ", problem.text, '\n');
  text += concat('\n', description["create_table"].text, '\n');
  std::ranges::replace_if(text, [](unsigned char c) { return c != '\n' && std::iscntrl(c) != 0; }, '?');
  return text;
}

}  // namespace headrace::steps
