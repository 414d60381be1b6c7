#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/compression.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "base/arrow_status.hpp"
#include "base/text.hpp"
#include "steps/files/background.hpp"
#include "steps/files/storage/transcoder.hpp"
#include "steps/files/write/row_writer.hpp"
#include "steps/files/write/text_encoder.hpp"

namespace headrace::steps {
namespace {

/// Of rows in memory, for one task. Their text should still fit the processor's cache.
constexpr int64_t kPieceBytes = int64_t{512} << 10;
constexpr int64_t kPiecesInPart = 16;

std::string transcode(std::string_view text, const std::string& encoding, bool first) {
  Transcoder transcoder("utf-8", encoding);
  std::string out;
  if (!first) {  // The byte-order mark goes with the first character.
    std::string_view primer = " ";
    transcoder.convert(primer, out);
    out.clear();
  }
  if (!transcoder.convert(text, out) || !text.empty()) {
    const std::string_view character(text.begin(), std::find_if(text.begin() + 1, text.end(), starts_character));
    throw option_error("encoding", concat("the character ", quote(character), " does not exist in ", encoding),
                       "set encoding to utf-8");
  }
  transcoder.finish(out);
  return out;
}

std::string compress(std::string_view text, FileCompression compression) {
  const auto codec = make_codec(compression);
  const auto compressor = must(codec->MakeCompressor());
  std::string out(text.size() / 2 + 4096, '\0');
  int64_t size = 0;
  for (bool done = false; !done;) {
    auto* to = reinterpret_cast<uint8_t*>(out.data()) + size;
    bool stuck = false;
    if (!text.empty()) {
      const auto* from = reinterpret_cast<const uint8_t*>(text.data());
      const auto step = must(compressor->Compress(std::ssize(text), from, std::ssize(out) - size, to));
      text.remove_prefix(step.bytes_read);
      size += step.bytes_written;
      stuck = !text.empty();
    } else {
      const auto step = must(compressor->End(std::ssize(out) - size, to));
      size += step.bytes_written;
      stuck = step.should_retry;
      done = !stuck;
    }
    if (stuck) out.resize(out.size() * 3 / 2);
  }
  out.resize(size);
  return out;
}

/// Formats and compresses pieces of the output on all cores, and writes them in order.
class TextWriter final : public RowWriter {
 public:
  TextWriter(Parts& parts, std::shared_ptr<const TextEncoder> encoder, std::string encoding,
             FileCompression compression)
      : parts_(parts),
        encoder_(std::move(encoder)),
        encoding_(std::move(encoding)),
        compression_(compression),
        piece_bytes_(parts.part_bytes() > 0 ? std::min(kPieceBytes, parts.part_bytes() / kPiecesInPart) : kPieceBytes),
        opening_(pack(encoder_->opening(), true)),
        between_(pack(encoder_->between(), false)),
        closing_(pack(encoder_->closing(), false)) {}

  void write(const std::shared_ptr<arrow::RecordBatch>& rows) override {
    const int64_t row_bytes = bytes_of(*rows) / std::max<int64_t>(rows->num_rows(), 1) + 1;
    const int64_t step = piece_bytes_ / row_bytes + 1;
    for (int64_t first = 0; first < rows->num_rows(); first += step) {
      gathered_bytes_ += gathered_.emplace_back(rows->Slice(first, step))->num_rows() * row_bytes;
      if (gathered_bytes_ >= piece_bytes_) submit();
    }
  }

  void flush() override {
    submit();
    while (!pieces_.empty()) write_next();
  }

  void finish() override {
    flush();
    end_part();
    parts_.current().close();
  }

 private:
  [[nodiscard]] std::string pack(std::string text, bool first) const {
    return pack_text(std::move(text), encoding_, compression_, first);
  }

  void submit() {
    if (gathered_.empty()) return;
    gathered_bytes_ = 0;
    pieces_.push_back(in_background(
        [encoder = encoder_, batches = std::exchange(gathered_, {}), encoding = encoding_, compression = compression_] {
          std::string text;
          for (const auto& rows : batches) {
            if (!text.empty()) text += encoder->between();
            encoder->encode(*rows, text);
          }
          return pack_text(std::move(text), encoding, compression, false);
        }));
    while (pieces_.size() > 2 * blocks_in_work()) write_next();
  }

  void write_next() {
    const std::string piece = pieces_.front().get();
    pieces_.pop_front();
    if (parts_.current().size() > 0 &&
        parts_.too_much(std::ssize(between_) + std::ssize(piece) + std::ssize(closing_))) {
      end_part();
      parts_.start_next();
    }
    OutputFile& file = parts_.current();
    file.write(file.size() == 0 ? opening_ : between_);
    file.write(piece);
  }

  void end_part() {
    OutputFile& file = parts_.current();
    if (file.size() == 0) file.write(opening_);
    file.write(closing_);
  }

  Parts& parts_;
  std::shared_ptr<const TextEncoder> encoder_;
  std::string encoding_;
  FileCompression compression_;
  int64_t piece_bytes_;
  std::string opening_;
  std::string between_;
  std::string closing_;
  arrow::RecordBatchVector gathered_;
  int64_t gathered_bytes_ = 0;
  std::deque<std::future<std::string>> pieces_;
};

}  // namespace

std::string pack_text(std::string text, const std::string& encoding, FileCompression compression, bool first) {
  if (text.empty() && !first) return text;
  if (!is_utf8(encoding)) {
    if (first && text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());  // That one is UTF-8's.
    text = transcode(text, encoding, first);
    if (first && text.empty()) {  // What a space takes the first time beyond what it takes later is the mark.
      text = transcode(" ", encoding, true);
      text.resize(text.size() - transcode(" ", encoding, false).size());
    }
  }
  if (compression == FileCompression::kNone) return text;
  return compress(text, compression);
}

int64_t bytes_of(const arrow::RecordBatch& rows) {
  const arrow::Result<int64_t> used = arrow::util::ReferencedBufferSize(rows);
  return used.ok() ? *used : arrow::util::TotalBufferSize(rows);
}

std::unique_ptr<RowWriter> make_text_writer(Parts& parts, const engine::SchemaPtr& schema, const FileKind& kind,
                                            const FileOptions& options) {
  return std::make_unique<TextWriter>(parts, make_text_encoder(*schema, kind.format, options), options.encoding,
                                      kind.compression);
}

}  // namespace headrace::steps
