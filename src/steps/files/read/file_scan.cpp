#include "steps/files/read/file_scan.hpp"

#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <zlib.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "steps/files/storage/byte_reader.hpp"

namespace headrace::steps {
namespace {

using job::Value;

constexpr int64_t kPeekedBytes = int64_t{16} << 20;
/// What a chunk counts as: an empty one still takes time, and a full one is a block of text, whatever its arrays take.
constexpr int64_t kLeastChunkBytes = 1 << 10;
constexpr int64_t kMostChunkBytes = 2 << 20;

int64_t weight_of(const Chunk& chunk) {
  int64_t bytes = 0;
  for (const auto& rows : {chunk.good.rows, chunk.bad.rows}) bytes += rows ? arrow::util::TotalBufferSize(*rows) : 0;
  return std::clamp(bytes, kLeastChunkBytes, kMostChunkBytes);
}

std::string stamp(const InputFile& file) { return concat(file.size, " bytes, changed at ", file.modified); }

int64_t checksum(const std::vector<InputFile>& files) {
  uLong sum = 0;
  for (const InputFile& file : files) {
    const std::string line = concat(file.name(), '\n', stamp(file), '\n');
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(line.data()), line.size());
  }
  return static_cast<int64_t>(sum);
}

/// The good rows from `first` up to `end`, each with the malformed records before it. Those after the chunk's last
/// good row come with that row.
Chunk part_of(const Chunk& chunk, int64_t first, int64_t end) {
  const bool to_the_end = end == chunk.size();
  if (first == 0 && to_the_end) return chunk;
  Chunk part{.blank_rows = to_the_end ? chunk.blank_rows : 0};
  if (end > first) part.good = chunk.good.slice(first, end - first);
  const auto& all = chunk.malformed;
  const auto from = std::ranges::lower_bound(all, first, {}, &Malformed::rows_before);
  const auto to = to_the_end ? all.end() : std::ranges::lower_bound(all, end, {}, &Malformed::rows_before);
  part.malformed.assign(from, to);
  if (from != to) part.bad = chunk.bad.slice(from - all.begin(), to - from);
  return part;
}

}  // namespace

FileScan::FileScan(FileSet& files, engine::Player player) : files_(files), player_(player) {
  for (const InputFile& file : files.files()) bytes_before_.push_back(bytes_before_.back() + file.size);
}

bool FileScan::open_reader() {
  const size_t count = files_.files().size();
  const bool shared_by_file = std::cmp_greater_equal(count, player_.count);
  while (shared_by_file && ahead_.file < count && std::cmp_not_equal(ahead_.file % player_.count, player_.index)) {
    ++ahead_.file;
  }
  if (ahead_.file >= count) return false;
  reader_ = files_.open(ahead_.file);
  shared_by_row_ = !shared_by_file && !reader_->share(player_);
  if (ahead_.position) reader_->seek(*ahead_.position);
  return true;
}

bool FileScan::read() {
  while (reader_ || open_reader()) {
    std::optional<Chunk> chunk = reader_->next();
    if (!chunk) {
      reader_.reset();
      ahead_ = {.file = ahead_.file + 1};
      continue;
    }
    const Mark start = ahead_;
    ahead_.position = reader_->position();
    ahead_.row += chunk->size();
    ahead_.rows_after = std::max<int64_t>(start.rows_after - chunk->size(), 0);
    if (start.rows_after > chunk->size()) continue;  // An earlier run gave all of it.
    files_.conform(start.file, chunk->good);
    files_.conform(start.file, chunk->bad);
    pending_.push_back({std::move(*chunk), start, shared_by_row_});
    return true;
  }
  return false;
}

std::optional<Chunk> FileScan::next(int64_t most_rows) {
  if (pending_.empty() && !read()) return std::nullopt;
  Pending& pending = pending_.front();
  const int64_t first = pending.start.rows_after;
  const int64_t end = first + std::min(most_rows, pending.chunk.size() - first);
  Chunk part = part_of(pending.chunk, first, end);
  if (pending.shared_by_row) part = own_rows(std::move(part), pending.start.row + first);
  pending.start.rows_after = end;
  if (end == pending.chunk.size()) pending_.erase(pending_.begin());
  return part;
}

Chunk FileScan::own_rows(Chunk chunk, int64_t first_row) const {
  std::vector<int64_t> rows;
  for (int64_t row = 0; row < chunk.size(); ++row) {
    if ((first_row + row) % player_.count == player_.index) rows.push_back(row);
  }
  if (player_.index != 0) chunk = {.good = chunk.good};  // The first player answers for what is not a row.
  chunk.good = rows.empty() ? engine::Batch{} : chunk.good.take(rows);
  return chunk;
}

std::vector<engine::Batch> FileScan::peek(int64_t rows) {
  const auto deadline = std::chrono::steady_clock::now() + 3 * kPipePatience;
  std::vector<engine::Batch> batches;
  for (int64_t bytes = 0; rows > 0 && bytes < kPeekedBytes && read();) {
    const Chunk& chunk = pending_.back().chunk;
    bytes += weight_of(chunk);
    if (chunk.size() > 0) batches.push_back(chunk.good);
    rows -= chunk.size();
    const bool paused = (chunk.size() == 0 && chunk.malformed.empty()) || std::chrono::steady_clock::now() > deadline;
    if (files_.has_pipe() && paused) break;
  }
  return batches;
}

double FileScan::progress() const {
  const double in_file = reader_ ? static_cast<double>(files_.files()[ahead_.file].size) * reader_->progress() : 0;
  return (static_cast<double>(bytes_before_[ahead_.file]) + in_file) / static_cast<double>(bytes_before_.back() + 1);
}

Value FileScan::save(const Mark& mark) const {
  Value saved;
  saved.set("files", Value::integer(std::ssize(files_.files())));
  saved.set("checksum", Value::integer(checksum(files_.files())));
  saved.set("file", Value::integer(static_cast<int64_t>(mark.file)));
  saved.set("row", Value::integer(mark.row));
  saved.set("rows_after", Value::integer(mark.rows_after));
  if (mark.position) {
    saved.set("offset", Value::integer(mark.position->offset));
    saved.set("line", Value::integer(mark.position->line));
  }
  return saved;
}

void FileScan::restore(const Value& saved) {
  const std::vector<InputFile>& files = files_.files();
  if (saved["checksum"].as_integer() != checksum(files)) {
    const int64_t count = saved["files"].as_integer();
    const std::string change = count != std::ssize(files)
                                   ? concat("it was ", count, " files, and is now ", files.size())
                               : count == 1 ? concat(files.front().name(), " has another size or modification time")
                                            : "one of the files has another name, size or modification time";
    throw Error("cannot resume: the input has changed: " + change, "run the command without --resume to start again");
  }
  ahead_ = {.file = static_cast<size_t>(saved["file"].as_integer()),
            .row = saved["row"].as_integer(),
            .rows_after = saved["rows_after"].as_integer()};
  if (!saved["offset"].is_null()) ahead_.position = {saved["offset"].as_integer(), saved["line"].as_integer()};
}

}  // namespace headrace::steps
