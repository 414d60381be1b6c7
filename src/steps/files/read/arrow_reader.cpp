#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include <algorithm>
#include <deque>

#include "base/arrow_status.hpp"
#include "steps/files/background.hpp"
#include "steps/files/read/file_reader.hpp"
#include "steps/files/storage/byte_reader.hpp"

namespace headrace::steps {
namespace {

constexpr std::string_view kFileMagic = "ARROW1";
constexpr int64_t kBytesInWork = int64_t{16} << 20;

/// Reads Arrow's stream format and, from a file, also its file format, which pandas calls Feather.
class ArrowReader final : public FileReader {
 public:
  explicit ArrowReader(const ReadRequest& request)
      : bytes_(request.file, request.kind.compression, request.cancelled), is_pipe_(request.file.is_pipe) {
    const std::string action = bytes_.action() + " as Arrow";
    if (has_file_format(request)) {
      file_ = must(arrow::ipc::RecordBatchFileReader::Open(bytes_.random_access()), action);
    } else {
      stream_ = must(arrow::ipc::RecordBatchStreamReader::Open(bytes_.stream()), action);
    }
  }

  [[nodiscard]] engine::SchemaPtr schema() const override { return file_ ? file_->schema() : stream_->schema(); }
  [[nodiscard]] FilePosition position() const override { return {std::max(row_, first_wanted_)}; }
  void seek(FilePosition position) override { first_wanted_ = position.offset; }
  [[nodiscard]] double progress() const override {
    return file_ ? static_cast<double>(next_batch_) / std::max(file_->num_record_batches(), 1) : bytes_.progress();
  }

  std::optional<Chunk> next() override {
    read_ahead();
    if (work_.empty()) return ended_ ? std::nullopt : std::optional(Chunk{});
    Work work = std::move(work_.front());
    work_.pop_front();
    bytes_in_work_ -= work.bytes;
    must(work.validity.get(), bytes_.action());

    const engine::Batch batch{work.rows, {.first_line = row_ + 1}};
    const int64_t unwanted = std::max<int64_t>(first_wanted_ - row_, 0);
    row_ += batch.size();
    if (unwanted >= batch.size()) return Chunk{};
    return Chunk{.good = batch.slice(unwanted, batch.size() - unwanted)};
  }

 private:
  /// A batch's offsets come straight from the file, so it is checked before anything follows them.
  struct Work {
    std::shared_ptr<arrow::RecordBatch> rows;
    int64_t bytes = 0;
    std::future<arrow::Status> validity;
  };

  void read_ahead() {
    const size_t depth = is_pipe_ ? 1 : blocks_in_work();
    while (!ended_ && work_.size() < depth && bytes_in_work_ < kBytesInWork && bytes_.ready(kPipePatience)) {
      const auto rows = read_batch();
      ended_ = !rows;
      if (ended_) return;
      const int64_t bytes = arrow::util::TotalBufferSize(*rows);
      bytes_in_work_ += bytes;
      work_.push_back({rows, bytes, in_background([rows] { return rows->ValidateFull(); })});
    }
  }

  std::shared_ptr<arrow::RecordBatch> read_batch() {
    if (file_ && next_batch_ == file_->num_record_batches()) return nullptr;
    auto rows = must(file_ ? file_->ReadRecordBatch(next_batch_++) : stream_->Next(), bytes_.action());
    if (!rows && must(bytes_.stream()->Read(1), bytes_.action())->size() > 0) {
      throw Error(bytes_.action() + ": more data follows the end of its Arrow stream",
                  "Arrow files cannot be joined end to end; name each of them");
    }
    return rows;
  }

  static bool has_file_format(const ReadRequest& request) {
    if (request.file.is_pipe) return false;
    const ByteReader start(request.file, request.kind.compression, {});
    return must(start.stream()->Read(std::ssize(kFileMagic)), start.action())->ToString() == kFileMagic;
  }

  ByteReader bytes_;
  bool is_pipe_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
  std::shared_ptr<arrow::ipc::RecordBatchStreamReader> stream_;
  std::deque<Work> work_;
  int64_t bytes_in_work_ = 0;
  bool ended_ = false;
  int next_batch_ = 0;
  int64_t row_ = 0;
  int64_t first_wanted_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> open_arrow(const ReadRequest& request) { return std::make_unique<ArrowReader>(request); }

}  // namespace headrace::steps
