#include <algorithm>
#include <utility>

#include "steps/cassandra/write/write_plan.hpp"

namespace headrace::steps {
namespace {

using cluster::Column;

/// Writes the statements for rows of one shape.
class Composer {
 public:
  Composer(const std::string& table, const std::vector<Column>& columns, const RowShape& shape, bool ticks)
      : table_(table), columns_(columns), shape_(shape), ticks_(ticks) {
    for (int i = 0; i < std::ssize(columns); ++i) {
      if (shape.columns[i]) (columns[i].is_key() ? keys_ : values_).push_back(i);
    }
  }

  std::vector<StatementText> compose(WriteMode mode, bool counters) && {
    switch (mode) {
      case WriteMode::kDeleteRows:
        erase({});
        break;
      case WriteMode::kDeleteColumns:
        erase(values_);
        break;
      case WriteMode::kInsert:
      case WriteMode::kUpdate:
        if (shape_.timestamp) discard_lists();
        if (counters) {
          update(values_, " + ?");
        } else if (mode == WriteMode::kUpdate) {
          update(values_, "");
        } else {
          insert();
        }
    }
    return std::move(statements_);
  }

 private:
  /// A list that is written again at the same timestamp keeps the old elements beside the new. Taking the same
  /// elements out first, in the same batch, leaves one copy however often the row is sent.
  void discard_lists() {
    std::vector<int> lists = values_;
    std::erase_if(lists, [&](int i) { return !columns_[i].is_unfrozen_list(); });
    update(lists, " - ?");
  }

  void insert() {
    std::vector<int> all = keys_;
    all.insert(all.end(), values_.begin(), values_.end());
    statements_.push_back({concat("INSERT INTO ", table_, " (", names(all), ") VALUES (",
                                  join(std::vector<std::string>(all.size(), "?")), ")"),
                           all});
    add_using();
  }

  void update(const std::vector<int>& targets, std::string_view operation) {
    if (targets.empty()) return;
    statements_.push_back({concat("UPDATE ", table_)});
    add_using();
    for (const int i : targets) {
      add(concat(i == targets.front() ? " SET " : ", ", name(i), " = ", operation.empty() ? "?" : name(i), operation),
          i);
    }
    add_where(targets);
  }

  void erase(const std::vector<int>& targets) {
    statements_.push_back({concat("DELETE ", names(targets), targets.empty() ? "FROM " : " FROM ", table_)});
    add_using();
    add_where(targets);
  }

  void add_using() {
    if (shape_.ttl) add(" USING TTL ?", StatementText::kTtl);
    if (shape_.timestamp || ticks_) {
      add(shape_.ttl ? " AND TIMESTAMP ?" : " USING TIMESTAMP ?",
          ticks_ ? StatementText::kTick : StatementText::kTimestamp);
    }
  }

  void add_where(const std::vector<int>& targets) {
    // The server refuses clustering values in a statement that changes only static columns.
    const auto is_static = [&](int i) { return columns_[i].kind == Column::Kind::kStatic; };
    const bool only_static = !targets.empty() && std::ranges::all_of(targets, is_static);
    for (const int i : keys_) {
      if (only_static && columns_[i].kind == Column::Kind::kClustering) break;
      add(concat(i == keys_.front() ? " WHERE " : " AND ", name(i), " = ?"), i);
    }
  }

  void add(std::string_view text, int source) {
    statements_.back().text += text;
    statements_.back().sources.push_back(source);
  }

  [[nodiscard]] std::string name(int column) const { return cql::identifier(columns_[column].name); }

  [[nodiscard]] std::string names(const std::vector<int>& columns) const {
    std::vector<std::string> all;
    for (const int i : columns) all.push_back(name(i));
    return join(all);
  }

  const std::string& table_;
  const std::vector<Column>& columns_;
  const RowShape& shape_;
  bool ticks_;
  std::vector<int> keys_;
  std::vector<int> values_;
  std::vector<StatementText> statements_;
};

}  // namespace

WritePlan plan_table_writes(const cluster::Table& table, const std::vector<Column>& columns,
                            const PlanOptions& options) {
  const bool counters = table.has_counters();
  const bool deletes = options.mode == WriteMode::kDeleteRows || options.mode == WriteMode::kDeleteColumns;
  WritePlan plan{.columns = columns};
  if (counters) plan.rules.batch_kind = cql::BatchKind::kCounter;
  if (options.logged) plan.rules.batch_kind = cql::BatchKind::kLogged;
  if (counters && !deletes) {
    plan.rules.repeatable = false;
    plan.why_not_repeatable = concat("the counters of ", table.qualified_name(), " would be added to twice");
  }
  plan.rules.reads =
      !deletes && options.given_timestamp && std::ranges::any_of(columns, &cluster::Column::is_unfrozen_list);

  if (counters || deletes) {
    plan.ordering = Ordering::kNone;
  } else if (options.unset_values && !options.logged) {
    plan.ordering = Ordering::kLastWins;
  } else {
    plan.rows_are_apart = !std::ranges::contains(columns, Column::Kind::kStatic, &Column::kind);
    plan.ticks = options.logged && !options.given_timestamp;
  }
  plan.compose = [name = table.qualified_name(), columns, ticks = plan.ticks, mode = options.mode, counters](
                     const RowShape& shape) { return Composer(name, columns, shape, ticks).compose(mode, counters); };
  return plan;
}

}  // namespace headrace::steps
