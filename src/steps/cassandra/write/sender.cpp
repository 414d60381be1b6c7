#include "steps/cassandra/write/sender.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

#include "cluster/schema.hpp"
#include "steps/cassandra/write/concurrency_limit.hpp"
#include "steps/cassandra/write/packing.hpp"
#include "steps/cassandra/write/write_request.hpp"

namespace headrace::steps {
namespace {

using Clock = std::chrono::steady_clock;
using cluster::Failure;
using cluster::Outcome;
using std::chrono_literals::operator""ms;

constexpr size_t kBatchRows = 250;
constexpr size_t kReadingBatchRows = 10;
constexpr uint64_t kBatchWeight = 128 << 10;
constexpr size_t kMostBytesInFlight = 16 << 20;
constexpr auto kReportEvery = 100ms;
constexpr auto kPaceMemory = 2000ms;
/// Unwritten rows are reported together, so that they can be put in order, unless they become this many.
constexpr size_t kManyUnwritten = 256;

/// Writes that travel in one request.
struct Parcel {
  std::span<const Write> writes;
  std::span<const uint32_t> ticks;
  size_t replica_set = 0;
  Parcel* next = nullptr;  ///< The next part of a logged batch, which must wait for this one.
  bool is_part = false;
  int timeouts = 0;
  size_t bytes = 0;
  uint64_t generation = 0;
};

bool timed_out(const Failure& failure) {
  return failure.cause == Failure::Cause::kTimeout || failure.is(cql::ErrorCode::kWriteTimeout);
}

BatchLimits first_limits(const cluster::Limits& server, const SendOptions& options, const WriteRules& rules) {
  BatchLimits limits{.rows = rules.reads ? kReadingBatchRows : kBatchRows,
                     .statements = static_cast<size_t>(server.batch_statements),
                     .weight = kBatchWeight,
                     .partitions = static_cast<size_t>(server.batch_warning_partitions),
                     .mixed_weight = static_cast<uint64_t>(server.batch_warning_bytes)};
  if (options.rate_limit) limits.rows = std::clamp<size_t>(*options.rate_limit / 20, 1, limits.rows);
  if (options.batch_size) {
    limits.rows = limits.partitions = *options.batch_size;
    limits.weight = server.request_bytes / 2;
    limits.mixed_weight = server.batch_failure_bytes;
  }
  if (!rules.repeatable && !rules.settles_doubts) limits.partitions = 1;  // See `may_be_partly_applied`.
  if (!rules.batchable) limits.rows = 1;
  return limits;
}

}  // namespace

// Each answer sends the next request from the cluster's own thread, so the calling thread sleeps but to report.
class Sender::State {
 public:
  State(cluster::Session& session, const std::string& keyspace, const SendOptions& options, const WriteRules& rules)
      : session_(session),
        keyspace_(keyspace),
        options_(options),
        rules_(rules),
        ring_(cluster::read_ring(session, keyspace)),
        limits_(first_limits(session.cluster().limits(), options, rules)),
        concurrency_(session.cluster().local_nodes()) {}

  void send(std::span<const Write> writes, const SendListener& listener) {
    std::unique_lock lock(mutex_);
    for (const PackedBatch& batch : pack(writes, ring_, limits_, rules_.routed)) {
      queue_.push_back(&parcels_.emplace_back(Parcel{.writes = batch.writes, .replica_set = batch.replica_set}));
    }
    see_through(lock, listener);
  }

  void send(std::span<const Group> groups, const SendListener& listener) {
    std::unique_lock lock(mutex_);
    for (const Group& group : groups) {
      const size_t replica_set = ring_.range_of(group.writes.front().token).replica_set;
      queue_.push_back(&parcels_.emplace_back(Parcel{group.writes, group.ticks, replica_set}));
    }
    see_through(lock, listener);
  }

  std::optional<Pace> pace() {
    const std::scoped_lock lock(mutex_);
    if (recent_writes_ == 0) return {};
    return Pace{recent_writes_ / recent_time_.count(), concurrency_.quickest()};
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    fail("the step was stopped");
    settled_.notify_all();
  }

 private:
  void see_through(std::unique_lock<std::mutex>& lock, const SendListener& listener) {
    last_progress_ = Clock::now();
    for (bool done = false; !done;) {
      launch();
      const bool paced = options_.rate_limit && !queue_.empty() && next_turn_ > Clock::now();
      done = settled_.wait_until(lock, paced ? next_turn_ : Clock::now() + kReportEvery, [&] { return settled(); });
      report(lock, listener, done);
    }
    queue_.clear();
    parcels_.clear();
    if (error_) std::rethrow_exception(error_);
  }

  [[nodiscard]] bool settled() const { return in_flight_ == 0 && (queue_.empty() || error_); }

