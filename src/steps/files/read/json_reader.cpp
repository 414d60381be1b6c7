#include <arrow/type.h>

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

#include "steps/files/read/block_reader.hpp"
#include "steps/files/read/json_tokenizer.hpp"
#include "steps/files/read/text_rows.hpp"

namespace headrace::steps {
namespace {

constexpr size_t kMaxMalformedInBlock = 4096;

/// How much of a pipe is searched for keys, if it comes without a pause.
constexpr size_t kPipeSampleBytes = size_t{16} << 20;

/// How the records of a file follow each other.
enum class Framing : uint8_t {
  kLines,     ///< A broken line is one bad row.
  kSequence,  ///< Records span lines, so nothing tells where a broken one ends.
  kArray,
};

/// The columns' keys, in the order in which they were first seen.
class Keys {
 public:
  explicit Keys(const std::vector<std::string>& names = {}) {
    for (const std::string& name : names) add(name);
  }
  Keys(const Keys&) = delete;
  Keys& operator=(const Keys&) = delete;

  /// The key's column, or `size` if it has none. `likely` is tried first: most records have their keys in one order.
  [[nodiscard, gnu::always_inline]] size_t find(std::string_view key, size_t likely) const {
    if (likely < size() && views_[likely] == key) return likely;
    const auto found = index_.find(key);
    return found == index_.end() ? size() : found->second;
  }
  void add(std::string_view key) {
    if (index_.contains(key)) return;
    const std::string_view kept = names_.emplace_back(key);
    index_[kept] = size();
    views_.push_back(kept);
  }
  [[nodiscard]] size_t size() const { return views_.size(); }
  [[nodiscard]] std::vector<std::string> names() const { return {names_.begin(), names_.end()}; }

 private:
  std::deque<std::string> names_;
  std::vector<std::string_view> views_;
  std::unordered_map<std::string_view, size_t> index_;
};

/// Finds the records in one block.
class JsonRecords {
 public:
  JsonRecords(std::string_view text, bool last, Framing framing)
      : start_(text.data()), at_(start_), end_(start_ + text.size()), last_(last), framing_(framing) {}

  /// Moves to the next record. False if no whole one is left, or at a fault.
  bool next() {
    if (!skip_between()) return false;
    using Outcome = JsonTokenizer::Outcome;
    const Outcome outcome = tokenizer_.read(at_, end_);
    if (outcome == Outcome::kCutShort && !last_) return false;
    record_line_ = line_;
    flaw_ = outcome == Outcome::kObject       ? ""
            : outcome == Outcome::kOtherValue ? "a row must be an object"
            : outcome == Outcome::kCutShort   ? "the file ends inside a record"
                                              : tokenizer_.flaw();
    const char* stop = tokenizer_.stop();
    if (framing_ == Framing::kLines && flaw_.empty() && !ends_record(stop)) flaw_ = "text follows the object";
    if (framing_ == Framing::kLines && !flaw_.empty()) {
      stop = find_any(at_, end_, '\n', '\r');
      if (stop == end_ && !last_) return false;
    } else if (outcome == Outcome::kCutShort || outcome == Outcome::kMalformed) {
      if (outcome == Outcome::kMalformed) line_ += count_line_ends({at_, stop});
      return fail(flaw_);
    }
    raw_ = {std::exchange(at_, stop), stop};
    if (tokenizer_.spans_lines()) line_ += count_line_ends(raw_);
    return true;
  }

  /// Why the record is not an object. Empty if it is one.
  [[nodiscard]] std::string_view flaw() const { return flaw_; }
  [[nodiscard]] std::span<const JsonMember> members() const { return tokenizer_.members(); }
  [[nodiscard]] std::string_view key(const JsonMember& member) {
    return member.key_escaped ? json_string(member.key, scratch_) : member.key;
  }
  [[nodiscard]] std::string_view raw() const { return raw_; }
  [[nodiscard]] int64_t line() const { return record_line_; }
  [[nodiscard]] size_t bytes_read() const { return at_ - start_; }

  void finish(ParsedBlock& block) {
    block.bytes = bytes_read();
    block.line_count = line_;
    block.fault = std::move(fault_);
  }

