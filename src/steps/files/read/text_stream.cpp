#include "steps/files/read/text_stream.hpp"

#include <arrow/buffer.h>
#include <arrow/util/utf8.h>
#include <strings.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "base/arrow_status.hpp"
#include "base/scan.hpp"
#include "engine/batch.hpp"
#include "values/scalars.hpp"

namespace headrace::steps {
namespace {

constexpr int64_t kBlockBytes = int64_t{2} << 20;
constexpr int64_t kFirstLookBytes = int64_t{128} << 10;

/// Valid in no UTF-8 text.
constexpr char kInvalidByte = '\xFF';

/// A job that is run again on its own rejects still names the encoding of its source, which would garble them.
bool are_rejects_in_utf8(std::string_view start) {
  const std::string_view lines = start.substr(0, start.rfind('\n'));
  return lines.substr(0, lines.find('\n')).contains(engine::kRejectReason) && !values::is_ascii(lines) &&
         valid_utf8_length(lines) == lines.size();
}

}  // namespace

TextStream::TextStream(const ReadRequest& request)
    : bytes_(request.file, request.kind.compression, request.cancelled), encoding_(request.options.encoding) {
  while (ahead_.size() < kByteOrderMark.size() && look_further()) {
  }
  if (is_utf8(encoding_) || strcasecmp(encoding_.c_str(), "utf-16") == 0) {  // An append must keep the byte order.
    if (ahead_.starts_with("\xFF\xFE")) encoding_ = "utf-16le";
    if (ahead_.starts_with("\xFE\xFF")) encoding_ = "utf-16be";
  }
  if (!is_utf8(encoding_)) {
    if (are_rejects_in_utf8(ahead_)) {
      throw option_error("encoding",
                         concat(request.file.name(), " holds rejects in UTF-8, and encoding is ", encoding_),
                         "leave --encoding out, or run the job with --set STEP.encoding=utf-8");
    }
    transcoder_.emplace(encoding_, "utf-8");
    decode(std::exchange(ahead_, {}));
  }
  if (ahead_.starts_with(kByteOrderMark)) skip_to(kByteOrderMark.size());
}

int64_t TextStream::fill(char* to, int64_t room) {
  int64_t have = 0;
  while (have < room && !ended_ && (have == 0 || bytes_.ready({}))) {
    const int64_t count = bytes_.read(to + have, room - have);
    ended_ = count == 0;
    have += count;
  }
  return have;
}

void TextStream::decode(std::string_view bytes) {
  if (!transcoder_) {
    ahead_ += bytes;
    return;
  }
  undecoded_ += bytes;
  std::string_view rest = undecoded_;
  if (!transcoder_->convert(rest, ahead_) || (ended_ && !rest.empty())) {
    ahead_ += kInvalidByte;
    ended_ = true;
  } else if (ended_) {
    transcoder_->finish(ahead_);
  }
  undecoded_ = std::string(rest);
}

bool TextStream::look_further() {
  if (ended_) return false;
  std::string piece(std::clamp<int64_t>(std::ssize(ahead_), kFirstLookBytes, kBlockBytes), '\0');
  piece.resize(fill(piece.data(), std::ssize(piece)));
  decode(piece);
  return true;
}

void TextStream::skip_to(int64_t offset) {
  if (offset > offset_ + std::ssize(ahead_) && !transcoder_ && bytes_.seek(offset)) {
    ahead_.clear();
    offset_ = offset;
  }
  while (offset_ < offset && (!ahead_.empty() || look_further())) {
    const int64_t count = std::min(offset - offset_, std::ssize(ahead_));
    ahead_.erase(0, count);
    offset_ += count;
  }
}

std::shared_ptr<arrow::Buffer> TextStream::next_block(std::chrono::milliseconds patience) {
  const bool readable = !ended_ && bytes_.ready(ahead_.empty() ? patience : std::chrono::milliseconds{});
  while (transcoder_ && std::ssize(ahead_) < kBlockBytes / 2 && bytes_.ready({}) && look_further()) {
  }
  const int64_t room = readable && !transcoder_ ? std::max<int64_t>(kBlockBytes - std::ssize(ahead_), 0) : 0;
  if (ahead_.empty() && room == 0) return nullptr;

  std::shared_ptr block = must(arrow::AllocateResizableBuffer(std::ssize(ahead_) + room));
  char* start = block->mutable_data_as<char>();
  char* end = std::ranges::copy(ahead_, start).out;
  end += fill(end, room);

  const std::string_view text(start, end);
  const size_t line_end = ended_ ? std::string_view::npos : text.rfind('\n');
  const size_t size = line_end == std::string_view::npos ? text.size() : line_end + 1;
  ahead_ = text.substr(size);
  offset_ += static_cast<int64_t>(size);
  must(block->Resize(static_cast<int64_t>(size), size < kBlockBytes / 2));
  return size == 0 ? nullptr : block;
}

size_t valid_utf8_length(std::string_view text) {
  arrow::util::InitializeUTF8();
  if (arrow::util::ValidateUTF8(text)) return text.size();
  const char* end = text.data() + text.size();
  for (const char* line = text.data();;) {
    const char* line_end = find_any(line, end, '\n', '\r');
    if (!arrow::util::ValidateUTF8({line, line_end})) return line - text.data();
    line = line_end + 1;
  }
}

Error encoding_error(const std::string& encoding, const std::string& file, int64_t line) {
  return Error(concat("this line is not valid ", encoding, " text"),
               "set encoding (--encoding) to the file's, such as windows-1252; or set format if it is not a text file",
               at_line(file, line));
}

Location at_line(const std::string& file, int64_t line) { return {file, line > INT_MAX ? 0 : static_cast<int>(line)}; }

}  // namespace headrace::steps