  void report(std::unique_lock<std::mutex>& lock, const SendListener& listener, bool all) {
    const int64_t written = std::exchange(written_, 0);
    std::vector<Unwritten> unwritten;
    if (all || unwritten_.size() >= kManyUnwritten) unwritten.swap(unwritten_);
    lock.unlock();
    std::exception_ptr thrown;
    try {
      if (written > 0) listener.written(written);
      if (!unwritten.empty()) listener.unwritten(std::move(unwritten));
    } catch (...) {
      thrown = std::current_exception();
    }
    lock.lock();
    if (!error_) error_ = thrown;
  }

  void fail(const std::string& reason) {
    if (!error_) error_ = std::make_exception_ptr(Error(concat("cannot write to keyspace ", keyspace_, ": ", reason)));
  }

  void launch() {
    while (!queue_.empty() && !error_ && in_flight_ < concurrency_.value() && bytes_in_flight_ < kMostBytesInFlight) {
      Parcel& parcel = *queue_.front();
      if (!take_turn(parcel.writes.size())) return;
      queue_.pop_front();

      cluster::Call call{.request = write_request(parcel.writes, parcel.ticks, rules_.batch_kind),
                         .route = rules_.routed ? ring_.replica_sets()[parcel.replica_set] : nullptr,
                         .idempotent = rules_.repeatable};
      if (may_split(parcel) && rules_.repeatable && !parcel.is_part) call.timeout = options_.batch_timeout;
      call.before_retry = [this, &parcel](cql::Request& request, const Failure& failure) {
        const std::scoped_lock lock(mutex_);
        return prepare_retry(parcel, request, failure);
      };
      call.done = [this, &parcel](const cluster::Response& response) {
        const std::scoped_lock lock(mutex_);
        finish(parcel, response);
      };
      parcel.generation = concurrency_.generation();
      parcel.bytes = call.request.values.size();
      bytes_in_flight_ += parcel.bytes;
      ++in_flight_;
      session_.send(std::move(call));
    }
  }

