#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace headrace::cli {

// Messages go to stderr, from any thread.
void say(std::string_view line);
void say(const Diagnostic& diagnostic, std::string_view label = "error");
/// From now on each message is a line of JSON with `time`, `level`, `message`, and the rest of a diagnostic.
void log_as_json();
/// Draws a line that the next message or status replaces. Only for a terminal.
void show_status(std::string_view line);
/// The columns of the terminal on stderr, or 0 if it is none or takes JSON.
int terminal_width();

/// `1,234,567`.
std::string with_commas(int64_t number);
/// `0.42 s`, `3 min 05 s`, `2 h 10 min`.
std::string time_text(double seconds);
/// Rows of cells in aligned columns. Those after `left_columns` are set to the right.
std::string aligned(const std::vector<std::vector<std::string>>& rows, size_t left_columns);

/// From now on, Ctrl-C and SIGTERM count up the result. The third ends the process.
const std::atomic<int>& count_stop_requests();

}  // namespace headrace::cli
