#include "steps/files/read/file_set.hpp"

#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <strings.h>

#include <algorithm>
#include <filesystem>

#include "base/arrow_status.hpp"
#include "steps/schema/names.hpp"

namespace headrace::steps {
namespace {

constexpr size_t kMaxNotes = 10;

bool is_reject_column(std::string_view name) {
  return name == engine::kRejectSource || name == engine::kRejectLine || name == engine::kRejectReason;
}

/// Says what to do with a file that would otherwise be refused only as invalid text.
void refuse_foreign_format(const InputFile& file) {
  const std::string ending = std::filesystem::path(file.place.path).extension();
  for (const char* foreign : {".xlsx", ".xls", ".ods", ".zip", ".xz", ".avro", ".orc"}) {
    if (strcasecmp(ending.c_str(), foreign) != 0) continue;
    throw Error(concat("cannot read ", file.name(), ": ", foreign, " is not a format that Headrace knows"),
                "save or unpack it as CSV, JSON, Parquet or Arrow");
  }
}

/// A field that holds the values of both, unchanged.
std::shared_ptr<arrow::Field> widen(const arrow::Field& column, const std::shared_ptr<arrow::Field>& field,
                                    const InputFile& file) {
  auto allowed = arrow::Field::MergeOptions::Permissive();
  allowed.promote_decimal_to_float = false;
  auto merged = column.MergeWith(field->WithName(column.name()), allowed);
  if (!merged.ok()) {
    throw Error(concat("the column ", quote(field->name()), " is ", field->type()->ToString(), " in ", file.name(),
                       ", and ", column.type()->ToString(), " in the files before it"),
                "read these files in separate steps");
  }
  return *merged;
}

}  // namespace

FileSet::FileSet(ReadOptions options, const std::string& step, Cancelled cancelled)
    : options_(std::move(options)), cancelled_(std::move(cancelled)) {
  InputFiles found = find_input_files(options_.paths, options_.format != FileFormat::kAuto);
  files_ = std::move(found.files);
  has_pipe_ = std::ranges::any_of(files_, &InputFile::is_pipe);
  if (!found.passed_over.empty()) {
    notes_.push_back(concat("not reading ", found.passed_over.front(),
                            found.passed_over.size() > 1 ? concat(" and ", found.passed_over.size() - 1, " more") : "",
                            ": the ending names no format"));
  }

  arrow::FieldVector columns;
  values::TextFormat format = options_.text_format();
  for (size_t i = 0; i < files_.size(); ++i) {
    if (cancelled_ && cancelled_()) throw Error("the run was stopped");
    const InputFile& file = files_[i];
    if (options_.format == FileFormat::kAuto) refuse_foreign_format(file);
    std::unique_ptr<FileReader> reader = make_reader(i, nullptr);
    Member& member =
        members_.emplace_back(std::make_shared<std::string>(file.name()), reader->schema(), reader->layout());
    if (file.is_pipe) member.pipe = std::move(reader);
    add_columns(file, member, columns);

    const FileLayout& layout = member.layout;
    // Rejects lack the values that showed their source's decimal mark, and those that had a type are spelt anew.
    const bool are_rejects = member.schema->GetFieldIndex(std::string(engine::kRejectReason)) >= 0;
    format.comma_likely |= are_rejects || (layout.csv && layout.csv->separator == ';');
    const auto& first = members_.front().layout.csv;
    const bool has_values = member.schema->num_fields() > 0;
    format.mixed_habits |= are_rejects;
    format.mixed_habits |= has_values && (!layout.csv || (first && first->separator != layout.csv->separator));
    const std::string note = has_values ? layout.note : "the file has no rows";
    if (!note.empty()) notes_.push_back(concat(file.name(), ": ", note));
  }
  if (const size_t all = notes_.size(); all > kMaxNotes) {
    notes_.resize(kMaxNotes);
    notes_.back() =
        concat(all - kMaxNotes + 1, " more files have notes such as these; `headrace describe` shows a file's");
  }
  for (auto& column : columns) column = values::with_text_format(column->WithNullable(true), format, step);
  schema_ = arrow::schema(std::move(columns));
}

FileSet::~FileSet() = default;

std::unique_ptr<FileReader> FileSet::make_reader(size_t file, engine::SchemaPtr known_schema) const {
  const ReadRequest request{files_[file], options_, options_.kind(files_[file].place.path), cancelled_,
                            std::move(known_schema)};
  if (request.kind.delimited()) return open_csv(request);
  if (request.kind.format == FileFormat::kParquet) return open_parquet(request);
  return request.kind.format == FileFormat::kArrow ? open_arrow(request) : open_json(request);
}

void FileSet::add_columns(const InputFile& file, Member& member, arrow::FieldVector& columns) const {
  arrow::FieldVector fields = member.schema->fields();
  for (const auto& [name, value] : file.partition) {
    fields.push_back(member.schema->GetFieldIndex(name) < 0 ? arrow::field(name, arrow::utf8()) : nullptr);
  }
  std::vector<std::string> names;
  for (auto& field : fields) {
    if (field && !options_.keep_reject_columns && is_reject_column(field->name())) field = nullptr;
    if (field) names.push_back(field->name());
  }
  if (!member.schema->HasDistinctFieldNames()) {
    throw Error("two columns have the same name", {}, {file.name()});
  }

  const auto matches = match_names(names, arrow::Schema(columns).field_names());
  auto match = matches.begin();
  for (const auto& field : fields) {
    if (!field) {
      member.places.push_back(-1);
      continue;
    }
    const size_t place = (match++)->value_or(columns.size());
    if (place == columns.size()) columns.push_back(field);
    if (!columns[place]->type()->Equals(field->type())) columns[place] = widen(*columns[place], field, file);
    member.places.push_back(static_cast<int>(place));
  }
  if (columns.size() > kMaxFileColumns)
    throw Error(concat("there are more than ", kMaxFileColumns, " columns"), {}, {file.name()});
}

std::unique_ptr<FileReader> FileSet::open(size_t file) {
  Member& member = members_[file];
  if (files_[file].is_pipe) return std::move(member.pipe);
  std::unique_ptr<FileReader> reader = make_reader(file, member.schema);
  if (!reader->schema()->Equals(member.schema)) throw Error(concat(*member.name, " changed while the job was running"));
  return reader;
}

void FileSet::conform(size_t file, engine::Batch& batch) const {
  if (!batch.rows) return;
  const Member& member = members_[file];
  const int own_columns = batch.rows->num_columns();
  arrow::ArrayVector columns(schema_->num_fields());
  for (int i = 0; i < std::ssize(member.places); ++i) {
    if (member.places[i] < 0) continue;
    if (i < own_columns) {
      columns[member.places[i]] = batch.rows->column(i);
    } else if (const auto& value = files_[file].partition[i - own_columns].second) {
      columns[member.places[i]] = must(arrow::MakeArrayFromScalar(arrow::StringScalar(*value), batch.size()));
    }
  }
  for (int i = 0; i < schema_->num_fields(); ++i) {
    const auto& field = schema_->field(i);
    if (!columns[i]) {
      columns[i] = must(arrow::MakeArrayOfNull(field->type(), batch.size()));
    } else if (!columns[i]->type()->Equals(field->type())) {
      columns[i] =
          must(arrow::compute::Cast(*columns[i], field->type()),
               concat("the column ", quote(field->name()), " of ", *member.name, " does not fit the other files'"));
    }
  }
  batch.rows = arrow::RecordBatch::Make(schema_, batch.size(), std::move(columns));
  batch.origin.source = member.name;
}

}  // namespace headrace::steps
