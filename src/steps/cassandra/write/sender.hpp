#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/session.hpp"
#include "job/options.hpp"
#include "steps/cassandra/write/write.hpp"

namespace headrace::steps {

/// The options that shape batches and their pace.
struct SendOptions {
  std::optional<int64_t> batch_size;
  std::optional<job::Duration> batch_timeout;
  std::optional<int64_t> sub_batch_size;
  std::optional<int64_t> rate_limit;

  void declare(job::Options& options);
  void check(job::Duration request_timeout) const;
};

/// What may be done with the writes of one Sender.
struct WriteRules {
  cql::BatchKind batch_kind = cql::BatchKind::kUnlogged;
  bool repeatable = true;       ///< Sending one twice, the second time with a later timestamp, does no harm.
  bool settles_doubts = false;  ///< The caller finds out what became of an uncertain write.
  bool batchable = true;        ///< False for conditional statements, and for those that are batches already.
  bool routed = true;           ///< False if the tokens do not tell the partition.
  bool reads = false;           ///< The server reads before each write, one after another, so batches stay small.
};

/// A write that did not take effect, or may not have.
struct Unwritten {
  enum class Kind : uint8_t {
    kRefused,    ///< For its own values or size, or with its logged batch.
    kUncertain,  ///< It is not repeatable, and nobody can tell whether it took effect.
    kNotApplied  ///< Its condition did not hold.
  };

  uint32_t id = 0;
  Kind kind = Kind::kRefused;
  std::string reason;
};

/// Hears what becomes of writes, on the thread that called the Sender. Either function may throw.
struct SendListener {
  std::function<void(int64_t writes)> written;
  std::function<void(std::vector<Unwritten>)> unwritten;
};

/// Sends writes in the batches that cost the server least, as many at once as it takes well.
///
/// Each request gets its timestamp from the clock when it is sent, and a new one when it is sent again. So the writes
/// of one call take effect in no particular order, and all of them before those of any later call.
///
/// One thread at a time may call it. The session must outlive it.
class Sender {
 public:
  Sender(cluster::Session& session, const std::string& keyspace, const SendOptions& options, const WriteRules& rules);
  ~Sender();

  /// Returns when each write has been reported to the listener. The writes must be sorted by token, and are cheapest
  /// in clustering order. Throws Error if the cluster stays away or refuses every write. Nothing is in flight once it
  /// has returned or thrown.
  void send(std::span<const Write> writes, const SendListener& listener);

  /// A logged batch. If it has `ticks`, one for each write, each statement has `USING TIMESTAMP ?` with any
  /// eight bytes bound, which the sender sets to the request's time plus the tick. That orders writes within the batch.
  struct Group {
    std::span<const Write> writes;
    std::span<const uint32_t> ticks;
  };
  /// The same for batches that the caller has cut.
  void send(std::span<const Group> groups, const SendListener& listener);

  /// How the cluster has been doing lately. Any thread may ask.
  struct Pace {
    double writes_per_second = 0;
    std::chrono::duration<double> round_trip;  ///< The least that a request has taken.
  };
  /// Nothing until a write has succeeded.
  [[nodiscard]] std::optional<Pace> pace() const;

  /// From any thread: makes the call that is under way, and any later one, throw soon.
  void stop();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace headrace::steps
