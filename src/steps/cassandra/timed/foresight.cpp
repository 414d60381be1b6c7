#include "steps/cassandra/timed/foresight.hpp"

#include <map>
#include <unordered_map>

#include "base/error.hpp"

namespace headrace::steps {
namespace {

/// One read of a range answers for all its rows, and costs about as much as this share of them asked singly.
constexpr size_t kRowsPerQuestion = 16;

cluster::Table narrowed(const cluster::Table& layout, const std::vector<size_t>& columns) {
  cluster::Table table = layout;
  table.columns.resize(layout.primary_key_size());
  for (const size_t column : columns) table.columns.push_back(layout.columns[column]);
  return table;
}

}  // namespace

Foresight::Foresight(cluster::Session& session, const cluster::Table& layout, const std::vector<size_t>& columns)
    : session_(session),
      selection_(session.cluster(), narrowed(layout, columns), false),
      ring_(cluster::read_ring(session, layout.keyspace)) {
  const std::string token = concat("token(", column_list(layout, layout.partition_key_size), ')');
  const std::string token_of_key =
      concat("token(", join(std::vector<std::string>(layout.partition_key_size, "?")), ')');
  const std::string select = concat("SELECT ", selection_.text(), " FROM ", layout.qualified_name(), " WHERE ", token);
  std::string clustering;
  for (size_t i = layout.partition_key_size; i < layout.primary_key_size(); ++i) {
    clustering += concat(" AND ", cql::identifier(layout.columns[i].name), " = ?");
  }
  by_row_ =
      session.prepare(concat(select, " = ", token_of_key, clustering, clustering.empty() ? "" : " ALLOW FILTERING"));
  by_partition_ = session.prepare(concat(select, " = ", token_of_key, " PER PARTITION LIMIT 1"));
  by_range_ = session.prepare(concat(select, " >= ", token_of_key, " AND ", token, " <= ", token_of_key));
}

cluster::Call Foresight::call_for(const cql::PreparedPtr& statement, const Question& question) const {
  const cluster::Table& layout = selection_.layout();
  auto request = cql::Request::execute(statement);
  append_cells(request.values, *question.row,
               statement == by_row_ ? layout.primary_key_size() : layout.partition_key_size);
  request.consistency = cql::Consistency::kLocalOne;
  request.now_in_seconds = static_cast<int32_t>(question.time);
  return {.request = std::move(request), .route = ring_.route(token_of(layout, *question.row)), .steady = true};
}

std::string Foresight::key_of(const TimedRow& row, bool of_partition) const {
  const cluster::Table& layout = selection_.layout();
  std::string key;
  append_cells(key, row, of_partition ? layout.partition_key_size : key_size(layout, row));
  return key;
}

std::vector<const TimedRow*> Foresight::ask(std::span<const Question> questions) {
  const cluster::Table& layout = selection_.layout();
  std::map<int64_t, std::vector<size_t>> inside_by_time;
  for (size_t i = 0; i < questions.size(); ++i) {
    if (questions[i].is_inside) inside_by_time[questions[i].time].push_back(i);
  }

  std::vector<cluster::Call> calls;
  std::vector<std::vector<size_t>> answered_by;
  std::vector<bool> is_asked(questions.size());
  for (auto& [time, group] : inside_by_time) {
    const auto span = static_cast<size_t>(questions[group.back()].row - questions[group.front()].row);
    if (group.size() < 2 || group.size() * kRowsPerQuestion < span) continue;
    calls.push_back(call_for(by_range_, questions[group.front()]));
    append_cells(calls.back().request.values, *questions[group.back()].row, layout.partition_key_size);
    for (const size_t i : group) is_asked[i] = true;
    answered_by.push_back(std::move(group));
  }
  for (size_t i = 0; i < questions.size(); ++i) {
    if (is_asked[i]) continue;
    const bool whole = questions[i].of_partition && layout.clustering_size > 0;
    calls.push_back(call_for(whole ? by_partition_ : by_row_, questions[i]));
    answered_by.push_back({i});
  }

  answers_.clear();
  for (cql::Result& result : read_all(session_, layout, std::move(calls))) {
    answers_.push_back(selection_.read(std::move(result)));
  }
  std::vector<const TimedRow*> rows(questions.size());
  for (size_t call = 0; call < answers_.size(); ++call) {
    std::unordered_map<std::string, const TimedRow*> by_key;
    for (const TimedRow& row : answers_[call].rows) {
      by_key.emplace(key_of(row, false), &row);
      if (layout.clustering_size > 0) by_key.emplace(key_of(row, true), &row);
    }
    for (const size_t i : answered_by[call]) {
      const auto found = by_key.find(key_of(*questions[i].row, questions[i].of_partition));
      if (found != by_key.end()) rows[i] = found->second;
    }
  }
  return rows;
}

}  // namespace headrace::steps
