#include "steps/files/storage/partial_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

namespace headrace::steps {
namespace {

namespace fs = std::filesystem;
using job::Value;

constexpr int64_t kWriteBackBytes = int64_t{8} << 20;

/// A link stays a link: it is the file behind it that is replaced.
std::string behind_links(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  return error ? path : real.native();
}

/// Changes whenever the file does.
std::string stamp(const std::string& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return "absent";
  return concat(file.st_size, ' ', file.st_mtim.tv_sec, '.', file.st_mtim.tv_nsec);
}

/// Tells the first `size` bytes of this file from those of any other that has had its name.
std::string identity(const Descriptor& file, int64_t size) {
  struct stat status{};
  std::array<Bytef, 4096> tail;
  const int64_t count = std::min(size, std::ssize(tail));
  if (fstat(file.get(), &status) != 0 || pread(file.get(), tail.data(), count, size - count) != count) return {};
  return concat(status.st_ino, ' ', crc32_z(0, tail.data(), count));
}

void sync_folder_of(const std::string& path) {
  // Some file systems cannot, and then there is nothing better to do.
  if (const Descriptor folder{open(fs::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC)})
    fsync(folder.get());
}

}  // namespace

std::string partial_path(const std::string& path) {
  const fs::path whole = path;
  return whole.parent_path() / concat('.', whole.filename().native(), ".partial");
}

PartialFile::PartialFile(const OutputRequest& request)
    : action_("cannot write " + request.place.path),
      path_(behind_links(request.place.path)),
      partial_(partial_path(path_)),
      append_(request.append),
      keeps_lock_(request.keeps_lock),
      original_(stamp(path_)) {
  try {
    if (!request.saved.is_null()) {
      resume(request);
      return;
    }
    create(request.secret);
    if (append_ && fs::exists(path_)) {
      copy_from(Descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC)), static_cast<int64_t>(fs::file_size(path_)));
    }
  } catch (...) {
    discard();
    throw;
  }
}

PartialFile::~PartialFile() { discard(); }

void PartialFile::discard() {
  if (std::exchange(owned_, false)) unlink(partial_.c_str());
}

void PartialFile::lock(const Descriptor& file) const {
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(action_ + ": another step or run is writing it");
  }
}

void PartialFile::create(bool secret) {
  if (const Descriptor stale{open(partial_.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW)}) {
    lock(stale);
    unlink(partial_.c_str());
  }
  struct stat replaced{};
  const bool inherits = !secret && stat(path_.c_str(), &replaced) == 0;
  file_ = Descriptor(open(partial_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, secret || inherits ? 0600 : 0666));
  if (!file_) throw system_error(action_);
  lock(file_);
  owned_ = true;
  if (inherits) {
    // If the group cannot be kept, its rights are not handed to another one.
    const bool same_group = fchown(file_.get(), -1, replaced.st_gid) == 0;
    fchmod(file_.get(), replaced.st_mode & (same_group ? 0777 : 0707));
  }
}

void PartialFile::copy_from(const Descriptor& file, int64_t bytes) {
  if (!file) throw system_error(action_);
  for (off_t offset = 0; offset < bytes;) {
    const ssize_t count = sendfile(file_.get(), file.get(), &offset, bytes - offset);
    if (count == 0) throw Error(action_ + ": something else changed it meanwhile");
    if (count < 0 && errno != EINTR) throw system_error(action_);
  }
  size_ = bytes;
}

void PartialFile::resume(const OutputRequest& request) {
  const int64_t size = request.saved["size"].as_integer();
  const std::string& wanted = request.saved["identity"].as_text();
  const auto is_wanted = [&](const Descriptor& file) { return file && identity(file, size) == wanted; };

  if (size == 0) return create(request.secret);
  if (Descriptor partial{open(partial_.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW)}; is_wanted(partial)) {
    lock(partial);
    file_ = std::move(partial);
    if (ftruncate(file_.get(), size) != 0 || lseek(file_.get(), size, SEEK_SET) < 0) throw system_error(action_);
    size_ = size;
    original_ = request.saved["original"].as_text();
    return;
  }
  // The earlier run may have got as far as giving the file its name. It keeps that name until it is replaced.
  const Descriptor named(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!is_wanted(named) || (append_ && lseek(named.get(), 0, SEEK_END) != size)) {
    throw Error(concat("cannot resume: what the earlier run wrote of ", path_, " is gone or has changed"),
                "run the command without --resume to start again");
  }
  create(request.secret);
  copy_from(named, size);
}

void PartialFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw system_error(action_);
    bytes.remove_prefix(count);
    size_ += count;
  }
  // The disk starts on it now, so that a checkpoint has little to wait for.
  if (size_ - written_back_ >= kWriteBackBytes) {
    sync_file_range(file_.get(), written_back_, size_ - written_back_, SYNC_FILE_RANGE_WRITE);
    written_back_ = size_;
  }
}

Value PartialFile::save() {
  if (file_ && (saved_.is_null() || saved_["size"].as_integer() != size_)) {
    if (fdatasync(file_.get()) != 0) throw system_error(action_);
    if (saved_.is_null()) sync_folder_of(partial_);
    saved_ = Value::map({{"size", Value::integer(size_)},
                         {"identity", Value::string(identity(file_, size_))},
                         {"original", Value::string(original_)}});
  }
  owned_ &= size_ == 0;
  return saved_;
}

void PartialFile::close() {
  const bool owned = owned_;
  save();
  owned_ = owned;
  if (!keeps_lock_) file_ = Descriptor();
}

void PartialFile::commit() {
  if (append_ && stamp(path_) != original_) throw Error(action_ + ": something else changed it meanwhile");
  if (rename(partial_.c_str(), path_.c_str()) != 0) throw system_error(action_);
  owned_ = false;
  file_ = Descriptor();
  sync_folder_of(path_);
}

}  // namespace headrace::steps
