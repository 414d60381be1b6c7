#include <arrow/array/array_binary.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "base/arrow_status.hpp"
#include "engine/registry.hpp"
#include "steps/cache/cache.hpp"
#include "steps/schema/field_options.hpp"
#include "values/formatter.hpp"

namespace headrace::steps {
namespace {

enum class OnMiss : uint8_t { kKeep, kDrop, kReject, kFail };

class Lookup final : public engine::Operator {
 public:
  void declare(job::Options& options) override {
    options.add("cache", name_, "The `cache_output` step whose rows to search.").required().as(job::Role::kCache);
    options.add("keys", keys_, "The incoming fields to match. Default: the cache's own `keys`.").as(job::Role::kField);
    options.add("cache_keys", cache_keys_, "The cache's fields to match them with, if those have other names.");
    options.add("fields", fields_, "The cache's fields to add. Default: all but its keys.");
    options.add("prefix", prefix_, "Goes before the name of each added field.");
    options.add(
        "on_miss", on_miss_,
        {{"keep", OnMiss::kKeep}, {"drop", OnMiss::kDrop}, {"reject", OnMiss::kReject}, {"fail", OnMiss::kFail}},
        "What happens to a row with no match. `keep` passes it on with nulls. A null key matches nothing.");
  }

  void check() const override {
    if (!cache_keys_.empty() && cache_keys_.size() != keys_.size()) {
      throw option_error("cache_keys", "cache_keys must name one field for each of keys");
    }
  }

  [[nodiscard]] engine::Traits traits(const std::string& /*name*/) const override { return {.reads = {name_}}; }

  void open(engine::Context& context) override {
    context_ = &context;
    if (context.input_schema()->num_fields() == 0) return context.set_schema(context.input_schema());  // No rows come.
    cache_ = Cache::named(context, name_)->read(context, name_);
    if (keys_.empty()) keys_ = cache_->keys;
    key_positions_ = field_positions(*context.input_schema(), keys_, "keys");
    if (!cache_->schema) {
      if (context.checking()) return;
      throw option_error("cache", concat("the fields of cache ", name_, " are unknown, since no step has filled it"));
    }
    if (keys_.empty()) throw option_error("keys", concat("lookup needs keys, since cache ", name_, " has none"));
    const auto cached_positions = match_keys();
    choose_fields(cached_positions);
    context.set_schema(schema_);
  }

  void start() override {
    if (!cache_) return;
    static std::mutex building;
    const std::scoped_lock lock(building);
    auto& shared = (*cache_->indexes)[index_name_];
    if (!shared) shared = build_index();
    index_ = shared;
  }

  void consume(const engine::Batch& batch, size_t /*input*/) override {
    std::vector<int64_t> matches = index_->keys.find(incoming_keys_.of(*batch.rows));
    for (int64_t& match : matches) match = match < 0 ? -1 : index_->row_of_key[match];
    const bool all_pass = on_miss_ == OnMiss::kKeep || !std::ranges::contains(matches, -1);
    const engine::Batch passing = all_pass ? batch : settle_misses(batch, matches);
    if (passing.size() == 0) return;
    arrow::ArrayVector columns = passing.rows->columns();
    if (index_->rows.size() > 0 && !added_.empty()) {
      const RowsPtr found = index_->rows.take(matches, added_);
      columns.insert(columns.end(), found->columns().begin(), found->columns().end());
    }
    while (columns.size() < schema_->fields().size()) {
      columns.push_back(must(arrow::MakeArrayOfNull(schema_->fields()[columns.size()]->type(), passing.size())));
    }
    context_->emit({arrow::RecordBatch::Make(schema_, passing.size(), std::move(columns)), passing.origin});
  }

 private:
  /// Gives the positions of the keys in the cache.
  std::vector<int> match_keys() {
    const bool own_names = cache_keys_.empty();
    for (const std::string& key : keys_) {
      if (!own_names || cache_->schema->GetFieldIndex(key) >= 0) continue;
      throw option_error("keys", concat("cache ", name_, " has no field ", quote(key)),
                         "name its own key in cache_keys; its fields are " + join(cache_->schema->field_names()));
    }
    auto positions = field_positions(*cache_->schema, own_names ? keys_ : cache_keys_, "cache_keys", "cache " + name_);
    blaming_option("keys", [&] {
      for (size_t i = 0; i < positions.size(); ++i) {
        const auto& incoming = context_->input_schema()->field(key_positions_[i]);
        const auto& cached = cache_->schema->field(positions[i]);
        incoming_keys_.add(key_positions_[i], key_form(*context_, incoming, cached));
        cached_keys_.add(positions[i], key_form(*context_, cached, incoming));
        index_name_ += concat(positions[i], ' ', values::without_text_format(incoming)->ToString(true), '\n');
      }
    });
    return positions;
  }

