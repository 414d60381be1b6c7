#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "job/value.hpp"
#include "steps/files/storage/descriptor.hpp"
#include "steps/files/storage/place.hpp"

namespace headrace::steps {

/// A file on its way to its name. Destroyed before `commit`, it leaves what had that name as it was.
class OutputFile {
 public:
  virtual ~OutputFile() = default;

  virtual void write(std::string_view bytes) = 0;
  [[nodiscard]] virtual int64_t size() const = 0;
  /// Makes what was written durable, and describes it for OutputRequest::saved. From then on it outlives this object.
  /// Null where a file cannot be continued.
  virtual job::Value save() { return {}; }
  /// Nothing more is written.
  virtual void close() {}
  /// Gives the closed file its name.
  virtual void commit() {}
};

struct OutputRequest {
  Place place;
  bool append = false;     ///< It starts as a copy of the file that has the name.
  bool secret = false;     ///< Only its owner may read it.
  bool keeps_lock = true;  ///< Other writers of its name are kept out after `close` too.
  job::Value saved;        ///< Go on from here.
  Cancelled cancelled;
};

std::unique_ptr<OutputFile> open_output(const OutputRequest& request);

/// Whether the path is standard output, a pipe or a device, which take bytes as they come.
bool is_output_stream(const std::string& path);

/// Throws Error if a file of this machine plainly cannot be written.
void check_writable(const std::string& path);

/// Removes the file, and what a broken-off run left of one. False if there was neither.
bool remove_output(const Place& place);

}  // namespace headrace::steps
