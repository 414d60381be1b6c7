#include "base/error.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <numeric>
#include <system_error>
#include <utility>

#include "base/text.hpp"

namespace headrace {
namespace {

/// Edits between two names, ignoring case. A swap of neighbours is one edit, as it is the commonest slip.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> above(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(above.begin(), above.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    std::swap(older, above);
    std::swap(above, row);
  }
  return above.back();
}

}  // namespace

std::string Diagnostic::text() const {
  std::string text;
  if (!where.file.empty()) {
    text = where.file;
    if (where.line > 0) text += concat(':', where.line);
    if (where.column > 0) text += concat(':', where.column);
    text += ": ";
  }
  text += message;
  if (!hint.empty()) text += "\n  hint: " + hint;
  return text;
}

Error::Error(Diagnostic diagnostic) : std::runtime_error(diagnostic.message), diagnostic_(std::move(diagnostic)) {}

Error::Error(std::string message, std::string hint, Location where)
    : Error(Diagnostic{.message = std::move(message), .hint = std::move(hint), .where = std::move(where)}) {}

Error option_error(std::string option, std::string message, std::string hint) {
  return Error(Diagnostic{.message = std::move(message), .hint = std::move(hint), .option = std::move(option)});
}

Error system_error(std::string_view action) {
  const int code = errno;
  return Error(concat(action, ": ", std::generic_category().message(code)));
}

std::string did_you_mean(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t kLongestName = 256;
  if (name.size() > kLongestName) return {};
  const std::string* best = nullptr;
  size_t best_distance = std::max<size_t>(1, name.size() / 3) + 1;
  for (const auto& candidate : candidates) {
    const size_t distance = edit_distance(name, candidate);
    if (distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best != nullptr ? concat("did you mean ", quote(*best), '?') : std::string();
}

std::string quote(std::string_view text) {
  constexpr size_t kShown = 120;
  size_t shown = std::min(text.size(), kShown);
  while (shown > 0 && shown < text.size() && !starts_character(text[shown])) --shown;
  std::string out = "\"";
  for (const unsigned char c : text.substr(0, shown)) {
    if (c == '\n') {
      out += "\\n";
    } else if (c == '\t') {
      out += "\\t";
    } else if (c < 0x20 || c == 0x7F) {
      out += "\\x" + hex_digits(std::string(1, static_cast<char>(c)));
    } else {
      out += static_cast<char>(c);
    }
  }
  out += '"';
  if (shown < text.size()) out += concat("... (", text.size(), " bytes)");
  return out;
}

std::string join(std::span<const std::string> items, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += separator;
    text += items[i];
  }
  return text;
}

}  // namespace headrace
