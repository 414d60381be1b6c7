#include "steps/files/read/csv_header.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "base/scan.hpp"
#include "steps/files/read/csv_tokenizer.hpp"

namespace headrace::steps {
namespace {

constexpr size_t kSampleRows = 200;
constexpr size_t kSampleBytes = size_t{4} << 20;
constexpr size_t kMaxTitleRows = 30;

/// The shape of a record near the top of the file.
struct Shape {
  size_t offset = 0;
  int64_t line = 0;  ///< From 0.
  size_t width = 0;
  size_t reach = 0;  ///< The fields up to the last that is filled.
  size_t filled = 0;
  size_t numbers = 0;  ///< Fields that start as a number or a date does.
  bool flawed = false;
  bool after_blank = false;
  bool spaced = false;        ///< A space follows each separator.
  bool spaced_quote = false;  ///< A quoted field has a space before it.
};

/// How the top of the file looks if it has a certain separator.
struct Reading {
  CsvDialect dialect;
  std::vector<Shape> rows;
  size_t header = 0;
  std::optional<size_t> rival;  ///< A later row that might as well be the header.

  [[nodiscard]] const Shape& head() const { return rows[rival.value_or(header)]; }
  [[nodiscard]] bool fits(const Shape& row) const {
    return !row.flawed && row.width >= head().reach && row.reach <= head().width;
  }

  /// Higher is likelier. A header that the next row bears out counts most, and then an early one.
  [[nodiscard]] auto likelihood() const {
    const size_t index = rival.value_or(header);
    const auto fitting = std::count_if(rows.begin() + static_cast<ptrdiff_t>(index), rows.end(),
                                       [&](const Shape& row) { return fits(row); });
    const bool borne_out = index + 1 == rows.size() || fits(rows[index + 1]) || fitting * 2 > std::ssize(rows);
    return std::tuple(head().width > 1, !head().flawed, borne_out, -head().line, fitting);
  }
};

bool starts_as_number(std::string_view text) {
  const size_t first = text.find_first_not_of("+-.");
  return first != std::string_view::npos && text[first] >= '0' && text[first] <= '9';
}

CsvDialect trimming(CsvDialect dialect) {
  dialect.trim = true;
  return dialect;
}

std::vector<Shape> sample(std::string_view text, bool last, const CsvDialect& dialect) {
  const CsvDialect lenient = trimming(dialect);
  CsvTokenizer records(text, last, lenient);
  std::vector<Shape> rows;
  bool after_blank = false;
  while (rows.size() < kSampleRows && records.next()) {
    if (records.blank()) {
      after_blank = true;
      continue;
    }
    Shape row{.offset = static_cast<size_t>(records.raw().data() - text.data()),
              .line = records.line(),
              .flawed = records.flaw() != CsvTokenizer::Flaw::kNone,
              .after_blank = std::exchange(after_blank, false)};
    for (const CsvField& field : records.fields()) {
      ++row.width;
      if (row.width > 1 && !field.bare()) {
        const bool space_before = *(field.text.data() - (field.quoted ? 2 : 1)) == ' ';
        row.spaced = space_before && (row.spaced || row.width == 2);
        row.spaced_quote |= space_before && field.quoted;
      }
      if (field.text.empty()) continue;
      row.reach = row.width;
      ++row.filled;
      row.numbers += starts_as_number(field.text);
    }
    rows.push_back(row);
  }
  return rows;
}

/// The first row that is as wide as most, and reaches as far as any of those.
size_t first_full_row(const std::vector<Shape>& rows) {
  std::map<size_t, size_t> counts;
  for (const Shape& row : rows) ++counts[row.width];
  // Titles can outnumber the rows of a short table, so a table at the end that has a blank line above it wins.
  const auto last_part = std::ranges::find_if(rows.rbegin(), rows.rend(), &Shape::after_blank);
  const auto rank = [](const auto& entry) { return std::pair(entry.second, entry.first); };
  size_t width = std::ranges::max_element(counts, {}, rank)->first;
  if (last_part != rows.rend() && last_part->width > width && last_part->width == rows.back().width) {
    width = last_part->width;
  }

  size_t best = rows.size();
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].width == width && (best == rows.size() || rows[i].reach > rows[best].reach)) best = i;
  }
  return best;
}

