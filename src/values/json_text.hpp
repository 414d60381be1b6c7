#pragma once

// The spelling of JSON's numbers and string escapes.

#include <cstddef>
#include <string>
#include <string_view>

namespace headrace::values {

bool is_json_number(std::string_view text);

/// Appends the character that the escape at the start of `text`, with its backslash, stands for. Gives the escape's
/// length, or 0 if it is malformed, cut short, or half of a surrogate pair.
size_t undo_json_escape(std::string_view text, std::string& out);
inline constexpr size_t kLongestJsonEscape = 12;

}  // namespace headrace::values
