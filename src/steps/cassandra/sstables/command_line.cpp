#include "steps/cassandra/sstables/command_line.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <utility>

#include "base/error.hpp"
#include "base/handle.hpp"
#include "base/text.hpp"
#include "steps/files/storage/descriptor.hpp"

namespace headrace::steps {
namespace {

constexpr int kPatienceMilliseconds = 100;

/// Cassandra's tools have `-pw`, `-tspw`, `-kspw`, and long forms that end in `password`.
bool is_password_flag(std::string_view word) {
  return word.starts_with('-') && (word.ends_with("pw") || word.ends_with("password"));
}

bool is_executable(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

pid_t spawn_into(Words words, const Descriptor& output) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  const Handle<posix_spawn_file_actions_t, posix_spawn_file_actions_destroy> owner(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_adddup2(&actions, output.get(), stream);
  pid_t child = 0;
  errno = ::posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  if (errno != 0) throw system_error(concat("cannot run ", words[0]));
  return child;
}

/// As `env` sets one.
bool is_variable(std::string_view name) {
  return name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
}

}  // namespace

Words split_words(std::string_view text) {
  Words words;
  bool in_word = false;
  char open_quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (open_quote == 0 && std::string_view(" \t\r\n").contains(letter)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool escapes = letter == '\\' && i + 1 < text.size() &&
                         (open_quote == 0 || (open_quote == '"' && std::string_view("\"\\$`").contains(text[i + 1])));
    if (escapes) {
      words.back() += text[++i];
    } else if (open_quote == 0 ? letter == '\'' || letter == '"' : letter == open_quote) {
      open_quote = open_quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (open_quote != 0) throw Error(concat("the command lacks a closing ", open_quote));
  return words;
}

std::string shown(const Words& words) {
  Words typed;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string flag = words[i].substr(0, words[i].find('='));
    if (i > 0 && is_password_flag(words[i - 1]) && !words[i - 1].contains('=')) {
      typed.emplace_back("PASSWORD");
    } else {
      typed.push_back(shell_word(flag != words[i] && (is_password_flag(flag) || is_variable(flag)) ? flag + "=PASSWORD"
                                                                                                   : words[i]));
    }
  }
  return join(typed, " ");
}

bool is_program(const std::string& word) {
  if (word.contains('/')) return is_executable(word);
  const char* variable = std::getenv("PATH");
  for (std::string_view folders = variable == nullptr ? "/bin:/usr/bin" : variable;;) {
    const size_t end = folders.find(':');
    if (is_executable(std::filesystem::path(folders.substr(0, end)) / word)) return true;
    if (end == std::string_view::npos) return false;
    folders.remove_prefix(end + 1);
  }
}

std::string run_command(const Words& words, const std::function<void(const std::string&)>& note,
                        const std::function<bool()>& cancelled) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_error(concat("cannot run ", words[0]));
  const Descriptor output(ends[0]);
  const pid_t child = spawn_into(words, Descriptor(ends[1]));

  std::string line;
  std::array<char, 4096> block{};
  for (pollfd wanted{.fd = output.get(), .events = POLLIN};;) {
    if (cancelled()) {
      ::kill(child, SIGKILL);
      break;
    }
    if (::poll(&wanted, 1, kPatienceMilliseconds) <= 0) continue;
    const ssize_t count = ::read(output.get(), block.data(), block.size());
    if (count <= 0) break;
    for (const char letter : std::string_view(block.data(), count)) {
      const bool ends_line = letter == '\n' || letter == '\r';
      if (!ends_line) line += letter;
      if (ends_line ? !line.empty() : line.size() == block.size()) note(std::exchange(line, {}));
    }
  }
  if (!line.empty()) note(line);

  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw system_error(concat("cannot wait for ", words[0]));
  }
  if (WIFSIGNALED(status)) return concat("it was ended by signal ", WTERMSIG(status));
  return WEXITSTATUS(status) == 0 ? "" : concat("its exit status was ", WEXITSTATUS(status));
}

}  // namespace headrace::steps
