#include "designer/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>

#include "base/handle.hpp"

namespace headrace::designer {
namespace {

using steps::Descriptor;

constexpr int kPollMilliseconds = 100;

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw system_error("cannot start a worker");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// A pipe, and not a socket, so that a job can open it again as /dev/stdout.
std::pair<Descriptor, Descriptor> output_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw system_error("cannot start a worker");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

pid_t spawn(const Descriptor& channel, const Descriptor& output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const Handle<posix_spawn_file_actions_t, posix_spawn_file_actions_destroy> owner(&actions);
  // Reading stdin must fail. If it were empty, a job that loads `-` would succeed with no rows.
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, channel.get(), kWorkerChannel);

  std::array<std::string, 3> words{"headrace", "designer", "--worker"};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t process = 0;
  errno = posix_spawn(&process, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
  if (errno != 0) throw system_error("cannot start a worker");
  return process;
}

/// What has arrived. At the end of the stream, it is watched no more.
std::string take(pollfd& stream) {
  if (stream.revents == 0) return {};
  std::array<char, 65536> buffer;
  const ssize_t count = read(stream.fd, buffer.data(), buffer.size());
  if (count > 0) return {buffer.data(), static_cast<size_t>(count)};
  if (count == 0 || errno != EINTR) stream.fd = -1;
  return {};
}

}  // namespace

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

Worker::Worker(const job::Value& request) {
  {
    Descriptor its_channel;
    Descriptor its_output;
    std::tie(channel_, its_channel) = socket_pair();
    std::tie(output_, its_output) = output_pipe();
    process_ = spawn(its_channel, its_output);
  }
  send_all(channel_.get(), to_json(request));
  shutdown(channel_.get(), SHUT_WR);
}

Worker::~Worker() {
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  reap();
}

int Worker::reap() {
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
  return status;
}

void Worker::follow(const Listener& listener) {
  std::array<pollfd, 2> streams{{{channel_.get(), POLLIN}, {output_.get(), POLLIN}}};
  std::string unfinished;
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    if (const int number = listener.signal(); number != 0) kill(process_, number);
    if (poll(streams.data(), streams.size(), kPollMilliseconds) <= 0) continue;
    if (const std::string bytes = take(streams[1]); listener.output) listener.output(bytes);
    unfinished += take(streams[0]);
    for (size_t end = 0; (end = unfinished.find('\n')) != std::string::npos; unfinished.erase(0, end + 1)) {
      listener.answer(unfinished.substr(0, end));
    }
  }
  const int status = reap();
  if (WIFSIGNALED(status)) throw Error(concat("the process that did the work ended: ", strsignal(WTERMSIG(status))));
  if (status != 0) throw Error(concat("the process that did the work ended with status ", WEXITSTATUS(status)));
}

}  // namespace headrace::designer
