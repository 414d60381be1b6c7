#include "steps/files/storage/output_file.hpp"

#include <arrow/filesystem/filesystem.h>
#include <arrow/io/interfaces.h>
#include <fcntl.h>
#include <poll.h>

#include <cerrno>
#include <filesystem>
#include <tuple>

#include "base/arrow_status.hpp"
#include "steps/files/storage/partial_file.hpp"

namespace headrace::steps {
namespace {

namespace fs = std::filesystem;

constexpr int kPollMilliseconds = 100;

class StreamOutput final : public OutputFile {
 public:
  StreamOutput(const std::string& path, Cancelled cancelled)
      : action_(concat("cannot write to ", path == "-" ? "standard output" : path)), cancelled_(std::move(cancelled)) {
    descriptor_ = path == "-" ? Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) : open_when_read(path);
    if (!descriptor_) throw system_error(action_);
  }

  void write(std::string_view bytes) override {
    size_ += std::ssize(bytes);
    while (!bytes.empty()) {
      if (cancelled_ && cancelled_()) throw Error("the run was stopped");
      pollfd wanted{.fd = descriptor_.get(), .events = POLLOUT};
      if (poll(&wanted, 1, kPollMilliseconds) <= 0) continue;
      const ssize_t count = ::write(descriptor_.get(), bytes.data(), bytes.size());
      if (count < 0 && errno == EPIPE) throw Error(action_ + ": the pipe was closed by its reader");
      if (count < 0 && errno != EINTR && errno != EAGAIN) throw system_error(action_);
      if (count > 0) bytes.remove_prefix(count);
    }
  }

  [[nodiscard]] int64_t size() const override { return size_; }

 private:
  /// Without O_NONBLOCK, opening a named pipe would wait for its reader, deaf to Ctrl-C.
  [[nodiscard]] Descriptor open_when_read(const std::string& path) const {
    while (true) {
      Descriptor opened(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_APPEND | O_NONBLOCK));
      if (opened || errno != ENXIO || !fs::is_fifo(path)) return opened;
      if (cancelled_ && cancelled_()) throw Error("the run was stopped");
      poll(nullptr, 0, kPollMilliseconds);
    }
  }

  std::string action_;
  Descriptor descriptor_;
  Cancelled cancelled_;
  int64_t size_ = 0;
};

/// An object appears when its upload is completed, and not before.
class StoreOutput final : public OutputFile {
 public:
  explicit StoreOutput(const Place& place)
      : action_("cannot write " + place.name()), upload_(must(place.store->OpenOutputStream(place.path), action_)) {}
  ~StoreOutput() override {
    if (!upload_->closed()) std::ignore = upload_->Abort();  // Arrow would complete the upload.
  }

  void write(std::string_view bytes) override {
    must(upload_->Write(bytes), action_);
    // Arrow uploads in the background, and would hold without limit what the network has not yet taken.
    const int64_t before = std::exchange(size_, size_ + std::ssize(bytes));
    if (before / kBytesInFlight != size_ / kBytesInFlight) must(upload_->Flush(), action_);
  }

  [[nodiscard]] int64_t size() const override { return size_; }
  void commit() override { must(upload_->Close(), action_); }

 private:
  static constexpr int64_t kBytesInFlight = int64_t{48} << 20;

  std::string action_;
  std::shared_ptr<arrow::io::OutputStream> upload_;
  int64_t size_ = 0;
};

}  // namespace

bool is_output_stream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         fs::is_other(path, ignored);
}

std::unique_ptr<OutputFile> open_output(const OutputRequest& request) {
  if (request.place.store) return std::make_unique<StoreOutput>(request.place);
  if (is_output_stream(request.place.path))
    return std::make_unique<StreamOutput>(request.place.path, request.cancelled);
  return std::make_unique<PartialFile>(request);
}

void check_writable(const std::string& path) {
  if (is_output_stream(path)) return;
  const fs::path folder = fs::absolute(path).parent_path();
  if (access((folder / "").c_str(), W_OK | X_OK) != 0) {
    throw system_error(concat("cannot write ", path, " in the folder ", folder.native()));
  }
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) throw system_error("cannot write " + path);
}

bool remove_output(const Place& place) {
  if (place.store) {
    const std::string action = "cannot remove " + place.name();
    if (!must(place.store->GetFileInfo(place.path), action).IsFile()) return false;
    must(place.store->DeleteFile(place.path), action);
    return true;
  }
  const bool had_partial = unlink(partial_path(place.path).c_str()) == 0;
  if (unlink(place.path.c_str()) == 0) return true;
  if (errno != ENOENT) throw system_error("cannot remove " + place.path);
  return had_partial;
}

}  // namespace headrace::steps