 private:
  /// Whether the rest of the line is empty, or another object.
  [[nodiscard]] bool ends_record(const char* at) const {
    while (at != end_ && (*at == ' ' || *at == '\t' || *at == ',')) ++at;
    return at == end_ || *at == '\n' || *at == '\r' || *at == '{';
  }

  /// Passes over what lies between records. True if one starts here.
  bool skip_between() {
    for (; at_ != end_; ++at_) {
      if (*at_ == '\r' && at_ + 1 == end_ && !last_) return false;
      if (framing_ == Framing::kArray && *at_ == ']') {
        // The closing bracket is left for the last call, which thereby knows that the file was not cut short.
        if (std::string_view(at_ + 1, end_).find_first_not_of(" \t\r\n") == std::string_view::npos) {
          if (last_) at_ = end_;
          return false;
        }
      } else if (*at_ == '\n' || *at_ == '\r') {
        line_ += ends_line(at_, end_);
      } else if (*at_ != ' ' && *at_ != '\t' && *at_ != ',' && (framing_ != Framing::kArray || *at_ != '[')) {
        return true;
      }
    }
    return last_ && framing_ == Framing::kArray && fail("the file ends inside its array");
  }

  bool fail(std::string_view flaw) {
    fault_ = Diagnostic{concat("invalid JSON: ", flaw)};
    return false;
  }

  const char* start_;
  const char* at_;
  const char* end_;
  bool last_;
  Framing framing_;
  JsonTokenizer tokenizer_;
  int64_t line_ = 0;
  int64_t record_line_ = 0;
  std::string_view raw_;
  std::string_view flaw_;
  std::string scratch_;
  std::optional<Diagnostic> fault_;
};

ParsedBlock find_keys(std::string_view text, bool last, Framing framing) {
  JsonRecords records(text, last, framing);
  Keys keys;
  while (keys.size() <= kMaxFileColumns && records.next()) {
    if (!records.flaw().empty()) continue;
    size_t likely = 0;
    for (const JsonMember& member : records.members()) {
      const std::string_view key = records.key(member);
      const size_t column = keys.find(key, likely);
      if (column == keys.size()) keys.add(key);
      likely = column + 1;
    }
  }
  ParsedBlock block{.new_keys = keys.names()};
  records.finish(block);
  return block;
}

/// Turns one block's records into rows.
class JsonBlock {
 public:
  JsonBlock(const Keys& keys, const engine::SchemaPtr& schema, std::string_view text, bool last, Framing framing)
      : keys_(keys), text_(text), records_(text, last, framing), good_(schema), bad_(schema), cells_(keys.size()) {}

  ParsedBlock parse() {
    while (!block_.more && records_.next()) {
      std::ranges::fill(cells_, nullptr);
      const std::string problem = records_.flaw().empty() ? place_members() : concat("invalid JSON: ", records_.flaw());
      if (problem.empty()) {
        add_row(good_);
        good_.pace(records_.bytes_read(), text_.size());
      } else {
        add_row(bad_);
        block_.malformed.push_back({good_.size(), concat(problem, "; the record is ", records_.raw())});
      }
      block_.more = good_.full() || bad_.full() || block_.malformed.size() == kMaxMalformedInBlock;
    }
    records_.finish(block_);
    block_.good = good_.finish();
    block_.good_lines = good_.take_lines();
    block_.bad = bad_.finish();
    block_.bad_lines = bad_.take_lines();
    return std::move(block_);
  }

 private:
  /// Gives the reason if a member has no place.
  std::string place_members() {
    std::string problem;
    size_t likely = 0;
    for (const JsonMember& member : records_.members()) {
      const std::string_view key = records_.key(member);
      const size_t column = keys_.find(key, likely);
      if (column == keys_.size()) {
        problem = concat("the key ", quote(key), " was not known at the start (name all keys with --fields)");
      } else if (cells_[column] != nullptr) {
        problem = concat("the key ", quote(key), " is repeated");
      } else {
        cells_[column] = &member;
        likely = column + 1;
      }
    }
    return problem;
  }

  void add_row(TextRows& rows) {
    for (size_t i = 0; i < cells_.size(); ++i) {
      const JsonMember* cell = cells_[i];
      if (cell == nullptr || cell->is_null) {
        rows[i].append_null();
      } else if (cell->value_escaped) {
        rows[i].append(json_string(cell->value, scratch_));
      } else {
        rows[i].append(cell->value, text_.data() + text_.size());
      }
    }
    rows.end_row(records_.line());
  }

