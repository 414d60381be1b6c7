#include "steps/cassandra/write/write_clock.hpp"

#include <algorithm>
#include <mutex>
#include <thread>

#include "base/clock.hpp"

namespace headrace::steps {

int64_t next_write_time(uint32_t count) {
  static std::mutex mutex;
  static int64_t latest = 0;
  const std::scoped_lock lock(mutex);
  const int64_t first = std::max(microseconds_since_1970(), latest + 1);
  latest = first + count - 1;
  for (int64_t lead = latest - microseconds_since_1970(); lead > 0 && lead <= count;
       lead = latest - microseconds_since_1970()) {
    std::this_thread::yield();
  }
  return first;
}

}  // namespace headrace::steps
