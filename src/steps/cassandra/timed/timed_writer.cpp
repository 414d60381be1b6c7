#include "steps/cassandra/timed/timed_writer.hpp"

#include <algorithm>
#include <thread>
#include <unordered_set>
#include <utility>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace headrace::steps {
namespace {

constexpr size_t kWindowBytes = size_t{48} << 20;
/// How long a write with an unknown outcome is given to take effect, before the table is read to see if it has. It is
/// the server's own time limit for a write.
constexpr std::chrono::seconds kTimeToSettle{2};
constexpr int kMostDoubts = 30;

int64_t now() { return microseconds_since_1970() / 1'000'000; }

WriteRules rules_for(const cluster::Table& layout, bool repeatable) {
  return {.batch_kind = layout.has_counters() ? cql::BatchKind::kCounter : cql::BatchKind::kUnlogged,
          .repeatable = repeatable,
          .settles_doubts = true,
          .reads = layout.has_counters()};
}

/// Whether two rows have the same partition and the same static cells, which one of them then need not write.
bool repeats_statics(const cluster::Table& layout, const TimedRow& row, const TimedRow& before) {
  for (size_t i = 0; i < row.cells.size(); ++i) {
    if (i >= layout.partition_key_size && layout.columns[i].kind != cluster::Column::Kind::kStatic) continue;
    if (row.cells[i].value != before.cells[i].value || row.cells[i].stamp.written != before.cells[i].stamp.written) {
      return false;
    }
  }
  return true;
}

}  // namespace

TimedWriter::TimedWriter(cluster::Session& session, const cluster::Table& layout, const SendOptions& options,
                         bool is_new, Listener listener)
    : session_(session),
      layout_(layout),
      is_new_(is_new),
      listener_(std::move(listener)),
      statements_(session, layout),
      sender_(session, layout.keyspace, options, rules_for(layout, true)),
      careful_sender_(session, layout.keyspace, options, rules_for(layout, false)) {}

void TimedWriter::add(TimedRows rows) {
  const int64_t time = now();
  const TimedRow* before = nullptr;
  for (const TimedRow& row : held_.emplace_back(std::move(rows)).rows) {
    const bool with_statics =
        before == nullptr || layout_.clustering_size == 0 || !repeats_statics(layout_, row, *before);
    const auto number = static_cast<uint32_t>(waiting_.size());
    waiting_.push_back({&row, with_statics});
    before = &row;
    for (const TimedCell& cell : row.cells) {
      held_bytes_ += sizeof(TimedCell) + 2 * cell.value.value_or("").size() + cell.elements.size() * sizeof(Element);
    }
    if (statements_.needs_target(row, with_statics)) {
      to_reconcile_.push_back(number);
    } else {
      writes_.push_back(statements_.write(row, with_statics, nullptr, time, *arena_));
      writes_.back().id = number;
    }
  }
}

void TimedWriter::erase(const TimedRow& row, std::span<const size_t> columns, int64_t timestamp) {
  erasures_.push_back(statements_.erase(row, columns, timestamp, *arena_));
}

bool TimedWriter::is_full() const { return held_bytes_ >= kWindowBytes; }

std::vector<uint32_t> TimedWriter::send(Sender& sender, std::vector<Write>& writes) {
  listener_.written(std::erase_if(writes, [](const Write& write) { return write.statements.empty(); }));
  std::ranges::stable_sort(writes, {}, &Write::token);
  std::vector<uint32_t> uncertain;
  sender.send(writes, {listener_.written, [&](const std::vector<Unwritten>& all) {
                         for (const Unwritten& each : all) {
                           if (each.kind == Unwritten::Kind::kUncertain) {
                             uncertain.push_back(each.id);
                           } else {
                             listener_.refused(each.id, *waiting_[each.id].row, each.reason);
                           }
                         }
                       }});
  writes.clear();
  return uncertain;
}

std::vector<uint32_t> TimedWriter::put_off_repeats(std::vector<uint32_t>& numbers) const {
  std::unordered_set<std::string> keys;
  std::vector<uint32_t> later;
  std::erase_if(numbers, [&](uint32_t number) {
    const auto& [row, with_statics] = waiting_[number];
    std::string key;
    append_cells(key, *row, layout_.partition_key_size);
    bool repeats = with_statics && layout_.clustering_size > 0 && !keys.insert(key).second;
    if (key_size(layout_, *row) == layout_.primary_key_size()) {
      append_cells(key, *row, layout_.primary_key_size());
      repeats = !keys.insert(key).second || repeats;
    }
    if (repeats) later.push_back(number);
    return repeats;
  });
  return later;
}

void TimedWriter::reconcile(std::vector<uint32_t> numbers) {
  // A partition's static values come again with each page that it spans, so even a new table may have them.
  const bool has_statics =
      std::ranges::contains(layout_.columns, cluster::Column::Kind::kStatic, &cluster::Column::kind);
  bool must_read = !is_new_ || has_statics;
  for (int doubts = 0; !numbers.empty(); must_read = true) {
    std::vector<uint32_t> later = put_off_repeats(numbers);
    std::vector<TimedRows> targets(numbers.size());
    if (must_read) {
      if (!reader_) reader_.emplace(session_, layout_, true);
      std::vector<const TimedRow*> keys;
      for (const uint32_t number : numbers) keys.push_back(waiting_[number].row);
      targets = reader_->read(keys);
      if (has_statics) add_statics(numbers, targets);
    }
    WriteArena arena;
    for (size_t i = 0; i < numbers.size(); ++i) {
      const auto& [row, with_statics] = waiting_[numbers[i]];
      const TimedRow* target = targets[i].rows.empty() ? nullptr : &targets[i].rows.front();
      writes_.push_back(statements_.write(*row, with_statics, target, now(), arena));
      writes_.back().id = numbers[i];
    }
    numbers = send(careful_sender_, writes_);
    if (!numbers.empty()) {
      if (++doubts > kMostDoubts) throw Error(concat("writes to ", layout_.qualified_name(), " keep timing out"));
      std::this_thread::sleep_for(kTimeToSettle);
    }
    numbers.insert(numbers.end(), later.begin(), later.end());
  }
}

/// A read of a row that is missing gives nothing, though its partition may have static values.
void TimedWriter::add_statics(const std::vector<uint32_t>& numbers, std::vector<TimedRows>& targets) {
  std::deque<TimedRow> partitions;
  std::vector<const TimedRow*> keys;
  std::vector<size_t> places;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!targets[i].rows.empty() || !waiting_[numbers[i]].with_statics) continue;
    keys.push_back(&partitions.emplace_back(static_part(layout_, *waiting_[numbers[i]].row)));
    places.push_back(i);
  }
  std::vector<TimedRows> found = reader_->read(keys);
  for (size_t i = 0; i < found.size(); ++i) {
    for (TimedRow& row : found[i].rows) row = static_part(layout_, row);
    targets[places[i]] = std::move(found[i]);
  }
}

void TimedWriter::flush() {
  std::ranges::stable_sort(erasures_, {}, &Write::token);
  sender_.send(erasures_, {[](int64_t) {}, [](const std::vector<Unwritten>& all) { throw Error(all.front().reason); }});
  erasures_.clear();
  send(sender_, writes_);
  reconcile(std::exchange(to_reconcile_, {}));
  waiting_.clear();
  held_.clear();
  held_bytes_ = 0;
  arena_ = std::make_unique<WriteArena>();
}

}  // namespace headrace::steps
