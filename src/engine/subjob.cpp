#include "engine/subjob.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "base/every.hpp"
#include "engine/job_run.hpp"
#include "engine/sharing.hpp"

namespace headrace::engine {
namespace {

using job::Value;

/// How long an interrupted subjob may drain before it falls back on its last checkpoint.
constexpr std::chrono::seconds kLongestDrain{10};
constexpr std::chrono::milliseconds kStopPoll{50};

/// A checkpoint drains the steps, which costs a load a fifth of a second. So a run that goes on makes them more rarely.
bool is_checkpoint_due(std::chrono::duration<double> since_last, std::chrono::duration<double> since_start,
                       std::chrono::milliseconds interval) {
  return since_last >= interval * std::clamp(since_start / std::chrono::seconds(4), 1.0, 8.0);
}

}  // namespace

Subjob::Subjob(JobRun& job, const std::vector<size_t>& steps, std::string key, Purpose purpose)
    : job_(job), key_(std::move(key)), purpose_(purpose), settings_(job.settings()) {
  const job::Variables* variables = purpose == Purpose::kCheck ? nullptr : &job.published.variables();
  size_t turns = 0;
  for (const size_t step : steps) {
    const Plan::Step& planned = job.plan().steps[step];
    auto bound = std::make_unique<BoundStep>(job.definition(), planned.bound->definition, planned.bound->type,
                                             variables, problems_);
    settings_.batch_rows = std::clamp<int64_t>(bound->traits.batch_rows.value_or(INT64_MAX), 1, settings_.batch_rows);
    auto node = std::make_unique<Node>(*this, std::move(bound), planned.links.size());
    for (size_t i = 0; i < planned.links.size(); ++i) {
      const auto feeder = std::ranges::find(steps_, planned.links[i].step) - steps_.begin();
      nodes_[feeder]->link(planned.links[i].output, *node, i);
      node->last_turn = std::max(node->last_turn, nodes_[feeder]->last_turn);
    }
    if (planned.links.empty()) node->last_turn = turns++;
    steps_.push_back(step);
    nodes_.push_back(std::move(node));
  }
  if (runs_whole(job.plan(), steps)) settings_.player = {};
}

Subjob::~Subjob() {
  cancel();
  for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) (*node)->bound().release();
}

RunState& Subjob::run() const { return job_.run(); }

Node* Subjob::find(const std::string& step) const {
  const auto found = std::ranges::find(nodes_, step, &Node::name);
  return found == nodes_.end() ? nullptr : found->get();
}

bool Subjob::is_lasting() const {
  return std::ranges::any_of(nodes_, [](const auto& node) { return node->bound().traits.lasting; });
}

std::string Subjob::digest() const {
  Value options;
  for (const auto& node : nodes_) options.set(node->name(), node->bound().meaning);
  return run().environment.digest(Value::map({{"steps", std::move(options)}}));
}

bool Subjob::guard(Node& node, const std::function<void()>& work) {
  if (cancelled_) return false;
  try {
    work();
  } catch (const std::exception& error) {
    fail(node, error);
  }
  return !cancelled_;
}

void Subjob::fail(Node& node, const std::exception& error) {
  {
    const std::scoped_lock lock(mutex_);
    if (dynamic_cast<const Interrupted*>(&error) != nullptr) {
      interrupted_ = true;
    } else if (!cancelled_) {
      problems_.push_back(node.bound().locate(error));
      problems_.back().step = node.name();
    }
    if (purpose_ == Purpose::kCheck) return;
    cancelled_ = true;
  }
  cancel();
}

void Subjob::cancel() {
  cancelled_ = true;
  for (const auto& node : nodes_) node->cancel();
  const std::scoped_lock lock(mutex_);
  mark_passed_.notify_all();
}

void Subjob::resume(const Value& record) {
  resumed_ = true;
  first_states_ = record["first_states"];
  const bool from_checkpoint = record["phase"].text == "checkpoint";
  for (const auto& node : nodes_) {
    const Value& saved = record["steps"][node->name()];
    node->resume(from_checkpoint ? saved["state"] : first_states_[node->name()],
                 from_checkpoint ? Counts::from_value(saved["counts"]) : Counts(), true);
  }
}

void Subjob::open() {
  if (failed()) return;
  const std::jthread watcher = watch_stop_requests();
  for (size_t i = 0; i < nodes_.size(); ++i) {
    std::vector<Input> links;
    for (const auto& link : job_.plan().steps[steps_[i]].links) {
      links.push_back({link.name, nodes_[std::ranges::find(steps_, link.step) - steps_.begin()]->schema(link.output)});
    }
    const auto unknown = std::ranges::find(links, nullptr, &Input::schema);
    if (purpose_ == Purpose::kCheck && (unknown != links.end() || !nodes_[i]->bound().complete)) continue;
    guard(*nodes_[i], [&] {
      if (unknown != links.end()) throw Error(concat("the fields of ", unknown->name, " are not known"));
      nodes_[i]->open(links);
      const Traits& traits = nodes_[i]->bound().traits;
      if (settings_.player.phase != Phase::kAll && traits.lasting && traits.recovery == Recovery::kUnsafe) {
        throw Error("a player that is tried again would not be exact: " + traits.why_unsafe, "run it without --phase");
      }
    });
  }
}

