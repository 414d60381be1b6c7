#include <arrow/util/config.h>
#include <malloc.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "base/exceptions.hpp"
#include "base/version.hpp"
#include "cli/parser.hpp"
#include "cli/terminal.hpp"
#include "steps/files/storage/place.hpp"

namespace headrace::cli {
namespace {

constexpr int kRefused = 2;

std::string overview() {
  std::vector<std::vector<std::string>> rows;
  for (const auto& type : command_types()) rows.push_back({concat("  ", type.name, ' ', type.usage), type.summary});
  return concat(
      "Headrace moves data into, out of and between Apache Cassandra tables, exactly and fast.\n\n",
      "Usage: headrace COMMAND [ARGUMENTS] [FLAGS]\n\n", aligned(rows, 2),
      "\nA URL is cassandra://[user@]host[:port]/keyspace/table. `headrace COMMAND --help` shows the flags.\n");
}

int dispatch(std::vector<std::string> words) {
  if (words.empty()) {
    say(overview());
    return kRefused;
  }
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    print(name == "--version" ? concat("headrace ", version(), '\n') : overview());
    return 0;
  }
  const auto type = std::ranges::find(command_types(), name, &CommandType::name);
  if (type != command_types().end()) return run_command(*type, {words.begin() + 1, words.end()});
  std::vector<std::string> names;
  for (const auto& each : command_types()) names.push_back(each.name);
  const std::string hint = did_you_mean(name, names);
  throw Error("there is no command " + quote(name.substr(0, name.find_first_of(":="))),
              hint.empty() ? "the commands are " + join(names) : hint);
}

}  // namespace
}  // namespace headrace::cli

int main(int count, char** words) {
  // A closed pipe or a file-size limit then fails the write, which is reported like any other failure.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Buffers of a megabyte or two come and go all the time, and new pages cost more than filling them.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
#ifdef ARROW_JEMALLOC
  // With Arrow's default allocator, a job that streams batches between threads holds half as much memory again.
  setenv("ARROW_DEFAULT_MEMORY_POOL", "jemalloc", /*overwrite=*/0);
#endif
  int status = headrace::cli::kRefused;
  try {
    status = headrace::cli::dispatch({words + 1, words + count});
  } catch (const std::exception& error) {
    headrace::cli::say(headrace::diagnostic_of(error));
  }
  headrace::steps::close_object_stores();
  return status;
}
