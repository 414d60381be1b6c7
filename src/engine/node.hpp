#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/bound_step.hpp"
#include "engine/context.hpp"
#include "engine/inbox.hpp"
#include "engine/monitor.hpp"

namespace headrace::engine {

class Subjob;

/// One step of a running subjob: its links, its counts, and the Context that it sees.
class Node final : public Context {
 public:
  Node(Subjob& subjob, std::unique_ptr<BoundStep> bound, size_t links);

  BoundStep& bound() { return *bound_; }
  [[nodiscard]] Source* source() const { return dynamic_cast<Source*>(bound_->step.get()); }
  /// Null until the step has opened and set it.
  [[nodiscard]] SchemaPtr schema(size_t output) const;
  /// Those of earlier attempts too.
  [[nodiscard]] Counts counts() const;
  [[nodiscard]] bool has_unclaimed_rejects() const { return has_unclaimed_rejects_; }

  void link(size_t output, Node& reader, size_t link) { outputs_[output].readers.push_back({&reader, link}); }
  /// The steps without links take turns, with a pause between two. This is the last turn that brings the step rows.
  size_t last_turn = 0;
  /// Shows a preview the rows of an output or, with none, the incoming rows.
  void watch(std::optional<size_t> output) { (output ? outputs_[*output].watched : input_watched_) = true; }
  void resume(job::Value state, const Counts& counts, bool started);
  void open(const std::vector<Input>& links);

  /// Passes on a source's next rows. Returns false after the last.
  bool pull();
  /// An operator's thread: takes rows and marks until the last mark.
  void work();
  /// Has the step settle its rows, counts the verdicts, saves its state and sends the mark on.
  void pass(Mark mark);
  /// Makes the step's state and counts at this moment those of the next checkpoint.
  void save();
  /// What `save` took: `{state, counts}`.
  [[nodiscard]] const job::Value& checkpoint() const { return checkpoint_; }
  /// Stores the rejects that came after the last mark, once its checkpoint is written or never will be.
  void release_rejects();
  void cancel() { inbox_.close(); }
  void show_state(const std::string& state, const std::string& error);

  [[nodiscard]] const std::string& name() const override { return bound_->definition.name; }
  [[nodiscard]] const Settings& settings() const override;
  [[nodiscard]] const std::vector<Input>& inputs() const override { return inputs_; }
  void set_schema(SchemaPtr schema, std::string_view output) override;
  bool read_ahead(const std::string& source, const std::vector<std::string>& fields, const Visitor& visit) override;
  [[nodiscard]] const job::Value& saved() const override { return saved_; }
  [[nodiscard]] bool started_before() const override { return started_before_; }
  void emit(Batch batch, std::string_view output) override;
  void reject(const Batch& batch, std::span<const Reject> rejects, std::string_view output) override;
  void written(int64_t rows) override { add({.out = rows}); }
  void filtered(int64_t rows) override { add({.filtered = rows}); }
  void note(const std::string& message) override;
  void count(std::string_view counter, int64_t amount) override;
  void progress(double fraction) override;
  void found_differences() override;
  [[nodiscard]] bool cancelled() const override;
  bool holds(const job::Value& condition, const job::Value& own_value) override;
  void run_job(const std::string& path, const job::Value& params, const job::Value& settings) override;
  [[nodiscard]] std::vector<StepRecord> statistics() const override;

 private:
  using Clock = std::chrono::steady_clock;

  struct Reader {
    Node* node;
    size_t link;
  };
  struct Output {
    SchemaPtr schema;
    std::vector<Reader> readers;
    bool watched = false;
  };

  std::shared_ptr<void> shared_object(const std::string& key,
                                      const std::function<std::shared_ptr<void>()>& make) override;
  [[nodiscard]] size_t output_index(std::string_view output) const;
  [[nodiscard]] Operator& as_operator() const { return static_cast<Operator&>(*bound_->step); }
  void consume(Inbox::Arrival arrival);
  void add(Counts more, const std::string* output = nullptr);
  void deliver(size_t output, const Batch& batch);
  void show(const Batch& batch);
  void check_verdicts();
  void check_error_limit(bool at_end, const std::string& last_reason);
  void charge(Clock::time_point since, bool blocked);

  Subjob& subjob_;
  std::unique_ptr<BoundStep> bound_;
  std::shared_ptr<const std::string> own_origin_;
  size_t metrics_;
  Inbox inbox_;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  bool is_union_ = false;
  bool input_watched_ = false;
  job::Value saved_;
  bool started_before_ = false;
  job::Value checkpoint_;
  size_t marks_passed_ = 0;
  bool finished_ = false;
  int64_t jobs_run_ = 0;
  std::atomic<bool> has_unclaimed_rejects_ = false;

  mutable std::mutex mutex_;
  Counts counts_;
  bool holding_ = false;
  std::vector<Batch> held_;
};

}  // namespace headrace::engine
