#include "launch/launch.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/clock.hpp"
#include "base/exceptions.hpp"
#include "history/home.hpp"
#include "history/runs.hpp"
#include "launch/declared.hpp"
#include "launch/lineage_reporter.hpp"
#include "steps/files/reject_files.hpp"
#include "steps/sql/condition.hpp"

namespace headrace::launch {
namespace {

using engine::Status;
using job::Value;

std::optional<Value> setting(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr || *text == '\0') return std::nullopt;
  return Value{.kind = Value::Kind::kScalar, .text = text, .where = {variable}};
}

engine::Environment environment_for(engine::Mode mode) {
  engine::Environment environment{.settings = {.mode = mode}, .evaluate = steps::evaluate_condition, .digest = digest};
  job::Options options;
  options.add("batch_rows", environment.settings.batch_rows, {}).at_least(1);
  options.add("checkpoint_interval", environment.checkpoint_interval, {});
  if (const auto rows = setting("HEADRACE_BATCH_ROWS")) options.find("batch_rows")->set(*rows);
  if (const auto time = setting("HEADRACE_CHECKPOINT_INTERVAL")) options.find("checkpoint_interval")->set(*time);
  return environment;
}

/// The record of a new run. Secret parameters are left out.
history::Run describe(const Request& request) {
  const Value document = secrets().hide_job(request.job);
  const std::string path = request.job.path.empty() ? "" : std::filesystem::weakly_canonical(request.job.path).string();
  const auto secret = secrets().secret_params(request.job);
  Value params = secrets().hide(request.overrides.params);
  std::erase_if(params.entries, [&](const Value::Entry& entry) { return secret.contains(entry.key); });
  const Value variables = Value::map({{"params", params}, {"environment", environment_used_by(document)}});
  const std::string identity = request.identity.empty() ? concat(path, ' ', digest(variables)) : request.identity;
  const engine::Player& player = request.player;
  const bool prepares = player.phase == engine::Phase::kPrepare;
  Value how = Value::map({{"command", Value::string(request.command)},
                          {"folder", Value::string(std::filesystem::current_path())},
                          {"path", Value::string(path)},
                          {"params", params},
                          {"settings", secrets().hide(request.overrides.settings)},
                          {"dry_run", Value::boolean(request.dry_run)}});
  if (!player.is_alone()) how.set("players", Value::integer(player.count));
  if (!player.is_alone() && !prepares) how.set("player", Value::integer(player.index));
  return {.id = history::new_run_id(),
          .job = request.job.name,
          .identity = concat(identity, prepares ? " prepare " : " ", player.index, '/', player.count,
                             request.dry_run ? " dry run" : ""),
          .digest = digest(document),
          .request = std::move(how),
          .started = microseconds_since_1970()};
}

void add_failure(const std::exception& error, const engine::Monitor& monitor, Result& result) {
  result.outcome.problems.push_back(diagnostic_of(error));
  result.outcome.status = monitor.snapshot().empty() ? Status::kRefused : Status::kFailed;
}

class Attempt {
 public:
  Attempt(const Request& request, engine::Monitor& monitor, Result& result)
      : request_(request), monitor_(monitor), result_(result), home_(history::home_folder()) {}

  void preview() {
    const history::RunLock lock(home_, result_.run_id = history::new_run_id());
    engine::Environment environment = prepare(lock);
    environment.preview = request_.preview;
    result_.outcome = engine::run(request_.job, environment, monitor_);
  }

  void run() {
    history::Runs runs(home_);
    history::Run record = describe(request_);
    const auto earlier = earlier_run(runs, record);
    if (earlier && earlier->is_complete()) return repeat_result(*earlier);
    if (earlier) record = *earlier;
    LineageReporter lineage(request_);
    const history::RunLock lock(home_, record.id);
    result_.run_id = record.id;
    if (!earlier) {
      const std::string path = request_.rejects.empty() ? runs.rejects_folder(record.id) + "/rejects.csv"
                                                        : std::filesystem::absolute(request_.rejects).string();
      record.request.set("rejects", Value::string(path));
    }
    record.status = "running";
    runs.store(record);
    if (request_.on_start) request_.on_start(record.id);
    lineage.started(record.id);

    try {
      execute(runs, record, lock, lineage, earlier.has_value());
    } catch (const std::exception& error) {
      add_failure(error, monitor_, result_);
    }
    finish();
    // A refused resume leaves the run as it was, ready for another try.
    record.status = earlier && result_.outcome.status == Status::kRefused ? earlier->status : result_.status();
    record.ended = microseconds_since_1970();
    record.report = result_.report();
    runs.store(record);
    lineage.ended(result_);
  }

  void finish() {
    result_.steps = monitor_.snapshot();
    result_.seconds = static_cast<double>(microseconds_since_1970() - began_) / 1e6;
  }

 private:
  void note(const std::string& message) const {
    if (request_.note) request_.note(message);
  }

