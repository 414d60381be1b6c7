#include "engine/node.hpp"

#include <algorithm>
#include <utility>

#include "engine/columns.hpp"
#include "engine/job_run.hpp"
#include "engine/subjob.hpp"

namespace headrace::engine {
namespace {

constexpr std::chrono::milliseconds kIdleInterval{100};

bool holds_rejects(const OutputType& output) { return output.kind >= OutputType::Kind::kRejects; }

}  // namespace

Node::Node(Subjob& subjob, std::unique_ptr<BoundStep> bound, size_t links)
    : subjob_(subjob),
      bound_(std::move(bound)),
      own_origin_(std::make_shared<std::string>(name())),
      metrics_(subjob.monitor().add(subjob.job().qualified(name()), bound_->type.name, source() != nullptr)),
      inbox_(links),
      outputs_(bound_->type.outputs.size()) {}

size_t Node::output_index(std::string_view output) const {
  const auto& outputs = bound_->type.outputs;
  const auto found = std::ranges::find(outputs, output, &OutputType::name);
  if (found != outputs.end()) return found - outputs.begin();
  if (output == kMain && !outputs.empty() && !holds_rejects(outputs.front())) return 0;
  throw Error(concat(bound_->type.name, " has no output ", quote(output)));
}

SchemaPtr Node::schema(size_t output) const {
  SchemaPtr schema = outputs_[output].schema;
  if (!holds_rejects(bound_->type.outputs[output])) return schema;
  if (!schema) schema = inputs_.empty() ? outputs_.front().schema : input_schema();
  return schema ? with_reject_fields(schema) : nullptr;
}

Counts Node::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

void Node::resume(job::Value state, const Counts& counts, bool started) {
  saved_ = std::move(state);
  started_before_ = started;
  counts_ = counts;
  subjob_.monitor().update(metrics_, [&](StepMetrics& metrics) { metrics.earlier += counts; });
}

void Node::open(const std::vector<Input>& links) {
  is_union_ = links.size() > 1 && !bound_->type.separate_inputs;
  inputs_ = is_union_ ? std::vector<Input>{{links.front().name, union_schema(links)}} : links;
  bound_->step->open(*this);
  bound_->traits = bound_->step->traits(name());
  if (const auto& opened = subjob_.run().environment.opened; opened && may_write()) {
    opened(subjob_.job().qualified(name()), bound_->type.name, bound_->meaning);
  }
}

bool Node::pull() {
  const auto start = Clock::now();
  std::optional<Batch> batch = source()->next();
  if (batch && batch->size() > 0) emit(std::move(*batch), kMain);
  charge(start, false);
  return batch.has_value();
}

void Node::work() {
  while (true) {
    Inbox::Item item = inbox_.take(kIdleInterval);
    if (std::holds_alternative<Inbox::Closed>(item)) return;
    const auto start = Clock::now();
    const auto* mark = std::get_if<Mark>(&item);
    if (mark != nullptr) {
      pass(*mark);
    } else if (auto* arrival = std::get_if<Inbox::Arrival>(&item)) {
      consume(std::move(*arrival));
    } else if (!finished_) {
      as_operator().idle();
    }
    charge(start, false);
    if (mark != nullptr && *mark != Mark::kPause) return;
  }
}

void Node::consume(Inbox::Arrival arrival) {
  const Batch batch = is_union_ ? align(std::move(arrival.batch), input_schema()) : std::move(arrival.batch);
  if (input_watched_) show(batch);
  add({.in = batch.size()});
  as_operator().consume(batch, is_union_ ? 0 : arrival.link);
}

void Node::pass(Mark mark) {
  const bool is_operator = bound_->type.role == StepType::Role::kOperator;
  if (is_operator && !finished_) as_operator().flush();
  if (subjob_.keeps_checkpoints()) {
    check_verdicts();
    if (mark == Mark::kEnd) check_error_limit(true, {});
    save();
    const std::scoped_lock lock(mutex_);
    holding_ = true;
  }
  // A step that makes its rows at the end must do so before a union takes those of a later source.
  const bool ends_early =
      mark == Mark::kPause && !bound_->traits.row_for_row && !subjob_.keeps_checkpoints() && marks_passed_ >= last_turn;
  ++marks_passed_;
  if (mark == Mark::kEnd || ends_early) {
    if (is_operator && !std::exchange(finished_, true)) as_operator().finish();
    check_verdicts();
    check_error_limit(true, {});
  }
  for (const auto& output : outputs_) {
    for (const auto& reader : output.readers) reader.node->inbox_.put(reader.link, mark);
  }
  subjob_.passed(mark);
}

void Node::save() { checkpoint_ = job::Value::map({{"state", bound_->step->save()}, {"counts", counts().to_value()}}); }

void Node::check_verdicts() {
  const Counts now = counts();
  const int64_t verdicts = now.out + now.rejected + now.filtered;
  if (bound_->traits.row_for_row && !inputs_.empty() && verdicts != now.in) {
    throw Error(concat("step ", name(), " took ", now.in, " rows but accounted for ", verdicts),
                "this is a fault in Headrace; please report it");
  }
}

void Node::check_error_limit(bool at_end, const std::string& last_reason) {
  const Counts now = counts();
  if (subjob_.is_replay() || subjob_.run().environment.preview) return;
  if (!bound_->error_limit.passed(now.rejected, now.in, at_end)) return;
  const Error error = option_error(
      "max_errors",
      concat("step ", name(), " rejected ", now.rejected, now.rejected == 1 ? " row" : " rows",
             ", more than max_errors (", bound_->common.max_errors, ')', last_reason.empty() ? "" : ": ", last_reason),
      "correct the rows, or raise max_errors: a count, a percentage or unlimited");
  subjob_.fail(*this, error);
  throw Error(error);
}

void Node::release_rejects() {
  const std::scoped_lock lock(mutex_);
  holding_ = false;
  for (const auto& batch : std::exchange(held_, {}))
    subjob_.run().keep_rejects(subjob_.key(), subjob_.job().qualified(name()), batch);
}

void Node::show_state(const std::string& state, const std::string& error) {
  subjob_.monitor().update(metrics_, [&](StepMetrics& metrics) {
    metrics.state = state;
    if (!error.empty()) metrics.error = error;
  });
}

void Node::add(Counts more, const std::string* output) {
  if (bound_->type.role != StepType::Role::kOperator) more.in = more.out + more.rejected + more.filtered;
  {
    const std::scoped_lock lock(mutex_);
    counts_ += more;
  }
  subjob_.monitor().update(metrics_, [&](StepMetrics& metrics) {
    metrics.counts += more;
    if (output != nullptr) metrics.outputs[*output] += more.out + more.rejected + more.filtered;
  });
}

void Node::charge(Clock::time_point since, bool blocked) {
  const double seconds = std::chrono::duration<double>(Clock::now() - since).count();
  subjob_.monitor().update(metrics_, [&](StepMetrics& metrics) {
    metrics.busy_seconds += blocked ? -seconds : seconds;
    if (blocked) metrics.blocked_seconds += seconds;
  });
}

void Node::show(const Batch& batch) {
  const std::scoped_lock lock(mutex_);
  if (!subjob_.run().previewed && !subjob_.run().environment.preview->visit(batch)) subjob_.run().previewed = true;
}

void Node::deliver(size_t output, const Batch& batch) {
  if (outputs_[output].watched) show(batch);
  if (outputs_[output].readers.empty()) return;
  const auto start = Clock::now();
  const int64_t most = settings().batch_rows;
  for (int64_t offset = 0; offset < batch.size(); offset += most) {
    const Batch part = batch.size() <= most ? batch : batch.slice(offset, most);
    for (const auto& reader : outputs_[output].readers) {
      if (!reader.node->inbox_.put(reader.link, part)) throw Error("the subjob has stopped");
    }
  }
  charge(start, true);
}

void Node::emit(Batch batch, std::string_view output) {
  if (batch.size() == 0) return;
  const size_t index = output_index(output);
  const OutputType& type = bound_->type.outputs[index];
  if (!batch.origin.source) batch.origin.source = own_origin_;
  const bool dropped = type.kind == OutputType::Kind::kSide && outputs_[index].readers.empty();
  add(dropped ? Counts{.filtered = batch.size()} : Counts{.out = batch.size()}, &type.name);
  deliver(index, batch);
}

void Node::reject(const Batch& batch, std::span<const Reject> rejects, std::string_view output) {
  if (rejects.empty()) return;
  const size_t index = output_index(output);
  const OutputType& type = bound_->type.outputs[index];
  const Batch rows = rejected_rows(batch, rejects, name());
  const bool linked = !outputs_[index].readers.empty();
  const bool ordinary = linked && type.kind == OutputType::Kind::kRefusals;
  add(ordinary ? Counts{.out = rows.size()} : Counts{.rejected = rows.size()}, &type.name);
  deliver(index, rows);
  if (!linked && !subjob_.is_replay()) {
    has_unclaimed_rejects_ = true;
    const std::scoped_lock lock(mutex_);
    if (holding_) {
      held_.push_back(rows);
    } else {
      subjob_.run().keep_rejects(subjob_.key(), subjob_.job().qualified(name()), rows);
    }
  }
  if (!ordinary) check_error_limit(false, rejects.front().reason);
}

const Settings& Node::settings() const { return subjob_.settings(); }

void Node::set_schema(SchemaPtr schema, std::string_view output) {
  outputs_[output_index(output)].schema = std::move(schema);
}

bool Node::read_ahead(const std::string& source, const std::vector<std::string>& fields, const Visitor& visit) {
  const Node* node = subjob_.find(source);
  return node != nullptr && node->source() != nullptr && node->source()->read_ahead(fields, visit);
}

void Node::note(const std::string& message) {
  subjob_.run().note(concat(subjob_.job().qualified(name()), ": ", message));
}

void Node::count(std::string_view counter, int64_t amount) {
  subjob_.monitor().update(metrics_, [&](StepMetrics& metrics) { metrics.counters[std::string(counter)] += amount; });
}

void Node::progress(double fraction) {
  subjob_.monitor().update(metrics_, [&](StepMetrics& metrics) { metrics.progress = fraction; });
}

void Node::found_differences() { subjob_.run().has_differences = true; }

bool Node::cancelled() const { return subjob_.cancelled(); }

bool Node::holds(const job::Value& condition, const job::Value& own_value) {
  job::Value& published = subjob_.job().published[name()].value;
  const job::Value last = std::exchange(published, own_value);
  const bool result = subjob_.job().holds(condition);
  published = last;
  return result;
}

void Node::run_job(const std::string& path, const job::Value& params, const job::Value& settings) {
  subjob_.job().run_child(path, {params, settings, true}, name(), concat(subjob_.key(), '/', name(), '#', ++jobs_run_));
}

std::vector<StepRecord> Node::statistics() const { return subjob_.run().statistics(); }

std::shared_ptr<void> Node::shared_object(const std::string& key, const std::function<std::shared_ptr<void>()>& make) {
  return (key.starts_with("job/") ? subjob_.job().shared : subjob_.run().shared).get(key, make);
}

}  // namespace headrace::engine
