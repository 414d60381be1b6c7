// Shows rows: those of a step, and the rejects that a run left in files.

#include <algorithm>
#include <filesystem>
#include <thread>

#include "base/every.hpp"
#include "designer/tasks/row_table.hpp"
#include "designer/tasks/sound_part.hpp"
#include "designer/tasks/task.hpp"
#include "engine/plan.hpp"
#include "history/home.hpp"
#include "history/runs.hpp"
#include "job/forms.hpp"
#include "launch/launch.hpp"
#include "steps/files/file_options.hpp"

namespace headrace::designer {
namespace {

using job::Value;

constexpr std::chrono::seconds kLongestPreview{30};

/// Runs a preview until the table is full, the rows end or the time is up.
Value fill(RowTable table, job::Job job, const std::string& step, const std::string& output) {
  std::atomic<int> stop_requests = 0;
  const std::jthread timer = every(kLongestPreview, [&stop_requests] { stop_requests = 2; });
  const auto visit = [&table](const engine::Batch& batch) { return table.add(batch); };
  engine::Monitor monitor;
  const launch::Result result = launch::run(
      {.job = std::move(job), .preview = engine::Preview{step, output, visit}, .stop_requests = &stop_requests},
      monitor);
  if (!result.outcome.problems.empty()) throw Error(result.outcome.problems.front());
  return table.to_value().set("timed_out", Value::boolean(result.outcome.status == engine::Status::kInterrupted));
}

Value reader_of(const std::string& path) {
  return Value::map({{"type", Value::string("file_input")},
                     {"path", Value::strings({path})},
                     {"keep_reject_columns", Value::boolean(true)}});
}

/// The options of a `file_input` that reads what this `file_output` wrote.
Value reader_of(const engine::BoundStep& writer) {
  Value reader = reader_of(job::resolve_path(writer.meaning["path"].text, writer.definition.where));
  steps::FileOptions shared;
  job::Options options;
  shared.declare(options);
  for (const auto& entry : writer.meaning.entries) {
    if (options.find(entry.key) != nullptr) reader.set(entry.key, entry.value);
  }
  return reader;
}

/// The files to which the job itself links rejects. Those of a job that no longer loads cannot be known.
void add_linked_files(const history::Run& run, std::vector<Value>& readers) try {
  const job::Job job = job::load_job(run.request["path"].text, {run.request["params"], run.request["settings"]});
  const engine::Plan plan = engine::make_plan(job);
  if (!plan.problems.empty()) return;
  const auto carries_rejects = [&](const engine::Plan::Link& link) {
    return plan.steps[link.step].bound->type.outputs[link.output].kind >= engine::OutputType::Kind::kRejects;
  };
  for (const auto& step : plan.steps) {
    if (step.bound->type.name != "file_output" || !std::ranges::any_of(step.links, carries_rejects)) continue;
    const Value& rows = run.report["steps"][step.bound->definition.name]["rows_in"];
    if (!rows.is_null() && rows.as_integer() > 0) readers.push_back(reader_of(*step.bound));
  }
} catch (const Error&) {
  return;
}

}  // namespace

Value preview_step(Task& task) {
  const std::string& step = task.request["step"].text;
  SoundPart part = sound_part(task.job());
  if (std::ranges::contains(part.left_out, step)) {
    const auto own = std::ranges::find(part.problems, step, &Diagnostic::step);
    throw Error(own != part.problems.end() ? *own : part.problems.front());
  }
  if (!std::ranges::contains(part.job.steps, step, &job::StepDefinition::name)) {
    throw Error("there is no step " + quote(step));
  }
  return fill(RowTable(task.redactor), std::move(part.job), step, task.request["output"].text)
      .set("left_out", Value::strings(part.left_out));
}

Value read_rejects(Task& task) {
  const auto run = history::Runs(history::home_folder()).find(task.request["run"].text);
  if (!run) throw Error("there is no run " + quote(task.request["run"].text));
  task.redactor.learn_file(run->request["path"].text, run->request["params"]);

  std::vector<Value> readers;
  for (const Value& file : run->report["reject_files"].items) readers.push_back(reader_of(file.text));
  if (!run->request["path"].text.empty()) add_linked_files(*run, readers);
  const auto path_of = [](const Value& reader) { return reader["path"].items.front().text; };
  std::erase_if(readers, [&](const Value& reader) { return !std::filesystem::is_regular_file(path_of(reader)); });
  std::vector<std::string> files;
  for (const Value& reader : readers) files.push_back(task.redactor.hide(path_of(reader)));

  RowTable table(task.redactor, std::max<int64_t>(task.request["offset"].as_integer(), 0), task.request["search"].text);
  const auto chosen = static_cast<size_t>(task.request["file"].as_integer());
  if (chosen >= readers.size()) return table.to_value().set("files", Value::strings(files));
  const Value steps = Value::map({{"rejects", job::escape_variables(readers[chosen])}});
  return fill(std::move(table), job::make_job(Value::map({{"steps", steps}}), {}), "rejects", {})
      .set("files", Value::strings(files));
}

}  // namespace headrace::designer
