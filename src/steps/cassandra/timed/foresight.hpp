#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "steps/cassandra/timed/timed_selection.hpp"

namespace headrace::steps {

/// Asks the server what will be left of rows at a later time, which protocol v5 can.
///
/// Every question is a range read at consistency ONE. Such a read never starts a read repair, which could otherwise
/// write the cells that it takes for expired to another replica as tombstones. All the questions about a row go to one
/// replica, since a mix of answers from one that has the row and one that lacks it would look like an expiry.
class Foresight {
 public:
  struct Question {
    const TimedRow* row;
    int64_t time;            ///< Seconds since 1970.
    bool of_partition;       ///< It is about static columns.
    bool is_inside = false;  ///< Its whole partition is among the rows that `ask` is shown.
  };

  /// The answers hold the key and `columns`. The session must outlive it.
  Foresight(cluster::Session& session, const cluster::Table& layout, const std::vector<size_t>& columns);

  /// For each question, the row as it will be, or null. They last until the next call.
  std::vector<const TimedRow*> ask(std::span<const Question> questions);

 private:
  [[nodiscard]] cluster::Call call_for(const cql::PreparedPtr& statement, const Question& question) const;
  [[nodiscard]] std::string key_of(const TimedRow& row, bool of_partition) const;

  cluster::Session& session_;
  TimedSelection selection_;
  cluster::Ring ring_;
  cql::PreparedPtr by_row_;
  cql::PreparedPtr by_partition_;
  cql::PreparedPtr by_range_;
  std::vector<TimedRows> answers_;
};

}  // namespace headrace::steps