  bool take_turn(size_t rows) {
    if (!options_.rate_limit) return true;
    const auto now = Clock::now();
    if (next_turn_ > now) return false;
    // A little lateness is made up for, but not a stall: that would be a burst.
    next_turn_ =
        std::max(next_turn_, now - 20ms) + std::chrono::nanoseconds(rows * 1'000'000'000 / *options_.rate_limit);
    return true;
  }

  bool prepare_retry(Parcel& parcel, cql::Request& request, const Failure& failure) {
    if (failure.shows_overload()) concurrency_.overloaded(parcel.generation);
    if (timed_out(failure)) ++parcel.timeouts;
    if (error_ || may_be_partly_applied(parcel, failure) || is_too_slow(parcel) || patience_is_over()) return false;
    // Under the old timestamp, the elements of a list that did arrive would stay beside the new ones.
    stamp(request, parcel.writes, parcel.ticks);
    parcel.generation = concurrency_.generation();
    return true;
  }

  void finish(Parcel& parcel, const cluster::Response& response) {
    const bool was_full = in_flight_-- >= concurrency_.value();
    bytes_in_flight_ -= parcel.bytes;
    if (response.failure) {
      handle(parcel, *response.failure);
    } else {
      note_progress(parcel.writes.size());
      concurrency_.answered(response.latency, was_full);
      for (const std::string& warning : response.result.warnings) heed(parcel, warning);
      if (response.result.applied()) {
        written_ += std::ssize(parcel.writes);
        release_next(parcel);
      } else {
        give_up(parcel, Unwritten::Kind::kNotApplied, "the statement's condition does not hold");
      }
    }
    launch();
    if (settled()) settled_.notify_all();
  }

  void note_progress(size_t writes) {
    if (recent_time_ > kPaceMemory) {
      recent_time_ /= 2;
      recent_writes_ /= 2;
    }
    const auto now = Clock::now();
    recent_time_ += now - std::exchange(last_progress_, now);
    recent_writes_ += static_cast<double>(writes);
  }

  void handle(Parcel& parcel, const Failure& failure) {
    if (failure.shows_overload()) concurrency_.overloaded(parcel.generation);
    const bool uncertain =
        (failure.outcome == Outcome::kUnknown && !rules_.repeatable) || may_be_partly_applied(parcel, failure);
    if (uncertain) {
      give_up(parcel, Unwritten::Kind::kUncertain,
              concat("uncertain whether the row was written, and it is not safe to repeat: ", failure.message));
    }
    if (failure.blames_data()) {
      refuse(parcel, failure);
    } else if (failure.outcome == Outcome::kRefused || failure.cause == Failure::Cause::kCancelled) {
      fail(failure.message);
    } else if (is_too_slow(parcel)) {
      const size_t half = (parcel.writes.size() + 1) / 2;
      const auto asked = static_cast<size_t>(options_.sub_batch_size.value_or(0));
      split(parcel, asked > 0 && asked < parcel.writes.size() ? asked : half);
    } else if (patience_is_over()) {
      const auto patience = job::duration_text(session_.cluster().config().outage_timeout);
      fail(concat("no write has succeeded for ", patience, ": ", failure.message));
    } else if (!uncertain) {
      queue_.push_front(&parcel);  // Others do get through, so the cluster is only slow.
    }
  }

  void refuse(Parcel& parcel, const Failure& failure) {
    note_progress(0);
    if (failure.message.contains("Batch too large")) {
      limits_.mixed_weight = std::min(limits_.mixed_weight, weight_of(parcel.writes) / 2);
    }
    if (may_split(parcel)) return split(parcel, (parcel.writes.size() + 1) / 2);
    give_up(parcel, Unwritten::Kind::kRefused,
            concat(parcel.writes.size() > 1 ? "its logged batch was refused: " : "", failure.message));
  }

  /// An operator may have lowered the thresholds, which only these warnings tell.
  void heed(const Parcel& parcel, const std::string& warning) {
    if (options_.batch_size) return;
    if (warning.contains("exceeding specified threshold")) {
      limits_.mixed_weight = std::min(limits_.mixed_weight, weight_of(parcel.writes) * 2 / 3);
    } else if (warning.starts_with("Unlogged batch covering")) {
      limits_.partitions = std::min(limits_.partitions, parcel.writes.size() * 2 / 3);
    }
  }

  /// The server writes the partitions of an unlogged batch in turn, and stops at the first that lacks replicas.
  [[nodiscard]] bool may_be_partly_applied(const Parcel& parcel, const Failure& failure) const {
    return !rules_.repeatable && failure.is(cql::ErrorCode::kUnavailable) &&
           rules_.batch_kind != cql::BatchKind::kLogged && parcel.writes.front().token != parcel.writes.back().token;
  }

  [[nodiscard]] bool may_split(const Parcel& parcel) const {
    return parcel.writes.size() > 1 && (rules_.batch_kind != cql::BatchKind::kLogged || options_.sub_batch_size);
  }

  [[nodiscard]] bool is_too_slow(const Parcel& parcel) const {
    const bool asked = !parcel.is_part && (options_.batch_timeout || options_.sub_batch_size);
    return rules_.repeatable && may_split(parcel) && parcel.timeouts >= (asked ? 1 : 2);
  }

  [[nodiscard]] bool patience_is_over() const {
    return Clock::now() - last_progress_ >= session_.cluster().config().outage_timeout;
  }

  void split(const Parcel& whole, size_t rows) {
    const bool in_order = rules_.batch_kind == cql::BatchKind::kLogged;
    Parcel* next = whole.next;
    for (size_t end = whole.writes.size(); end > 0;) {
      const size_t first = (end - 1) / rows * rows;
      Parcel& part = parcels_.emplace_back(Parcel{
          .writes = whole.writes.subspan(first, end - first),
          .ticks = whole.ticks.empty() ? whole.ticks : whole.ticks.subspan(first, end - first),
          .replica_set = whole.replica_set,
          .next = next,
          .is_part = true,
      });
      if (in_order) next = &part;
      if (!in_order || first == 0) queue_.push_front(&part);
      end = first;
    }
  }

  void give_up(const Parcel& parcel, Unwritten::Kind kind, const std::string& reason) {
    for (const Write& write : parcel.writes) unwritten_.push_back({write.id, kind, reason});
    release_next(parcel);
  }

  void release_next(const Parcel& parcel) {
    if (parcel.next != nullptr) queue_.push_front(parcel.next);
  }

  cluster::Session& session_;
  const std::string keyspace_;
  const SendOptions options_;
  const WriteRules rules_;
  const cluster::Ring ring_;

  std::mutex mutex_;
  std::condition_variable settled_;
  BatchLimits limits_;
  ConcurrencyLimit concurrency_;
  std::deque<Parcel> parcels_;
  std::deque<Parcel*> queue_;
  int in_flight_ = 0;
  size_t bytes_in_flight_ = 0;
  Clock::time_point next_turn_;
  Clock::time_point last_progress_;
  std::chrono::duration<double> recent_time_{0};
  double recent_writes_ = 0;
  int64_t written_ = 0;
  std::vector<Unwritten> unwritten_;
  std::exception_ptr error_;
};

Sender::Sender(cluster::Session& session, const std::string& keyspace, const SendOptions& options,
               const WriteRules& rules)
    : state_(std::make_unique<State>(session, keyspace, options, rules)) {}

Sender::~Sender() = default;

void Sender::send(std::span<const Write> writes, const SendListener& listener) { state_->send(writes, listener); }

void Sender::send(std::span<const Group> groups, const SendListener& listener) { state_->send(groups, listener); }

std::optional<Sender::Pace> Sender::pace() const { return state_->pace(); }

void Sender::stop() { state_->stop(); }

}  // namespace headrace::steps