  const Keys& keys_;
  std::string_view text_;
  JsonRecords records_;
  TextRows good_;
  TextRows bad_;
  std::vector<const JsonMember*> cells_;
  std::string scratch_;
  ParsedBlock block_;
};

/// Where the first line starts that opens an object or an array, or the end.
size_t first_record(std::string_view text) {
  size_t at = text.find_first_not_of(" \t\r\n");
  while (at < text.size() && text[at] != '{' && text[at] != '[') {
    at = text.find_first_not_of(" \t\r\n", text.find_first_of("\r\n", at));
  }
  return std::min(at, text.size());
}

Framing find_framing(const ReadRequest& request, TextStream& text) {
  for (;;) {
    const std::string_view ahead = text.ahead();
    const size_t first = first_record(ahead);
    if (ahead.substr(first).starts_with('[')) return Framing::kArray;
    if (first < ahead.size()) {
      JsonTokenizer record;
      const auto outcome = record.read(ahead.data() + first, ahead.data() + ahead.size());
      const size_t second = ahead.find_first_not_of(" \t", first + 1);
      if (second < ahead.size() && (ahead[second] == '\n' || ahead[second] == '\r')) {
        return Framing::kSequence;
      }
      if (outcome == JsonTokenizer::Outcome::kObject && record.spans_lines()) return Framing::kSequence;
      if (outcome != JsonTokenizer::Outcome::kCutShort) return Framing::kLines;
    }
    if (std::ssize(ahead) > request.options.max_record_size.count || !text.look_further()) return Framing::kLines;
  }
}

void add_keys(const ReadRequest& request, const ParsedBlock& block, Keys& keys) {
  for (const std::string& key : block.new_keys) keys.add(key);
  if (keys.size() > kMaxFileColumns) {
    throw Error(concat("the records have more than ", kMaxFileColumns, " different keys"), {}, {request.file.name()});
  }
}

/// Later steps need all the columns before the first row, so the file is read twice.
void find_keys_of_file(const ReadRequest& request, Framing framing, Keys& keys) {
  BlockReader blocks(request, std::make_unique<TextStream>(request), 1,
                     [framing](std::string_view text, bool last) { return find_keys(text, last, framing); });
  while (const std::optional<ParsedBlock> block = blocks.next()) {
    if (request.cancelled && request.cancelled()) throw Error("the run was stopped");
    add_keys(request, *block, keys);
  }
}

/// A pipe's keys are those that it has given by its first pause.
void find_keys_of_pipe(const ReadRequest& request, Framing framing, TextStream& text, Keys& keys) {
  const auto deadline = std::chrono::steady_clock::now() + 3 * kPipePatience;
  do {
    while (
        text.ahead().size() < kPipeSampleBytes &&
        text.bytes().ready(std::chrono::steady_clock::now() < deadline ? kPipePatience : std::chrono::milliseconds{}) &&
        text.look_further()) {
    }
    const ParsedBlock block = find_keys(text.ahead(), text.ended(), framing);
    add_keys(request, block, keys);
    if (block.fault) throw Error(block.fault->message, {}, at_line(request.file.name(), 1 + block.line_count));
  } while (keys.size() == 0 && std::ssize(text.ahead()) <= request.options.max_record_size.count &&
           text.look_further());
}

}  // namespace

std::unique_ptr<FileReader> open_json(const ReadRequest& request) {
  auto text = std::make_unique<TextStream>(request);
  const Framing framing = find_framing(request, *text);
  const auto keys =
      std::make_shared<Keys>(request.known_schema ? request.known_schema->field_names() : request.options.fields);
  if (keys->size() == 0 && !request.known_schema) {
    request.file.is_pipe ? find_keys_of_pipe(request, framing, *text, *keys)
                         : find_keys_of_file(request, framing, *keys);
  }
  const engine::SchemaPtr schema = text_schema(keys->names());
  BlockParser parser = [keys, schema, framing](std::string_view block, bool last) {
    return JsonBlock(*keys, schema, block, last, framing).parse();
  };
  return make_text_reader(BlockReader(request, std::move(text), 1, std::move(parser)), schema, {});
}

}  // namespace headrace::steps
