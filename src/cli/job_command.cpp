#include "cli/job_command.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "base/exceptions.hpp"
#include "cli/command_line.hpp"
#include "cli/metrics_file.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "engine/plan.hpp"
#include "job/units.hpp"
#include "launch/declared.hpp"

namespace headrace::cli {
namespace {

using engine::Status;
using job::Value;

engine::Player parse_player(const std::string& text) {
  engine::Player player;
  char more = 0;
  const bool read = text.empty() || std::sscanf(text.c_str(), "%6d/%6d%c", &player.index, &player.count, &more) == 2;
  if (!read || player.index < 0 || player.index >= player.count) {
    throw Error("--player: expected I/N, found " + quote(text), "I counts from 0, so the first of four is 0/4");
  }
  return player;
}

bool prints_rows(const job::Job& job) {
  return std::ranges::any_of(job.steps, [](const job::StepDefinition& step) {
    return step.options["type"].text == "log" || step.options["path"].text == "-";
  });
}

void print_job(const job::Job& job) {
  if (const auto plan = engine::make_plan(job); !plan.problems.empty()) throw Error(plan.problems.front());
  print(to_yaml(launch::secrets().hide_job(job)));
}

}  // namespace

void JobCommand::declare(Flags& flags) {
  declare_job(flags);
  job::Options& options = flags.own();
  options.group("Running");
  options.add("dry_run", dry_run_, "Read, convert and judge every row, but write nothing.");
  options.add("resume", resume_, "Finish the latest run of this command from its last checkpoint.");
  options.add("rejects", rejects_, "The file for rejected rows. Default: one in the run history.").as(job::Role::kPath);
  report_.declare(options);
  options.add("lineage", lineage_, "Send OpenLineage events to this file or HTTP endpoint.").as(job::Role::kPath);
  options.add("player", player_, "I/N: do share I, from 0, of work that N processes divide.");
  options.add("phase", phase_,
              {{"all", engine::Phase::kAll}, {"prepare", engine::Phase::kPrepare}, {"rows", engine::Phase::kRows}},
              "For players: `prepare` does only the job's one-time work, and `rows` all the rest.");
  options.add("memory_limit", memory_limit_, "Past this, caches, SQL and sorts spill to disk. Default: 1GiB.");
  options.add("print_job", print_job_, "Print the job, without its secrets, instead of running it.");
  options.add("quiet", quiet_, "Show no progress and no summary.");
  options.add("log_format", json_log_, {{"text", false}, {"json", true}}, "How messages are written to stderr.");
  options.add("metrics", metrics_, "Keep the run's figures in this file, for Prometheus.").as(job::Role::kPath);
}

void JobCommand::set_steps(const Invocation& invocation, const Value& steps, launch::Request& request) {
  request.job = job::make_job(Value::map({{"name", Value::string(invocation.command)}, {"steps", steps}}), {});
  for (auto& step : request.job.steps) {
    for (const auto& entry : step.options.entries) step.literal.insert(entry.key);
  }
  request.identity = invocation.command;
  for (const auto& argument : invocation.arguments) {
    const bool is_file = argument != "-" && !argument.contains("://") && !argument.empty();
    const std::string hidden = launch::secrets().hide(argument);
    request.identity += ' ' + (is_file ? std::filesystem::absolute(argument).lexically_normal().string()
                                       : hidden.substr(0, hidden.find('?')));
  }
}

launch::Request JobCommand::request_for(const Invocation& invocation) {
  launch::Request request{.dry_run = dry_run_, .resume = resume_, .player = parse_player(player_), .rejects = rejects_};
  request.player.phase = phase_;
  request.lineage = lineage_;
  build(invocation, request);
  invocation.flags.refuse_untaken();
  if (!memory_limit_.empty()) {
    const auto limit = job::parse_bytes(memory_limit_);
    if (!limit) throw Error("--memory-limit: expected a size such as 512MiB, found " + quote(memory_limit_));
    request.job.memory_limit = *limit;
  }
  request.command = command_line(invocation, launch::secrets().secret_params(request.job));
  return request;
}

launch::Result JobCommand::watch(launch::Request& request) const {
  request.note = [](const std::string& message) { say(message); };
  request.stop_requests = &count_stop_requests();
  engine::Monitor monitor;
  std::optional<Progress> progress;
  if (!quiet_) progress.emplace(monitor, *request.stop_requests, !prints_rows(request.job) || !isatty(STDOUT_FILENO));
  std::optional<MetricsFile> metrics;
  if (!metrics_.empty()) metrics.emplace(metrics_, request.job.name, monitor);
  launch::Result result = launch::run(request, monitor);
  if (metrics) metrics->finish(result.exit_status());
  return result;
}

void JobCommand::say_rows(const std::string& verb, const launch::Result& result, const std::string& step) const {
  const auto found = std::ranges::find(result.steps, step, &engine::StepMetrics::name);
  if (quiet_ || found == result.steps.end() || result.outcome.status > Status::kDoneWithRejects) return;
  const int64_t rows = found->counts.out;
  const auto rate = static_cast<int64_t>(static_cast<double>(rows) / result.seconds);
  say(concat(
      dry_run_ ? "Dry run, nothing written: checked" : verb, ' ', with_commas(rows), rows == 1 ? " row" : " rows",
      " in ", time_text(result.seconds), rows >= 1000 ? concat(" (", with_commas(rate), " rows/s)") : "",
      found->earlier.out > 0 ? concat(", after ", with_commas(found->earlier.out), " before the resume") : "", '.'));
}

void JobCommand::explain(const launch::Request& request, const launch::Result& result) {
  const engine::Outcome& outcome = result.outcome;
  if (phase_ != engine::Phase::kPrepare) conclude(result);
  for (const auto& problem : outcome.problems) say(problem);
  say_rejected(outcome.unclaimed_rejects, result.reject_files);
  if (outcome.status < Status::kFailed) return;
  const std::string ending = outcome.status == Status::kInterrupted ? "Interrupted." : "The run did not finish.";
  say(outcome.resumable && !dry_run_ ? concat(ending, " To go on:\n  ", request.command, " --resume")
                                     : concat(ending, dry_run_ ? "" : " It cannot be resumed."));
}

int JobCommand::run(const Invocation& invocation) {
  if (json_log_) log_as_json();
  if (print_job_) {
    print_job(request_for(invocation).job);
    return 0;
  }
  report_.open();
  launch::Request request;
  launch::Result result;
  try {
    request = request_for(invocation);
    result = watch(request);
  } catch (const std::exception& error) {
    result.outcome = {.status = Status::kRefused, .problems = {diagnostic_of(error)}};
  }
  explain(request, result);
  return report_.write(result.report());
}

}  // namespace headrace::cli
