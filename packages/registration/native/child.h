// The Node process, and the socket over which it exchanges lines of JSON with the compiler.
#pragma once
#include "llvm/Support/JSON.h"
#include <cstring>
#include <fcntl.h>
#include <future>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace hedron {
using namespace llvm;

/// Thrown and caught within the bridge. It never unwinds through LLVM.
struct Failure {
  std::string message;
};

template <class T> T expect(T value, const Twine &what) {
  if (!value) throw Failure{("sent a bad '" + what + "'").str()};
  return value;
}
inline StringRef textOf(const json::Object &from, StringRef key) { return *expect(from.getString(key), key); }
inline const json::Array &listOf(const json::Object &from, StringRef key) { return *expect(from.getArray(key), key); }
inline const json::Object &objectOf(const json::Value &value) { return *expect(value.getAsObject(), "object"); }
inline std::string validText(StringRef text) { return json::isUTF8(text) ? text.str() : json::fixUTF8(text); }

class Child {
public:
  ~Child() { stop(); }

  void start(int timeoutSeconds) {
    timeout = timeoutSeconds;
    const char *chosen = getenv("HEDRON_NODE");
    node = chosen && *chosen ? chosen : HEDRON_NODE;
    if (access(node.c_str(), X_OK) != 0) throw Failure{"cannot be run from " + node + ": " + strerror(errno)};
    if (access(HEDRON_SERVER, R_OK) != 0) throw Failure{"cannot read " HEDRON_SERVER};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) throw Failure{std::string("has no socket: ") + strerror(errno)};
    for (int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    socket = ends[0];
    // Linux kills the child when the *thread* that made it ends, so that thread waits as long as the child lives.
    std::promise<pid_t> started;
    auto result = started.get_future();
    keeper = std::thread([this, end = ends[1], started = std::move(started)]() mutable {
      pid_t child = spawn(end);
      started.set_value(child);
      siginfo_t ignored;
      while (child > 0 && waitid(P_PID, child, &ignored, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
      }
    });
    pid = result.get();
    close(ends[1]);
    if (pid < 0) throw Failure{"could not be started"};
  }

  void stop() {
    if (pid > 0) kill(pid, SIGKILL);
    if (keeper.joinable()) keeper.join();
    if (pid > 0) waitpid(pid, nullptr, 0);
    if (socket >= 0) close(socket);
    pid = socket = -1;
  }

  json::Object exchange(json::Object message) {
    std::string line;
    raw_string_ostream(line) << json::Value(std::move(message)) << '\n';
    for (size_t sent = 0; sent < line.size();) {
      await(POLLOUT);
      sent += progress(send(socket, line.data() + sent, line.size() - sent, MSG_NOSIGNAL | MSG_DONTWAIT));
    }
    line.clear();
    for (char chunk[1 << 14]; line.empty() || line.back() != '\n';) {
      await(POLLIN);
      line.append(chunk, progress(recv(socket, chunk, sizeof chunk, MSG_DONTWAIT)));
      if (!line.empty() && (line[0] != '{' || line.size() > longestLine)) throw Failure{"sent nonsense"};
    }
    Expected<json::Value> reply = json::parse(line);
    if (!reply) throw Failure{"sent nonsense: " + toString(reply.takeError())};
    return std::move(*reply->getAsObject());
  }

private:
  static constexpr size_t longestLine = size_t(1) << 28;
  /// Analyses recurse along chains of instructions, and V8 by default has room for under a thousand links.
  static constexpr rlim_t stackBytes = 64 << 20;
  std::string node;
  std::thread keeper;
  pid_t pid = -1;
  int socket = -1, timeout = 0;

  /// The child gets the socket as descriptor 3, and prints to the compiler's stderr: stdout may be the object file.
  pid_t spawn(int end) {
    std::vector<std::string> settings;
    for (std::string name : {"PATH", "LD_LIBRARY_PATH", "HOME", "TMPDIR", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"})
      if (const char *value = getenv(name.c_str())) settings.push_back(name + "=" + value);
    std::vector<const char *> environment;
    for (const std::string &setting : settings) environment.push_back(setting.c_str());
    environment.push_back(nullptr);
    rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    stack.rlim_cur = std::min(stack.rlim_max, stackBytes);
    // In KiB. The rest is for Node's own code.
    std::string stackSize = "--stack-size=" + std::to_string(stack.rlim_cur / 1024 * 7 / 8);
    const char *arguments[] = {node.c_str(), stackSize.c_str(), HEDRON_SERVER, nullptr};
    pid_t child = vfork();
    if (child != 0) return child;
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    setrlimit(RLIMIT_STACK, &stack);
    dup2(fcntl(end, F_DUPFD_CLOEXEC, 4), 3);
    dup2(open("/dev/null", O_RDONLY), 0);
    dup2(2, 1);
    execve(arguments[0], const_cast<char **>(arguments), const_cast<char **>(environment.data()));
    _exit(127);
  }

  /// Waits in short turns, so that the time for which a build is suspended (Ctrl-Z) counts as only one of them.
  void await(short event) {
    constexpr int turnsPerSecond = 10;
    pollfd wanted{socket, event, 0};
    for (int turns = 0; turns < timeout * turnsPerSecond;) {
      int ready = poll(&wanted, 1, 1000 / turnsPerSecond);
      if (ready == 0) turns++;
      else if (ready > 0 || errno != EINTR) return;
    }
    throw Failure{"did not answer within " + std::to_string(timeout) + " s"};
  }

  static size_t progress(ssize_t bytes) {
    if (bytes < 0 && (errno == EINTR || errno == EAGAIN)) return 0;
    if (bytes <= 0) throw Failure{"ended unexpectedly"};
    return bytes;
  }
};
} // namespace hedron
