#include "base/text.hpp"

#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <cstdio>
#include <iterator>

#include "base/error.hpp"

namespace headrace {

size_t count_characters(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string hex_digits(std::string_view bytes) {
  std::string digits;
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(digits));
  return digits;
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + '\'';
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw system_error("cannot write to standard output");
  }
}

}  // namespace headrace
