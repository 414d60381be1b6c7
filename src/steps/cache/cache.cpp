#include "steps/cache/cache.hpp"

#include <arrow/type.h>

#include "values/fields.hpp"
#include "values/text_format.hpp"

namespace headrace::steps {
namespace {

void check_same_fields(const arrow::Schema& cached, const arrow::Schema& incoming) {
  constexpr auto kHint = "give the steps that write it the same schema";
  for (const auto& field : incoming.fields()) {
    if (cached.GetFieldIndex(field->name()) < 0) {
      throw Error(
          concat("the cache has no field ", quote(field->name()), ": its fields are ", join(cached.field_names())),
          kHint);
    }
  }
  for (const auto& field : cached.fields()) {
    const auto own = incoming.GetFieldByName(field->name());
    if (!own) throw Error(concat("the input lacks the cache's field ", quote(field->name())), kHint);
    if (values::is_plain_text(*own) && !values::text_format(*own).same_options(values::text_format(*field))) {
      throw Error(
          concat("field ", quote(field->name()), " is text that is to be read with other options than the cache's"),
          kHint);
    }
    if (values::same_kind_of_values(*own, *field)) continue;
    const std::string difference =
        values::type_text(*own) == values::type_text(*field)
            ? "another format here than"
            : concat("type ", values::type_text(*own), " here, and ", values::type_text(*field));
    throw Error(concat("field ", quote(field->name()), " has ", difference, " in the cache"), kHint);
  }
}

}  // namespace

std::shared_ptr<Cache> Cache::named(engine::Context& context, const std::string& name) {
  return context.shared<Cache>("job/cache " + name, [] { return std::make_shared<Cache>(); });
}

std::shared_ptr<Cache> Cache::linked(engine::Context& context, const std::string& name) {
  auto cache = named(context, name);
  if (context.shared<Cache>("job/cache " + context.name(), [&] { return cache; }) != cache) {
    throw option_error("link", concat("another step has used the cache ", context.name(), " before it was linked"),
                       concat("let that step name ", name, " instead"));
  }
  return cache;
}

void Cache::start_afresh(const std::string& step) {
  const std::scoped_lock lock(mutex_);
  if (writers_.contains(step)) empty();
}

KeptRows Cache::begin_writing(engine::Context& context, const engine::SchemaPtr& schema,
                              const std::optional<KeepRule>& rule) {
  const std::scoped_lock lock(mutex_);
  if (rule && rule_ && fields_settled_ && *rule != *rule_) {
    throw option_error("keep", "keep and keys differ from those that the cache already has",
                       "give them only on the step that the others link to");
  }
  if (rule) rule_ = rule;
  if (!fields_settled_) {
    kept_.emplace(context, schema, rule_.value_or(KeepRule{}));
    fields_settled_ = true;
  }
  if (schema != kept_->schema()) check_same_fields(*kept_->schema(), *schema);
  if (rule_ && *rule_ != kept_->rule()) {  // A linked step came first.
    KeptRows ruled(context, kept_->schema(), *rule_);
    ruled.add(kept_->rows());
    kept_ = std::move(ruled);
    indexes_.reset();
  }
  return {context, kept_->schema(), kept_->rule()};
}

void Cache::end_writing(const std::string& step, KeptRows gathered) {
  const std::scoped_lock lock(mutex_);
  if (gathered.schema() != kept_->schema() && !gathered.schema()->Equals(*kept_->schema())) {
    throw Error("the cache started afresh with other fields while this step was writing it");
  }
  if (kept_->empty() && gathered.rule() == kept_->rule()) {
    kept_ = std::move(gathered);
  } else {
    kept_->add(gathered.rows());
  }
  fields_settled_ = true;
  writers_.insert(step);
  cleared_by_.clear();
  indexes_.reset();
}

void Cache::clear(const std::string& step) {
  const std::scoped_lock lock(mutex_);
  empty();
  cleared_by_ = step;
}

void Cache::empty() {
  if (kept_) kept_->clear();
  fields_settled_ = false;
  writers_.clear();
  indexes_.reset();
}

Cache::Contents Cache::read(engine::Context& context, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (!cleared_by_.empty()) {
    context.note(concat("cache ", name, " gives no rows: step ", cleared_by_, " has cleared it"));
  } else if (writers_.empty() && !context.checking()) {
    context.note(concat("cache ", name, " gives no rows: no step has filled it"));
  }
  if (!indexes_) indexes_ = std::make_shared<decltype(indexes_)::element_type>();
  if (!kept_) return {.rows = Spool(context), .indexes = indexes_};
  return {kept_->schema(), kept_->rule().keys, kept_->rows(), indexes_};
}

}  // namespace headrace::steps