/// Moves the header below the title rows, if there is evidence that they are titles. Without any, the first row
/// stays the header, and rows that do not fit it are rejected: nothing is dropped on a guess.
void find_titles(Reading& reading) {
  const std::vector<Shape>& rows = reading.rows;
  const size_t index = first_full_row(rows);
  if (index == 0 || index > kMaxTitleRows) return;
  const Shape& candidate = rows[index];
  const std::span titles(rows.data(), index);
  const std::span below(rows.data() + index + 1, rows.size() - index - 1);
  if (candidate.flawed || candidate.reach < 2 || candidate.numbers == candidate.filled) return;

  const bool single_cells = std::ranges::all_of(titles, [](const Shape& row) { return row.filled <= 1; });
  const bool padded = titles.front().width == candidate.width;
  const bool all_names = candidate.numbers == 0 && candidate.filled == candidate.reach;
  const bool over_numbers = std::ranges::any_of(below, [](const Shape& row) { return row.numbers > 0; });
  const bool narrower = std::ranges::all_of(titles, [&](const Shape& row) { return row.reach < candidate.reach; });
  if (below.empty() && !single_cells) return;  // It is a footer.
  // A first row that is nearly full is a header with a name missing, above a row that has a value there.
  if (padded && !single_cells && !candidate.after_blank && titles.front().filled == titles.front().reach) return;

  if (candidate.after_blank ? all_names || single_cells : all_names && narrower && (over_numbers || padded)) {
    reading.header = index;
  } else if (all_names && single_cells && !below.empty()) {
    reading.rival = index;
  }
}

std::string separator_name(char separator) { return separator == '\t' ? "tab" : quote({&separator, 1}); }

class HeaderFinder {
 public:
  HeaderFinder(const ReadRequest& request, TextStream& text)
      : options_(request.options),
        file_(request.file),
        text_(text),
        dialect_(options_.csv_dialect(request.kind.format)) {
    dialect_.trim = options_.trim;
    separators_ = std::string(1, dialect_.separator);
    if (options_.separator || options_.dialect == Dialect::kCqlsh || options_.dialect == Dialect::kDsbulk) return;
    for (const char separator : kUsualSeparators) {
      const bool taken = separator == dialect_.quote || separator == dialect_.escape || separator == dialect_.comment;
      if (!taken && separator != dialect_.separator) separators_ += separator;
    }
  }

  CsvHeader find() {
    for (int64_t skipped = 0; skipped < options_.skip_rows.value_or(0) && skip_line();) ++skipped;
    take_separator_line();
    std::vector<Reading> readings = read_sample();
    while (wants_more(readings) && text_.look_further()) readings = read_sample();
    if (readings.empty()) return {.dialect = dialect_, .names = options_.fields, .first_data_line = line_};
    return settle(choose(readings));
  }

 private:
  /// The first line with its end, or all that is left if it has none.
  std::string_view first_line() {
    for (;;) {
      const std::string_view ahead = text_.ahead();
      const char* end = ahead.data() + ahead.size();
      const char* stop = find_any(ahead.data(), end, '\n', '\r');
      if (stop != end && (*stop == '\n' || stop + 1 != end))
        return {ahead.data(), stop + (ends_line(stop, end) ? 1 : 2)};
      check_length();
      if (!text_.look_further()) return ahead;
    }
  }

  bool skip_line() {
    const size_t size = first_line().size();
    advance(size, 1);
    return size > 0;
  }

  void advance(size_t bytes, int64_t lines) {
    text_.skip_to(text_.offset() + static_cast<int64_t>(bytes));
    line_ += lines;
  }

  void check_length() const {
    if (std::ssize(text_.ahead()) <= std::max<int64_t>(options_.max_record_size.count, kSampleBytes)) return;
    throw Error(concat("the first record is longer than ", options_.max_record_size.count, " bytes"),
                "look for a quote that is never closed, or raise max_record_size", at_line(file_.name(), line_));
  }

  /// A first line such as `sep=;` tells a spreadsheet the separator.
  void take_separator_line() {
    const std::string_view line = first_line();
    if (!line.starts_with("sep=") || line.find_last_not_of("\r\n") != 4 || !kUsualSeparators.contains(line[4])) return;
    if (!options_.separator) separators_ = line.substr(4, 1);
    skip_line();
  }

  /// The readings that have any rows, the likeliest first.
  [[nodiscard]] std::vector<Reading> read_sample() const {
    std::vector<Reading> readings;
    for (const char separator : separators_) {
      Reading reading{dialect_};
      reading.dialect.separator = separator;
      reading.rows = sample(text_.ahead(), text_.ended(), reading.dialect);
      if (reading.rows.empty()) continue;
      if (options_.header && !options_.skip_rows) find_titles(reading);
      readings.push_back(std::move(reading));
    }
    std::ranges::stable_sort(readings, std::greater{}, &Reading::likelihood);
    return readings;
  }

  /// A pipe is not kept waiting for a full sample once it has shown a header and a row.
  [[nodiscard]] bool wants_more(const std::vector<Reading>& readings) const {
    const size_t needed = options_.header ? 2 : 1;
    if (readings.empty() || readings.front().rows.size() < readings.front().header + needed) {
      check_length();
      return true;
    }
    const Reading& best = readings.front();
    if (best.rows.size() == kSampleRows || text_.ahead().size() >= kSampleBytes) return false;
    return text_.bytes().ready(kPipePatience) && (!file_.is_pipe || best.rows.size() < 2 * needed);
  }

