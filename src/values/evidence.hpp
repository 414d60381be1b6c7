#pragma once

#include <arrow/type_fwd.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "cql/type.hpp"
#include "values/text_format.hpp"

namespace headrace::values {

/// Settles what a format leaves open for one column, from the values that can be read in one way only: `25/03/2027`
/// tells what `03/04/2027` means, and `1,5` what `1,234` does.
class Evidence {
 public:
  Evidence(const cql::Type& type, TextFormat format);

  /// Whether the format leaves anything open that values of the type could depend on.
  [[nodiscard]] bool open() const;
  void observe(const arrow::StringArray& texts);

  /// Whether the values so far are other than programs write them, so that only the whole column can tell.
  [[nodiscard]] bool needs_whole_column() const;
  /// Whether there were numbers like `1.234`. They mean what programs mean by them, unless the column shows otherwise.
  [[nodiscard]] bool presumes_point() const;

  /// The format, with what the values so far settle.
  [[nodiscard]] TextFormat format() const;
  /// Why values so far cannot be read, and the option that settles it.
  [[nodiscard]] std::optional<Diagnostic> doubt() const;

 private:
  struct Sightings {
    int64_t count = 0;
    std::string first;

    void add(std::string_view text);
    explicit operator bool() const { return count != 0; }
  };

  /// The values for one question: first those that fit several answers, and then those that fit each answer alone.
  /// The question's enum gives the index.
  struct Tally {
    std::array<Sightings, 5> by_answer;

    [[nodiscard]] bool any() const;
    /// The answer with the most values, or 0.
    [[nodiscard]] uint8_t leader() const;
    /// A value that contradicts the leader.
    [[nodiscard]] const Sightings* rival() const;
    [[nodiscard]] std::optional<std::string> doubt(std::string_view choices) const;
  };

  void observe_number(std::string_view text);
  void observe_time(std::string_view text);
  [[nodiscard]] std::optional<std::string> mark_doubt() const;

  TextFormat format_;
  bool asks_mark_;
  bool asks_order_;
  bool asks_unit_;
  Tally marks_;
  Tally orders_;
  Tally units_;
  bool skimmed_ = false;  ///< Some values were counted unread, and may be like `1.234`.
  Sightings pointed_;     ///< Like `1.234`.
  Sightings presumed_;    ///< The same, where decimal commas are not likely.
  Sightings grouped_;     ///< Like `1.234,5`, which shows that points are thousands marks here.
};

}  // namespace headrace::values