  [[nodiscard]] engine::Environment prepare(const history::RunLock& lock) const {
    auto environment =
        environment_for(request_.dry_run || request_.preview ? engine::Mode::kDryRun : engine::Mode::kRun);
    environment.settings.run_id = result_.run_id;
    environment.settings.home = home_;
    environment.settings.scratch = lock.scratch();
    environment.settings.player = request_.player;
    environment.note = request_.note;
    environment.stop_requests = request_.stop_requests;
    return environment;
  }

  [[nodiscard]] std::optional<history::Run> earlier_run(const history::Runs& runs, const history::Run& record) const {
    if (!request_.resume && request_.resume_id.empty()) return std::nullopt;
    if (request_.dry_run) throw Error("a dry run cannot be resumed");
    auto earlier = request_.resume_id.empty() ? runs.latest(record.identity) : runs.find(request_.resume_id);
    if (!earlier && !request_.resume_id.empty()) throw Error("there is no run " + quote(request_.resume_id));
    if (!earlier) {
      note("There is no earlier run of this command to resume, so it starts from the beginning.");
    } else if (earlier->digest != record.digest) {
      throw Error(concat("cannot resume run ", earlier->id, ": the job has changed since it started"),
                  "undo the change, or run it again without --resume");
    } else {
      note(earlier->is_complete() ? concat("Run ", earlier->id, " has finished already, so there is nothing to resume.")
                                  : concat("Resuming run ", earlier->id, '.'));
    }
    return earlier;
  }

  void repeat_result(const history::Run& earlier) {
    result_.run_id = earlier.id;
    result_.outcome.status = earlier.status == "done" ? Status::kDone : Status::kDoneWithRejects;
    result_.outcome.unclaimed_rejects = earlier.report["unclaimed_rejects"].as_integer();
    for (const auto& file : earlier.report["reject_files"].items) result_.reject_files.push_back(file.text);
  }

  void execute(history::Runs& runs, const history::Run& record, const history::RunLock& lock, LineageReporter& lineage,
               bool resuming) {
    history::Checkpoints checkpoints(runs, record.id, resuming);
    const auto rejects = steps::make_reject_files(record.request["rejects"].text);
    engine::Environment environment = prepare(lock);
    environment.rejects = rejects.get();
    environment.opened = std::bind_front(&LineageReporter::opened, &lineage);
    if (!request_.dry_run) environment.journal = &checkpoints;
    result_.outcome = engine::run(request_.job, environment, monitor_);
    result_.reject_files = rejects->close();
  }

  const Request& request_;
  engine::Monitor& monitor_;
  Result& result_;
  std::string home_;
  int64_t began_ = microseconds_since_1970();
};

}  // namespace

std::string Result::status() const {
  static constexpr std::array kNames{"done", "done_with_rejects", "refused", "failed", "interrupted"};
  return kNames.at(static_cast<size_t>(outcome.status));
}

int Result::exit_status() const {
  static constexpr std::array kStatuses{0, 1, 2, 3, 130};
  return kStatuses.at(static_cast<size_t>(outcome.status));
}

Value to_value(const Diagnostic& diagnostic) {
  Value value = Value::map({{"message", Value::string(diagnostic.message)}});
  for (const auto& [key, text] : {std::pair{"hint", diagnostic.hint},
                                  {"step", diagnostic.step},
                                  {"option", diagnostic.option},
                                  {"file", diagnostic.where.file}}) {
    if (!text.empty()) value.set(key, Value::string(text));
  }
  if (diagnostic.where.line > 0) value.set("line", Value::integer(diagnostic.where.line));
  if (diagnostic.where.column > 0) value.set("column", Value::integer(diagnostic.where.column));
  return value;
}

Value Result::report() const {
  Value by_step = Value::map();
  for (const auto& step : steps) by_step.entries.push_back({step.name, step.to_value()});
  Value errors = Value::list();
  for (const auto& problem : outcome.problems) errors.items.push_back(to_value(problem));
  return Value::map({{"run", Value::string(run_id)},
                     {"job", Value::string(job)},
                     {"status", Value::string(status())},
                     {"exit_status", Value::integer(exit_status())},
                     {"seconds", Value::real(seconds)},
                     {"steps", std::move(by_step)},
                     {"bottleneck", Value::string(engine::bottleneck(steps))},
                     {"unclaimed_rejects", Value::integer(outcome.unclaimed_rejects)},
                     {"reject_files", Value::strings(reject_files)},
                     {"errors", std::move(errors)}});
}

Result run(const Request& request, engine::Monitor& monitor) {
  Result result{.job = request.job.name};
  try {
    Attempt attempt(request, monitor, result);
    request.preview ? attempt.preview() : attempt.run();
    attempt.finish();
  } catch (const std::exception& error) {
    add_failure(error, monitor, result);
  }
  return result;
}

engine::Checked check(const job::Job& job, bool live) {
  engine::Checked checked = engine::check(job, environment_for(engine::Mode::kOfflineCheck));
  if (live && checked.problems.empty()) checked = engine::check(job, environment_for(engine::Mode::kLiveCheck));
  return checked;
}

}  // namespace headrace::launch
