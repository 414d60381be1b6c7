#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>
#include <utility>

#include "base/every.hpp"
#include "designer/tasks/task.hpp"
#include "launch/launch.hpp"

namespace headrace::designer {
namespace {

using job::Value;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kBetweenReports{250};
constexpr size_t kMaxSamples = 240;

/// The rows read so far, over time. However long the run, the samples stay few and evenly spaced.
class Timeline {
 public:
  void add(double seconds, const std::vector<engine::StepMetrics>& steps) {
    int64_t rows = 0;
    for (const auto& step : steps) rows += step.is_source ? step.counts.in : 0;
    latest_ = Value::list({Value::real(seconds), Value::integer(rows)});
    if (seconds - last_kept_ < spacing_) return;
    last_kept_ = seconds;
    samples_.push_back(std::exchange(latest_, {}));
    if (samples_.size() < kMaxSamples) return;
    for (size_t i = 0; i < kMaxSamples / 2; ++i) samples_[i] = std::move(samples_[2 * i + 1]);
    samples_.resize(kMaxSamples / 2);
    spacing_ = seconds / static_cast<double>(samples_.size());
  }

  [[nodiscard]] Value to_value() const {
    Value list = Value::list(samples_);
    if (!latest_.is_null()) list.items.push_back(latest_);
    return list;
  }

 private:
  std::vector<Value> samples_;
  Value latest_;
  double last_kept_ = 0;
  double spacing_ = 0.2;
};

}  // namespace

Value run_job(Task& task) {
  launch::Request request{.overrides = {task.request["params"], task.request["settings"]},
                          .resume_id = task.request["run"].text,
                          .note = [](const std::string& line) { std::fputs((line + '\n').c_str(), stderr); },
                          .stop_requests = &task.stop_requests};
  request.job = job::make_job(task.document(), task.request["path"].text, request.overrides);
  request.command = "headrace designer";

  engine::Monitor monitor;
  Timeline timeline;
  const auto described = [&](const launch::Result& result) {
    timeline.add(result.seconds, result.steps);
    Value report = task.redactor.hide_messages(result.report());
    return report.set("errors", task.problems(result.outcome.problems)).set("samples", timeline.to_value());
  };
  std::jthread reporter = every(kBetweenReports, [&, began = Clock::now(), heard = true] mutable {
    if (!heard) return;
    const double seconds = std::chrono::duration<double>(Clock::now() - began).count();
    Value report = described({.job = request.job.name, .seconds = seconds, .steps = monitor.snapshot()});
    heard = task.report(report.set("status", Value::string("running")));
    // With the designer gone nobody could stop the run, so it stops now, at a checkpoint.
    if (!heard && task.stop_requests == 0) kill(getpid(), SIGTERM);
  });
  const launch::Result result = launch::run(request, monitor);
  reporter = {};
  const bool resumable = result.outcome.status >= engine::Status::kFailed && result.outcome.resumable;
  return described(result).set("resumable", Value::boolean(resumable));
}

}  // namespace headrace::designer