  void choose_fields(const std::vector<int>& cached_keys) {
    added_ = field_positions(*cache_->schema, fields_, "fields", "cache " + name_);
    for (int position = 0; fields_.empty() && position < cache_->schema->num_fields(); ++position) {
      if (!std::ranges::contains(cached_keys, position)) added_.push_back(position);
    }
    arrow::FieldVector fields = context_->input_schema()->fields();
    for (const int position : added_) {
      const auto& field = cache_->schema->field(position);
      const std::string name = prefix_ + field->name();
      if (context_->input_schema()->GetFieldIndex(name) >= 0) {
        throw option_error("fields", concat("both the input and cache ", name_, " have a field ", quote(name)),
                           "choose the ones to add with fields, or give them a prefix");
      }
      fields.push_back(field->WithName(name)->WithNullable(true));
    }
    schema_ = arrow::schema(std::move(fields));
  }

  [[nodiscard]] std::shared_ptr<CacheIndex> build_index() const {
    auto index = std::make_shared<CacheIndex>(cache_->rows);
    index->rows.join();
    Spool rest = cache_->rows;
    int64_t position = 0;
    while (const RowsPtr rows = rest.pop()) {
      const auto numbers = index->keys.insert(cached_keys_.of(*rows));
      index->row_of_key.resize(index->keys.size());
      for (const int64_t number : numbers) index->row_of_key[number] = position++;
    }
    context_->count("index_builds", 1);
    if (position > index->keys.size()) {
      context_->note(concat("cache ", name_, " has ", position, " rows but only ", index->keys.size(),
                            " keys; the last row of each key is the one that matches"));
    }
    return index;
  }

  /// Gives the rows that have a match, and leaves only theirs in `matches`.
  engine::Batch settle_misses(const engine::Batch& batch, std::vector<int64_t>& matches) {
    std::vector<int64_t> hits;
    std::vector<int64_t> misses;
    for (int64_t row = 0; row < batch.size(); ++row) (matches[row] < 0 ? misses : hits).push_back(row);
    std::erase(matches, -1);
    if (on_miss_ == OnMiss::kDrop) {
      context_->filtered(std::ssize(misses));
    } else {
      const auto rejects = describe_misses(batch, misses);
      if (on_miss_ == OnMiss::kFail) throw option_error("on_miss", rejects.front().reason);
      context_->reject(batch, rejects);
    }
    return batch.take(hits);
  }

  [[nodiscard]] std::vector<engine::Reject> describe_misses(const engine::Batch& batch,
                                                            const std::vector<int64_t>& misses) const {
    std::vector<engine::Reject> rejects;
    for (const int64_t row : misses) rejects.push_back({row, concat("cache ", name_, " has no row with ")});
    for (const int position : key_positions_) {
      const arrow::Field& field = *context_->input_schema()->field(position);
      const auto texts = values::Formatter(field, values::Syntax::kText).format(*batch.rows->column(position));
      for (auto& [row, reason] : rejects) {
        reason += concat(position == key_positions_[0] ? "" : ", ", field.name(), " = ",
                         texts->IsNull(row) ? "null" : quote(texts->GetView(row)));
      }
    }
    return rejects;
  }

  std::string name_;
  std::vector<std::string> keys_;
  std::vector<std::string> cache_keys_;
  std::vector<std::string> fields_;
  std::string prefix_;
  OnMiss on_miss_ = OnMiss::kKeep;

  engine::Context* context_ = nullptr;
  std::optional<Cache::Contents> cache_;
  std::vector<int> key_positions_;
  Keys incoming_keys_;
  Keys cached_keys_;
  std::string index_name_;  ///< Lookups whose keys have the same types share an index.
  std::shared_ptr<const CacheIndex> index_;
  std::vector<int> added_;
  engine::SchemaPtr schema_;
};

const bool kRegistered = engine::register_step<Lookup>({
    .name = "lookup",
    .family = "cache",
    .summary = "Adds to each row the fields of the cached row with the same key, in order. "
               "Keys of different types match by value.",
    .outputs = {engine::main_output(), engine::rejects_output()},
});

}  // namespace
}  // namespace headrace::steps