Value Subjob::record(const char* phase) const {
  Value record = Value::map(
      {{"phase", Value::string(phase)}, {"digest", Value::string(digest())}, {"first_states", first_states_}});
  if (!why_unsafe_.empty()) record.set("why_unsafe", Value::string(why_unsafe_));
  return record;
}

Value Subjob::done_record() const {
  Value steps;
  for (const auto& node : nodes_) steps.set(node->name(), Value::map({{"counts", node->counts().to_value()}}));
  return record("done").set("steps", std::move(steps));
}

void Subjob::start() {
  const bool recorded = run().environment.journal != nullptr && purpose_ == Purpose::kRun;
  keeps_checkpoints_ = recorded && is_lasting();
  for (const auto& node : nodes_) {
    const Traits& traits = node->bound().traits;
    if (traits.recovery != Recovery::kCheckpoint) keeps_checkpoints_ = false;
    if (traits.recovery == Recovery::kUnsafe) why_unsafe_ = traits.why_unsafe;
  }
  may_give_up_ = why_unsafe_.empty();
  is_streaming_ = true;
  // One record says both that one-time work is done and that rows may have been written, so it stands between the two.
  for (const auto& node : nodes_) {
    guard(*node, [&] {
      if (node->bound().traits.lasting && node->may_write()) run().has_written = true;
      node->bound().step->start();
    });
  }
  for (const auto& node : nodes_) {
    if (!recorded || resumed_ || node->source() == nullptr) continue;
    guard(*node, [&] { first_states_.set(node->name(), node->source()->save()); });
  }
  if (recorded && !resumed_ && (is_lasting() || !why_unsafe_.empty())) {
    guard(*nodes_.front(), [&] { run().write_record(key_, record("started"), true); });
  }
}

void Subjob::prepare() {
  for (const auto& node : nodes_) {
    if (!node->bound().traits.prepares) continue;
    if (node->may_write()) run().has_written = true;
    guard(*node, [&] { node->bound().step->start(); });
  }
}

void Subjob::stream() {
  if (failed() || cancelled_) return;
  if (settings_.player.phase == Phase::kPrepare) return prepare();
  {
    const std::jthread watcher = watch_stop_requests();
    start();
    std::vector<std::jthread> threads;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (job_.plan().steps[steps_[i]].links.empty()) continue;
      Node* node = nodes_[i].get();
      guard(*node, [&] { threads.emplace_back([this, node] { guard(*node, [node] { node->work(); }); }); });
    }
    read_sources();
  }
  for (const auto& node : nodes_) {
    try {
      node->release_rejects();
    } catch (const Error& error) {
      problems_.push_back(node->bound().locate(error));
    }
  }
  for (const auto& node : nodes_) {
    if (!interrupted_ && !failed()) guard(*node, [&] { node->bound().step->commit(); });
  }
  if ((interrupted_ || failed()) && !why_unsafe_.empty()) run().resumable = false;
}

void Subjob::read_sources() {
  const Clock::time_point start = last_checkpoint_ = Clock::now();
  for (const auto& node : nodes_) {
    if (!node->inputs().empty() || interrupted_) continue;
    // Without this, the rows of a later source could overtake those of an earlier one on their way to a union.
    if (node->last_turn > 0) send(Mark::kPause);
    for (bool more = node->source() != nullptr; more && !interrupted_ && guard(*node, [&] { more = node->pull(); });) {
      if (run().previewed) cancel();
      if (more && run().stop_requests() > 0) interrupted_ = true;
      const Clock::time_point now = Clock::now();
      const bool due =
          is_checkpoint_due(now - last_checkpoint_.load(), now - start, run().environment.checkpoint_interval);
      if (more && !interrupted_ && keeps_checkpoints_ && due && !mark_under_way_) send(Mark::kPause);
    }
  }
  send(interrupted_ ? Mark::kStop : Mark::kEnd);
}

void Subjob::await_mark() {
  std::unique_lock lock(mutex_);
  mark_passed_.wait(lock, [&] { return !mark_under_way_ || cancelled_; });
}

void Subjob::send(Mark mark) {
  await_mark();
  {
    const std::scoped_lock lock(mutex_);
    yet_to_pass_ = nodes_.size();
    mark_under_way_ = true;
  }
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (job_.plan().steps[steps_[i]].links.empty()) guard(*nodes_[i], [&] { nodes_[i]->pass(mark); });
  }
}

void Subjob::passed(Mark mark) {
  {
    const std::scoped_lock lock(mutex_);
    if (--yet_to_pass_ > 0) return;
  }
  if (keeps_checkpoints_ && !cancelled_) {
    Value steps;
    for (const auto& node : nodes_) steps.set(node->name(), node->checkpoint());
    run().write_record(key_, record("checkpoint").set("steps", std::move(steps)), mark != Mark::kEnd);
    for (const auto& node : nodes_) node->release_rejects();
  }
  last_checkpoint_ = Clock::now();
  const std::scoped_lock lock(mutex_);
  mark_under_way_ = false;
  mark_passed_.notify_all();
}

std::jthread Subjob::watch_stop_requests() {
  return every(kStopPoll, [this, draining = Clock::duration()] mutable {
    if (run().stop_requests() == 0) return;
    draining += kStopPoll;
    // Writes that cannot be repeated are always waited for, so that each has a known outcome.
    if (run().stop_requests() > 1 || !is_streaming_ || (draining > kLongestDrain && may_give_up_)) {
      interrupted_ = true;
      cancel();
    }
  });
}

}  // namespace headrace::engine
