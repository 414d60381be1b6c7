#include "steps/schema/declared_schema.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "steps/schema/field_encoders.hpp"
#include "steps/schema/names.hpp"
#include "values/arrays.hpp"
#include "values/decoder.hpp"
#include "values/fields.hpp"
#include "values/fixed_point.hpp"
#include "values/inference.hpp"
#include "values/text_format.hpp"

namespace headrace::steps {
namespace {

using values::FieldPtr;

/// A field of the result, and the input's field that fills it.
struct Output {
  FieldPtr field;
  int input = 0;
  bool inferred = false;
  bool converted = false;
};

FieldPtr declared_field(const job::Schema::Field& field) {
  try {
    if (auto fixed_point = values::fixed_point_type(field.type))
      return arrow::field(field.name, std::move(fixed_point));
    return values::arrow_field(field.name, cql::parse_type(field.type));
  } catch (const Error& error) {
    throw Error(Diagnostic{.message = concat("field ", field.name, ": ", error.diagnostic().message),
                           .hint = error.diagnostic().hint,
                           .where = field.where,
                           .option = "schema"});
  }
}

std::shared_ptr<arrow::StringArray> texts_of(const arrow::Array& column) {
  return std::static_pointer_cast<arrow::StringArray>(values::plain(column));
}

std::vector<Output> declared_outputs(const job::Schema& declared, const arrow::Schema& input) {
  std::vector<std::string> names;
  for (const job::Schema::Field& field : declared.fields) names.push_back(field.name);
  const std::vector<std::string> present = input.field_names();
  const std::vector<std::optional<size_t>> matches = match_names(present, names);
  std::vector<Output> outputs;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto match = std::ranges::find(matches, i);
    if (match == matches.end()) {
      const std::string near = did_you_mean(names[i], present);
      throw Error(
          Diagnostic{.message = concat("the schema declares ", quote(names[i]), ", but the rows have no such field"),
                     .hint = near.empty() ? concat("they have ", join(present)) : near,
                     .where = declared.fields[i].where,
                     .option = "schema"});
    }
    Output output{declared_field(declared.fields[i]), static_cast<int>(match - matches.begin())};
    const FieldPtr& from = input.field(output.input);
    const cql::Type type = values::cql_type(*output.field);
    output.converted =
        !from->type()->Equals(*output.field->type()) || values::is_wire(*from) || values::cql_type(*from) != type;
    // Text may get its final type from a later step, which then needs to know how its file spells values.
    if (!output.converted && type.kind == cql::Kind::kText) {
      output.field = output.field->WithMetadata(from->WithMergedMetadata(output.field->metadata())->metadata());
    }
    outputs.push_back(std::move(output));
  }
  for (int i = 0; i < input.num_fields() && (declared.dynamic || names.empty()); ++i) {
    if (!matches[static_cast<size_t>(i)]) outputs.push_back({input.field(i), i});
  }
  return outputs;
}

void infer(Output& output, const std::vector<engine::Batch>& sample) {
  if (!values::is_plain_text(*output.field)) return;
  values::TypeInference inference(values::text_format(*output.field));
  for (const engine::Batch& batch : sample) {
    const auto column = batch.rows ? batch.rows->GetColumnByName(output.field->name()) : nullptr;
    if (column) inference.observe(*texts_of(*column));
  }
  if (inference.type().kind == cql::Kind::kText) return;
  output = {values::arrow_field(output.field->name(), inference.type()), output.input, true, true};
}

/// An inferred field needs no settling: a value in another spelling is a misfit.
FieldPtr with_nothing_open(const FieldPtr& field) {
  values::TextFormat format = values::text_format(*field);
  format.date_order = values::DateOrder::kYearFirst;
  format.decimal_mark = values::DecimalMark::kPoint;
  format.epoch_unit = values::EpochUnit::kMilliseconds;
  return values::with_text_format(field, format, {});
}

}  // namespace

struct DeclaredSchema::Plan {
  engine::SchemaPtr schema;
  std::vector<Output> outputs;
  std::vector<values::Decoder> decoders;  ///< For the outputs that are converted, as are the encoders.
  FieldEncoders encoders;
};

DeclaredSchema::DeclaredSchema(engine::Context& context, const job::Schema& declared, const engine::SchemaPtr& input,
                               const std::vector<engine::Batch>& sample) {
  std::vector<Output> outputs = declared_outputs(declared, *input);
  arrow::FieldVector fields;
  std::vector<FieldTarget> targets;
  std::vector<values::Decoder> decoders;
  for (Output& output : outputs) {
    if (declared.infer) infer(output, sample);
    fields.push_back(output.field);
    if (!output.converted) continue;
    const cql::Type type = values::cql_type(*output.field);
    const FieldPtr& from = input->field(output.input);
    targets.push_back({output.inferred ? with_nothing_open(from) : from, output.field->name(), type});
    decoders.emplace_back(output.field->name(), type);
  }
  plan_ = std::make_shared<Plan>(arrow::schema(std::move(fields), input->metadata()), std::move(outputs),
                                 std::move(decoders), FieldEncoders(context, std::move(targets)));
}

const engine::SchemaPtr& DeclaredSchema::schema() const { return plan_->schema; }

DeclaredSchema::Result DeclaredSchema::apply(const engine::Batch& batch) const {
  Result result;
  arrow::ArrayVector columns;
  size_t next = 0;
  for (const Output& output : plan_->outputs) {
    columns.push_back(batch.rows->column(output.input));
    if (!output.converted) continue;
    const auto refuse = [&](std::vector<values::Problem> problems) {
      for (values::Problem& problem : problems) {
        problem.reason = concat("column ", output.field->name(), ": ", problem.reason);
      }
      add_rejects(std::move(problems), result.rejects);
    };
    if (output.inferred) refuse(values::misfits(values::cql_type(*output.field), *texts_of(*columns.back())));
    values::WireColumn wire = plan_->encoders.encode(next, *columns.back());
    add_rejects(std::move(wire.problems), result.rejects);
    const auto& type = output.field->type();
    values::ArrowColumn typed = arrow::is_decimal(type->id()) ? values::to_fixed_point(*wire.array, type)
                                                              : plan_->decoders[next].decode(*wire.array);
    refuse(std::move(typed.problems));
    columns.back() = std::move(typed.array);
    ++next;
  }
  const auto rows = arrow::RecordBatch::Make(plan_->schema, batch.size(), std::move(columns));
  result.batch = without_rejects({rows, batch.origin}, result.rejects);
  return result;
}

engine::Batch without_rejects(const engine::Batch& batch, std::span<const engine::Reject> rejects) {
  if (rejects.empty()) return batch;
  std::vector<int64_t> rows;
  auto reject = rejects.begin();
  for (int64_t row = 0; row < batch.size(); ++row) {
    if (reject != rejects.end() && reject->row == row) {
      ++reject;
    } else {
      rows.push_back(row);
    }
  }
  return batch.take(rows);
}

engine::SchemaPtr declared_fields(const job::Schema& declared) {
  arrow::FieldVector fields;
  for (const job::Schema::Field& field : declared.fields) fields.push_back(declared_field(field));
  return arrow::schema(std::move(fields));
}

}  // namespace headrace::steps
