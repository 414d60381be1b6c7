#include "cli/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <mutex>

#include "launch/launch.hpp"

namespace headrace::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

std::mutex screen;
bool status_is_shown = false;
bool is_json = false;
std::atomic<int> stop_requests = 0;

void write_message(std::string_view text, bool is_status) {
  const std::scoped_lock lock(screen);
  const std::string all = concat(status_is_shown ? kEraseLine : "", text);
  std::fwrite(all.data(), 1, all.size(), stderr);
  status_is_shown = is_status && !text.empty();
}

void write_json(std::string_view level, const Diagnostic& diagnostic) {
  std::timespec now{};
  std::tm parts{};
  std::array<char, 32> time{};
  std::timespec_get(&now, TIME_UTC);
  const size_t length = std::strftime(time.data(), time.size(), "%FT%T", gmtime_r(&now.tv_sec, &parts));
  std::snprintf(time.data() + length, time.size() - length, ".%03ldZ", now.tv_nsec / 1'000'000);
  job::Value line = launch::to_value(diagnostic);
  line.entries.insert(line.entries.begin(),
                      {{"time", job::Value::string(time.data())}, {"level", job::Value::string(std::string(level))}});
  write_message(to_json(line) + '\n', false);
}

bool use_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  return terminal_width() > 0 && (no_colour == nullptr || *no_colour == '\0');
}

}  // namespace

void log_as_json() { is_json = true; }

void say(std::string_view line) {
  is_json ? write_json("info", {std::string(line)}) : write_message(concat(line, '\n'), false);
}

void say(const Diagnostic& diagnostic, std::string_view label) {
  if (is_json) return write_json(label == "error" ? label : "warning", diagnostic);
  const bool placed = !diagnostic.where.file.empty() && label == "error";
  const std::string text = placed ? diagnostic.text() : concat(label, ": ", diagnostic.text());
  const size_t end = std::min(text.find('\n'), text.size());
  say(use_colour()
          ? concat(label == "error" ? "\x1b[31m" : "\x1b[33m", text.substr(0, end), "\x1b[0m", text.substr(end))
          : text);
}

void show_status(std::string_view line) { write_message(line, true); }

int terminal_width() {
  const char* kind = std::getenv("TERM");
  winsize size{};
  if (is_json || ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 ||
      (kind != nullptr && std::string_view(kind) == "dumb"))
    return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::string with_commas(int64_t number) {
  std::string text = std::to_string(number);
  for (auto at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

std::string time_text(double seconds) {
  std::array<char, 48> text{};
  const auto whole = static_cast<long>(seconds);
  if (seconds < 60) {
    std::snprintf(text.data(), text.size(), seconds < 10 ? "%.2f s" : "%.0f s", seconds);
  } else if (seconds < 3600) {
    std::snprintf(text.data(), text.size(), "%ld min %02ld s", whole / 60, whole % 60);
  } else {
    std::snprintf(text.data(), text.size(), "%ld h %02ld min", whole / 3600, whole / 60 % 60);
  }
  return text.data();
}

std::string aligned(const std::vector<std::vector<std::string>>& rows, size_t left_columns) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += concat(i > 0 ? "  " : "", i < left_columns ? row[i] + padding : padding + row[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

const std::atomic<int>& count_stop_requests() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int) {
      if (++stop_requests > 2) ::_exit(130);
    });
  }
  return stop_requests;
}

}  // namespace headrace::cli
