#include "cluster/small_file.hpp"

#include <cstdio>

#include "base/error.hpp"
#include "base/handle.hpp"

namespace headrace::cluster {

std::string read_small_file(const std::string& path, std::string_view what) {
  constexpr size_t kLimit = 16 << 20;
  const std::string action = concat("cannot read ", what, ' ', path);
  const Handle<FILE, std::fclose> file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw system_error(action);

  std::string content;
  char block[16 << 10];
  while (const size_t size = std::fread(block, 1, sizeof block, file.get())) {
    content.append(block, size);
    if (content.size() > kLimit) throw Error(concat(action, ": it is larger than ", kLimit >> 20, " MiB"));
  }
  if (std::ferror(file.get()) != 0) throw system_error(action);
  return content;
}

}  // namespace headrace::cluster
