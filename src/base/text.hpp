#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace headrace {

/// Whether a character of UTF-8 begins with this byte.
constexpr bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }
size_t count_characters(std::string_view text);

/// Two lower-case digits for each byte. For messages and names; values have a faster way.
std::string hex_digits(std::string_view bytes);

/// The text as one word of a shell's command.
std::string shell_word(std::string_view text);

/// Data, on stdout. Throws Error if it cannot be written.
void print(std::string_view text);

}  // namespace headrace
