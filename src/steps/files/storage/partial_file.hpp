#pragma once

#include <cstdint>
#include <string>

#include "steps/files/storage/output_file.hpp"

namespace headrace::steps {

/// A file of this machine, written under a hidden name beside its own and renamed when it is complete.
/// It is locked meanwhile, so that two writers of one name cannot spoil each other's work.
class PartialFile final : public OutputFile {
 public:
  explicit PartialFile(const OutputRequest& request);
  ~PartialFile() override;

  void write(std::string_view bytes) override;
  [[nodiscard]] int64_t size() const override { return size_; }
  job::Value save() override;
  void close() override;
  void commit() override;

 private:
  void create(bool secret);
  void lock(const Descriptor& file) const;
  void copy_from(const Descriptor& file, int64_t bytes);
  void resume(const OutputRequest& request);
  void discard();

  std::string action_;
  std::string path_;
  std::string partial_;
  Descriptor file_;
  int64_t size_ = 0;
  int64_t written_back_ = 0;
  bool append_;
  bool keeps_lock_;
  std::string original_;  ///< The stamp of the file that is appended to.
  job::Value saved_;
  bool owned_ = false;  ///< The hidden file is ours, and no checkpoint needs it.
};

/// `.orders.csv.partial` for `orders.csv`.
std::string partial_path(const std::string& path);

}  // namespace headrace::steps