  [[nodiscard]] const Reading& choose(const std::vector<Reading>& readings) const {
    const Reading* best = &readings.front();
    if (readings.size() > 1 && best->head().width > 1 && readings[1].likelihood() == best->likelihood()) {
      const Reading& other = readings[1];
      // Commas occur in names and numbers, so a semicolon or tab that splits the rows as finely is the separator.
      const auto beats = [](const Reading& winner, const Reading& loser) {
        return winner.dialect.separator != '|' && loser.dialect.separator == ',' &&
               winner.head().width >= loser.head().width;
      };
      if (beats(other, *best)) {
        best = &other;
      } else if (!beats(*best, other)) {
        throw Error(concat("the separator could be ", separator_name(best->dialect.separator), " or ",
                           separator_name(other.dialect.separator)),
                    "set separator (--separator)", where(best->head()));
      }
    }
    if (best->rival) {
      throw Error(concat("this line could be the header of one column, or a title above the header on line ",
                         line_ + best->head().line),
                  concat("set skip_rows (--skip-rows) to ", line_ + best->head().line - 1,
                         " for a title, or to 0 for a header; separator then says what splits the rows"),
                  where(best->rows.front()));
    }
    return *best;
  }

  CsvHeader settle(const Reading& reading) {
    const Shape& head = reading.head();
    if (head.width > kMaxFileColumns) {
      throw Error(concat("the file has more than ", kMaxFileColumns, " columns"), {}, where(head));
    }
    CsvHeader header{.dialect = reading.dialect, .padded_width = head.width};
    if (options_.header) {
      read_names(reading, header);
    } else {
      for (size_t i = 1; i <= reading.rows[first_full_row(reading.rows)].width; ++i) header.names.push_back(unnamed(i));
      header.padded_width = header.names.size();
    }
    if (!options_.fields.empty()) {
      if (options_.fields.size() != header.names.size()) {
        throw option_error("fields", concat(options_.fields.size(), " fields are named, and ", file_.name(), " has ",
                                            header.names.size()));
      }
      header.names = options_.fields;
    }
    check_names(header);
    header.first_data_line = line_;
    return header;
  }

  void read_names(const Reading& reading, CsvHeader& header) {
    const Shape& head = reading.head();
    const CsvDialect lenient = trimming(reading.dialect);
    CsvTokenizer record(text_.ahead().substr(head.offset), text_.ended(), lenient);
    record.next();
    const std::string_view top = text_.ahead().substr(0, head.offset + record.bytes_read());
    if (const size_t valid = valid_utf8_length(top); valid < top.size()) {
      throw encoding_error(text_.encoding(), file_.name(), line_ + count_line_ends(top.substr(0, valid)));
    }
    if (top.starts_with("{\"") || top.starts_with("[{")) {
      throw Error("this looks like JSON, and is being read as CSV", "set format (--format) to json", where(head));
    }
    if (head.flawed) throw Error("the header's quotes do not pair up", "set separator or quote", where(head));

    // Columns at the end that have neither a name nor values are a spreadsheet's padding.
    const std::span rows = std::span(reading.rows).subspan(reading.header);
    size_t width = std::max<size_t>(head.reach, 1);
    for (const Shape& row : rows) width = std::max(width, row.width == head.width ? row.reach : 0);
    const auto padded_alike = [&](const Shape& row) { return row.width == rows.back().width && row.reach <= width; };
    if (rows.size() > 2 && rows.back().width > head.width && std::ranges::all_of(rows.subspan(1), padded_alike)) {
      header.padded_width = rows.back().width;
    }

    std::string scratch;
    for (const CsvField& field : record.fields().first(width)) {
      const std::string_view name = csv_value(field, lenient, scratch);
      header.names.push_back(name.empty() ? unnamed(header.names.size() + 1) : std::string(name));
    }
    // In `1, "a"` the quotes show that the spaces are outside the fields. Without quotes, they might be text.
    header.dialect.trim |= head.spaced && std::ranges::any_of(rows, &Shape::spaced_quote);
    header.keeps_spaces = !header.dialect.trim && rows.size() > 1 && head.spaced && rows[1].spaced;
    header.line = line_ + head.line;
    header.title_rows = static_cast<int64_t>(reading.header);
    advance(top.size(), head.line + record.lines_read());
  }

  void check_names(const CsvHeader& header) const {
    std::set<std::string_view> seen;
    for (const std::string& name : header.names) {
      if (seen.insert(name).second) continue;
      throw Error(concat("the column name ", quote(name), " is repeated"),
                  "give other names with fields (--fields), or pass --no-header if this line is a row",
                  at_line(file_.name(), header.line));
    }
  }

  static std::string unnamed(size_t position) { return concat("column", position); }
  [[nodiscard]] Location where(const Shape& row) const { return at_line(file_.name(), line_ + row.line); }

  const ReadOptions& options_;
  const InputFile& file_;
  TextStream& text_;
  CsvDialect dialect_;
  std::string separators_;  ///< The candidates. The first is the default.
  int64_t line_ = 1;
};

}  // namespace

CsvHeader read_csv_header(const ReadRequest& request, TextStream& text) { return HeaderFinder(request, text).find(); }

}  // namespace headrace::steps
