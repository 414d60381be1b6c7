#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <cstdio>

#include "base/text.hpp"
#include "engine/registry.hpp"
#include "values/formatter.hpp"

namespace headrace::steps {
namespace {

enum class Layout : uint8_t { kBasic, kTable, kVertical };
using Line = std::vector<std::string>;

/// A table's widths depend on all its rows, so a long one is printed in pages.
constexpr size_t kPageRows = 10'000;
constexpr size_t kPageBytes = 16 << 20;
/// A longer value sticks out, rather than pad every other row.
constexpr size_t kMaxWidth = 200;

/// The text with its control characters spelt out, so that data can neither break a line nor command the terminal.
std::string printable(std::string_view text) {
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    auto code = static_cast<unsigned char>(text[i]);
    const bool c1_control = code == 0xC2 && i + 1 < text.size() && (text[i + 1] & 0xE0) == 0x80;
    if (c1_control) code = text[++i];
    if (code == '\n' || code == '\r' || code == '\t') {
      shown += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
    } else if (code < ' ' || code == 0x7F || c1_control) {
      shown += "\\x" + hex_digits(text.substr(i, 1));
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string padded(const std::string& text, size_t width) {
  return text + std::string(width - std::min(width, count_characters(text)), ' ');
}

class Log final : public engine::Operator {
 public:
  void declare(job::Options& options) override {
    options.add("mode", layout_,
                {{"basic", Layout::kBasic}, {"table", Layout::kTable}, {"vertical", Layout::kVertical}},
                "A line for each row, a table with a header, or a line for each field.");
    options.add("separator", separator_, "Goes between the values in `basic` mode.");
    options.add("header", header_, "Whether `basic` mode begins with the names of the fields.");
    options.add("null_text", null_text_, "What is printed for a null.");
    options.add("limit", limit_, "Print only this many rows. All are passed on.").at_least(0);
  }

  void open(engine::Context& context) override {
    context_ = &context;
    for (const auto& field : context.input_schema()->fields()) {
      names_.push_back(printable(field->name()));
      formatters_.emplace_back(*field, values::Syntax::kText);
    }
    context.set_schema(context.input_schema());
  }

  void start() override {
    if (layout_ == Layout::kBasic && header_) print(join(names_, separator_) + '\n');
  }

  void consume(const engine::Batch& batch, size_t /*input*/) override {
    const int64_t count = std::min(batch.size(), limit_.value_or(INT64_MAX) - rows_);
    std::string text;
    for (Line& line : lines_of(*batch.rows->Slice(0, count))) {
      ++rows_;
      if (layout_ == Layout::kBasic) text += join(line, separator_) + '\n';
      if (layout_ == Layout::kVertical) text += vertical(line);
      if (layout_ == Layout::kTable) add_to_page(std::move(line));
    }
    print(text);
    context_->emit(batch);
  }

  void finish() override {
    if (layout_ == Layout::kTable && (rows_ == 0 || !page_.empty())) print_page();
  }

 private:
  [[nodiscard]] std::vector<Line> lines_of(const arrow::RecordBatch& rows) const {
    std::vector<Line> lines(rows.num_rows());
    for (size_t i = 0; i < formatters_.size(); ++i) {
      const auto texts = formatters_[i].format(*rows.columns()[i]);
      for (int64_t row = 0; row < rows.num_rows(); ++row) {
        lines[row].push_back(texts->IsNull(row) ? null_text_ : printable(texts->GetView(row)));
      }
    }
    return lines;
  }

  [[nodiscard]] std::string vertical(const Line& line) const {
    size_t width = 0;
    for (const auto& name : names_) width = std::max(width, count_characters(name));
    std::string text = concat("--- ", context_->name(), ", row ", rows_, " ---\n");
    for (size_t i = 0; i < line.size(); ++i) text += concat(padded(names_[i], width), " | ", line[i], '\n');
    return text;
  }

  void add_to_page(Line line) {
    for (const auto& value : line) page_bytes_ += sizeof(std::string) + value.size();
    page_.push_back(std::move(line));
    if (page_.size() == kPageRows || page_bytes_ >= kPageBytes) print_page();
  }

  void print_page() {
    std::vector<size_t> widths;
    std::string rule = "+";
    for (size_t i = 0; i < names_.size(); ++i) {
      size_t width = count_characters(names_[i]);
      for (const Line& line : page_) width = std::max(width, std::min(kMaxWidth, count_characters(line[i])));
      widths.push_back(width);
      rule += std::string(width + 2, '-') + '+';
    }
    rule += '\n';
    const auto row = [&](const Line& line) {
      std::string text = "|";
      for (size_t i = 0; i < line.size(); ++i) text += concat(' ', padded(line[i], widths[i]), " |");
      return text + '\n';
    };
    std::string text = rule + row(names_) + rule;
    for (const Line& line : page_) text += row(line);
    print(page_.empty() ? text : text + rule);
    page_.clear();
    page_bytes_ = 0;
  }

  Layout layout_ = Layout::kBasic;
  std::string separator_ = "|";
  bool header_ = false;
  std::string null_text_ = "null";
  std::optional<int64_t> limit_;

  engine::Context* context_ = nullptr;
  Line names_;
  std::vector<values::Formatter> formatters_;
  int64_t rows_ = 0;
  std::vector<Line> page_;
  size_t page_bytes_ = 0;
};

const bool kRegistered = engine::register_step<Log>({
    .name = "log",
    .family = "control",
    .summary = "Prints rows to stdout for people to read, and passes them on.",
    .outputs = {engine::main_output()},
});

}  // namespace
}  // namespace headrace::steps
