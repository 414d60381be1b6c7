#include "steps/cassandra/rows/json_rows.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <simdjson.h>

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "base/arrow_status.hpp"
#include "steps/cassandra/cql_text.hpp"
#include "steps/cassandra/rows/collected_fields.hpp"
#include "steps/schema/names.hpp"
#include "values/json_text.hpp"

namespace headrace::steps {
namespace {

struct Member {
  std::string_view key;
  std::optional<std::string_view> value;
};

/// The members point into the parser and the text.
simdjson::error_code read_members(simdjson::ondemand::parser& parser, std::string& text, std::vector<Member>& members) {
  text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  simdjson::ondemand::document document;
  simdjson::ondemand::object object;
  if (const auto error = parser.iterate(text.data(), text.size(), text.capacity()).get(document)) return error;
  if (const auto error = document.get_object().get(object)) return error;
  for (auto field : object) {
    std::string_view key;
    std::string_view value;
    simdjson::ondemand::json_type type{};
    if (const auto error = field.unescaped_key().get(key)) return error;
    if (const auto error = field.value().type().get(type)) return error;
    const bool is_string = type == simdjson::ondemand::json_type::string;
    if (const auto error = (is_string ? field.value().get_string() : field.value().raw_json()).get(value)) return error;
    if (!is_string) value = value.substr(0, value.find_last_not_of(" \t\r\n") + 1);
    // The parser passes over a bare word or number without looking at it.
    const bool is_bare = !is_string && !value.starts_with('{') && !value.starts_with('[');
    if (is_bare && value != "null" && value != "true" && value != "false" && !values::is_json_number(value)) {
      return simdjson::TAPE_ERROR;
    }
    members.push_back({key, !is_string && value == "null" ? std::nullopt : std::optional(value)});
  }
  return document.at_end() ? simdjson::SUCCESS : simdjson::TRAILING_CONTENT;
}

class KeyColumns {
 public:
  explicit KeyColumns(const std::vector<std::string>& columns) : columns_(columns) {}

  std::optional<size_t> find(std::string_view key) {
    const auto [known, is_new] = known_.try_emplace(std::string(key));
    if (is_new) known->second = match(known->first);
    return known->second;
  }

 private:
  [[nodiscard]] std::optional<size_t> match(const std::string& key) const {
    const bool is_quoted = key.size() > 1 && key.starts_with('"') && key.ends_with('"');
    const std::string name = is_quoted ? CqlToken{CqlToken::Kind::kQuotedName, key}.name() : key;
    return match_names({&name, 1}, columns_).front();
  }

  const std::vector<std::string>& columns_;
  std::unordered_map<std::string, std::optional<size_t>> known_;
};

}  // namespace

JsonRows split_json(const arrow::StringArray& texts, const std::vector<std::string>& columns, UnknownFields unknown) {
  JsonRows rows;
  simdjson::ondemand::parser parser;
  KeyColumns key_columns(columns);
  CollectedFields collected;
  std::vector<arrow::StringBuilder> builders(columns.size());
  std::vector<const Member*> given(columns.size());
  std::vector<Member> members;
  std::string text;

  const auto read_row = [&](int64_t row) -> std::string {
    if (texts.IsNull(row)) return "the JSON text is null";
    text = texts.GetView(row);
    members.clear();
    if (read_members(parser, text, members) != simdjson::SUCCESS) return concat(quote(text), " is not a JSON object");
    for (const Member& member : members) {
      if (const auto column = key_columns.find(member.key)) {
        if (given[*column] != nullptr) return concat("the JSON object gives ", columns[*column], " twice");
        given[*column] = &member;
      } else if (unknown == UnknownFields::kFail) {
        return concat("the table has no column ", quote(member.key));
      } else if (unknown == UnknownFields::kCollect && member.value) {
        collected.add(member.key, *member.value);
      }
    }
    return {};
  };

  for (int64_t row = 0; row < texts.length(); ++row) {
    std::ranges::fill(given, nullptr);
    if (std::string problem = read_row(row); !problem.empty()) rows.problems.push_back({row, std::move(problem)});
    for (size_t i = 0; i < columns.size(); ++i) {
      must(given[i] != nullptr && given[i]->value ? builders[i].Append(*given[i]->value) : builders[i].AppendNull());
    }
    collected.end_row();
  }
  for (arrow::StringBuilder& builder : builders) rows.fields.push_back(must(builder.Finish()));
  rows.collected = collected.finish();
  return rows;
}

}  // namespace headrace::steps
