#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/schema.hpp"
#include "steps/cassandra/cql_text.hpp"

namespace headrace::steps {

/// Each write gives the elements of such a list new cells, so they can double.
/// What the words of a user's statement tell about ordering and repeating it. Where they leave doubt, each answer is
/// the cautious one.
class UserStatement {
 public:
  explicit UserStatement(std::string text);
  UserStatement(const UserStatement&) = delete;
  UserStatement& operator=(const UserStatement&) = delete;

  [[nodiscard]] const std::string& text() const { return text_; }
  /// An INSERT, UPDATE, DELETE or batch.
  [[nodiscard]] bool is_write() const;
  [[nodiscard]] bool is_batch() const { return starts_with("begin"); }
  [[nodiscard]] bool is_delete() const { return starts_with("delete"); }
  [[nodiscard]] bool is_conditional() const { return has("if"); }
  [[nodiscard]] bool has_timestamp() const;
  /// Whether one of its words or symbols is this one, given in lower case.
  [[nodiscard]] bool has(std::string_view word) const { return position(word) < tokens_.size(); }
  [[nodiscard]] bool mentions(const std::string& column) const;

  /// Why running a write twice is not the same as running it once, or nothing. `table` is null if it is not known.
  [[nodiscard]] std::optional<std::string> why_not_repeatable(const cluster::Table* table) const;
  /// The marker whose value a key column has, if it is just that.
  [[nodiscard]] std::optional<std::string> marker_of(const std::string& column) const;
  /// Whether a key column gets a new UUID each time.
  [[nodiscard]] bool generates(const std::string& column) const;
  /// The text with a `USING TIMESTAMP ?`, which it must not have already.
  [[nodiscard]] std::string with_timestamp_marker() const;

 private:
  using Term = std::span<const CqlToken>;

  [[nodiscard]] bool starts_with(std::string_view word) const { return position(word) == 0 && !tokens_.empty(); }
  [[nodiscard]] size_t position(std::string_view word) const;
  [[nodiscard]] bool edits_in_place(const std::optional<std::string>& column) const;
  void read_terms();

  std::string text_;
  std::vector<CqlToken> tokens_;
  std::map<std::string, Term> terms_;  ///< What VALUES or WHERE makes each column equal to.
};

}  // namespace headrace::steps
