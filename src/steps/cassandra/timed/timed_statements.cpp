#include "steps/cassandra/timed/timed_statements.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.hpp"

namespace headrace::steps {
namespace {

using cql::Kind;
using Elements = std::vector<const Element*>;

bool is_static(const cluster::Column& column) { return column.kind == cluster::Column::Kind::kStatic; }

/// Neighbours that have the same stamp.
std::vector<std::span<const Element* const>> runs_of(const Elements& elements) {
  std::vector<std::span<const Element* const>> runs;
  const auto same_stamp = [](const Element* a, const Element* b) { return a->stamp == b->stamp; };
  for (const auto run : elements | std::views::chunk_by(same_stamp)) runs.emplace_back(run);
  return runs;
}

int64_t counter_of(const cql::Cell& value) {
  return value && value->size() == sizeof(int64_t) ? cql::load<int64_t>(value->data()) : 0;
}

}  // namespace

TimedStatements::TimedStatements(cluster::Session& session, cluster::Table layout)
    : session_(session), layout_(std::move(layout)), counters_(layout_.has_counters()) {
  if (!session.cluster().limits().unset_values) return;
  for (size_t i = layout_.primary_key_size(); i < layout_.columns.size(); ++i) {
    if (!is_static(layout_.columns[i]) && !layout_.columns[i].is_unfrozen_list()) inserted_.push_back(i);
  }
}

bool TimedStatements::needs_target(const TimedRow& row, bool with_statics) const {
  for (size_t i = layout_.primary_key_size(); i < row.cells.size(); ++i) {
    const cluster::Column& column = layout_.columns[i];
    if (row.cells[i].value && (counters_ || column.is_unfrozen_list()) && (with_statics || !is_static(column)))
      return true;
  }
  return false;
}

size_t TimedStatements::key_size_for(size_t column) const {
  return is_static(layout_.columns[column]) ? layout_.partition_key_size : layout_.primary_key_size();
}

std::string TimedStatements::text_of(Form form, size_t column, size_t field) const {
  const std::string table = layout_.qualified_name();
  const std::string name = cql::identifier(layout_.columns[column].name);
  const std::string where = " WHERE " + key_condition(layout_, key_size_for(column));
  const auto update = [&](const std::string& change) {
    return concat("UPDATE ", table, " USING TIMESTAMP ? AND TTL ? SET ", change, where);
  };
  switch (form) {
    case Form::kInsert: {
      std::string names = column_list(layout_, layout_.primary_key_size());
      for (const size_t i : inserted_) names += ", " + cql::identifier(layout_.columns[i].name);
      const std::vector<std::string> markers(layout_.primary_key_size() + inserted_.size(), "?");
      return concat("INSERT INTO ", table, " (", names, ") VALUES (", join(markers), ") USING TIMESTAMP ? AND TTL ?");
    }
    case Form::kSet:
      return update(name + " = ?");
    case Form::kSetField:
      return update(concat(name, '.', cql::identifier(layout_.columns[column].type.fields[field]), " = ?"));
    case Form::kAppend:
      return update(concat(name, " = ", name, " + ?"));
    case Form::kPrepend:
      return update(concat(name, " = ? + ", name));
    case Form::kDiscard:
      return update(concat(name, " = ", name, " - ?"));
    case Form::kAdd:
      return concat("UPDATE ", table, " SET ", name, " = ", name, " + ?", where);
    case Form::kErase:
    case Form::kEraseRow:
      return concat("DELETE ", form == Form::kErase ? name : "", " FROM ", table, counters_ ? "" : " USING TIMESTAMP ?",
                    where);
  }
  std::unreachable();
}

const cql::PreparedPtr& TimedStatements::prepared(Form form, size_t column, size_t field) {
  cql::PreparedPtr& statement = prepared_[{form, column, field}];
  if (!statement) statement = session_.prepare(text_of(form, column, field));
  return statement;
}

void TimedStatements::keep(Form form, size_t column, size_t field) {
  ends_.emplace_back(&prepared(form, column, field), values_.size());
}

void TimedStatements::append_stamp(Stamp stamp) {
  cql::append(values_, int32_t{sizeof(int64_t)});
  cql::append(values_, stamp.written);
  if (stamp.expires == Stamp::kByDefault)
    stamp.expires = layout_.default_ttl > 0 ? now_ + layout_.default_ttl : Stamp::kNever;
  // A TTL of 0 also keeps the table's default away.
  cql::append(values_, int32_t{sizeof(int32_t)});
  cql::append(values_, static_cast<int32_t>(stamp.expires == Stamp::kNever
                                                ? 0
                                                : std::min(stamp.expires - now_, cluster::Limits::kLongestTtl)));
}

/// The marker, with the cells that have its stamp. For most rows that is the only statement.
void TimedStatements::insert() {
  const Stamp marker = *row_->marker;
  append_cells(values_, *row_, layout_.primary_key_size());
  for (const size_t i : inserted_) {
    const TimedCell& cell = row_->cells[i];
    bool goes_along = cell.value.has_value();
    for_each_stamp(cell, [&](const Stamp& stamp) { goes_along = goes_along && stamp == marker; });
    if (goes_along) {
      cql::append_bytes(values_, *cell.value);
      weight_ += cell_weight(layout_.columns[i].type, *cell.value);
    } else {
      cql::append(values_, cql::kUnsetLength);
    }
    is_written_[i] = goes_along;
  }
  append_stamp(marker);
  keep(Form::kInsert, 0);
}

void TimedStatements::update(Form form, size_t column, Stamp stamp, std::string_view value, size_t field) {
  if (form != Form::kAdd) append_stamp(stamp);
  cql::append_bytes(values_, value);
  append_cells(values_, *row_, key_size_for(column));
  weight_ += cell_weight(layout_.columns[column].type, value);
  keep(form, column, field);
}

Elements TimedStatements::living(size_t column) const {
  Elements elements;
  for (const Element& element : row_->cells[column].elements) {
    if (element.stamp.expires > now_) elements.push_back(&element);
  }
  return elements;
}

/// Setting the oldest elements deletes whatever is older still, as the source has none of that.
void TimedStatements::write_collection(size_t column) {
  Elements elements = living(column);
  std::ranges::stable_sort(elements, {},
                           [](const Element* each) { return std::pair(each->stamp.written, each->stamp.expires); });
  Form form = Form::kSet;
  for (const auto run : runs_of(elements)) {
    update(std::exchange(form, Form::kAppend), column, run.front()->stamp,
           collection_of(layout_.columns[column].type, run));
  }
}

void TimedStatements::write_fields(size_t column) {
  for (const Element* element : living(column)) {
    update(Form::kSetField, column, element->stamp, element->value, element->field);
  }
}

/// A list's elements get new places each time that they are written, so a timestamp alone cannot replace them.
void TimedStatements::write_list(size_t column, const TimedCell* target) {
  const cql::Type& type = layout_.columns[column].type;
  const Elements elements = living(column);
  if (elements.empty()) return;
  const auto by_time = [](const Element* each) { return each->stamp.written; };
  const auto [oldest, newest] = std::ranges::minmax(elements, {}, by_time);

  Elements stale;
  bool has_newer = false;
  for (const Element& element : target != nullptr ? std::span(target->elements) : std::span<const Element>()) {
    if (element.stamp.written > newest->stamp.written) {
      has_newer = true;
    } else if (element.stamp.expires > now_) {
      stale.push_back(&element);
    }
  }
  // The same values may have been written again, for a new TTL.
  const auto is_same = [](const Element* had, const Element* wanted) {
    const int64_t written = had->stamp.written;
    return had->value == wanted->value && (written == Stamp::kLongAgo || written >= wanted->stamp.written);
  };
  if (std::ranges::equal(stale, elements, is_same)) return;

  // The server finds the places of these values, and deletes those that are no newer than the source's.
  if (!stale.empty()) update(Form::kDiscard, column, {newest->stamp.written}, collection_of(type, stale));
  auto runs = runs_of(elements);
  if (has_newer) std::ranges::reverse(runs);
  for (const auto run : runs) {
    const bool replaces = !has_newer && run.data() == elements.data() && by_time(run.front()) == by_time(oldest);
    update(replaces    ? Form::kSet
           : has_newer ? Form::kPrepend
                       : Form::kAppend,
           column, run.front()->stamp, collection_of(type, run));
  }
}

void TimedStatements::write_counter(size_t column, const TimedCell* target) {
  const cql::Cell had = target != nullptr ? target->value : cql::Cell();
  const auto missing =
      static_cast<uint64_t>(counter_of(row_->cells[column].value)) - static_cast<uint64_t>(counter_of(had));
  if (had && missing == 0) return;
  std::string value;
  cql::append(value, missing);
  update(Form::kAdd, column, {}, value);
}

Write TimedStatements::write(const TimedRow& row, bool with_statics, const TimedRow* target, int64_t now,
                             WriteArena& arena) {
  row_ = &row;
  now_ = now;
  is_written_.assign(row.cells.size(), false);
  if (row.marker && row.marker->expires > now && !counters_) insert();
  for (size_t i = layout_.primary_key_size(); i < row.cells.size(); ++i) {
    const cluster::Column& column = layout_.columns[i];
    const TimedCell& cell = row.cells[i];
    if (is_written_[i] || !cell.value || (is_static(column) && !with_statics)) continue;
    const TimedCell* had = target != nullptr ? &target->cells[i] : nullptr;
    if (counters_) {
      write_counter(i, had);
    } else if (!column.type.multi_cell()) {
      if (cell.stamp.expires > now) update(Form::kSet, i, cell.stamp, *cell.value);
    } else if (column.type.kind == Kind::kList) {
      write_list(i, had);
    } else {
      column.type.kind == Kind::kUserType ? write_fields(i) : write_collection(i);
    }
  }
  return finish(arena);
}

Write TimedStatements::erase(const TimedRow& row, std::span<const size_t> columns, int64_t timestamp,
                             WriteArena& arena) {
  row_ = &row;
  const auto add = [&](Form form, size_t column) {
    if (!counters_) {
      cql::append(values_, int32_t{sizeof(int64_t)});
      cql::append(values_, timestamp);
    }
    append_cells(values_, row, key_size_for(column));
    weight_ += cell_weight(layout_.columns[column].type, {});
    keep(form, column);
  };
  if (columns.empty()) add(Form::kEraseRow, 0);
  for (const size_t column : columns) add(Form::kErase, column);
  return finish(arena);
}

Write TimedStatements::finish(WriteArena& arena) {
  statements_.clear();
  size_t start = 0;
  for (const auto& [statement, end] : ends_) {
    statements_.push_back({statement, std::string_view(values_).substr(start, end - start)});
    start = end;
  }
  for (size_t i = layout_.partition_key_size; i < key_size(layout_, *row_); ++i)
    weight_ += row_->cells[i].value->size();
  const Write write{token_of(layout_, *row_), arena.keep(statements_), kRowWeight + weight_};
  ends_.clear();
  values_.clear();
  weight_ = 0;
  return write;
}

}  // namespace headrace::steps
