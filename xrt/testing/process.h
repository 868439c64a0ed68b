#ifndef XRT_TESTING_PROCESS_H_
#define XRT_TESTING_PROCESS_H_

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "xrt/testing/testing.h"

namespace xrt_testing {

// Reads through the next `last`, or to the end.
inline std::string ReadThrough(int descriptor, int last = -1) {
  std::string text;
  for (char next; read(descriptor, &next, 1) == 1;) {
    text += next;
    if (static_cast<unsigned char>(next) == last) break;
  }
  return text;
}

// A built program, run under $XRT_RUNNER (an emulator, or Valgrind) if that is set.
class Process {
 public:
  struct Result {
    int status;
    std::string out, err;
  };

  // `prepare` runs in the child, just before the program.
  explicit Process(
      const std::string& command, const std::function<void()>& prepare = [] {}) {
    int out[2], err[2];
    if (pipe2(out, O_CLOEXEC) != 0 || pipe2(err, O_CLOEXEC) != 0) abort();
    std::string line = "exec $XRT_RUNNER " + command;
    id_ = fork();
    if (id_ < 0) abort();  // Signal would send to -1, which is every process of this user.
    if (id_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      dup2(out[1], STDOUT_FILENO);
      dup2(err[1], STDERR_FILENO);
      prepare();
      execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
      _exit(127);
    }
    close(out[1]);
    close(err[1]);
    out_ = out[0];
    err_ = err[0];
  }

  pid_t id() const { return id_; }
  std::string ReadLine() const { return ReadThrough(out_, '\n'); }
  std::string ReadErrorLine() const { return ReadThrough(err_, '\n'); }
  void Signal(int signal) const { kill(id_, signal); }
  void Interrupt() const { Signal(SIGINT); }

  Result Finish() const {
    Result result = {};
    Thread errors([&] { result.err = ReadThrough(err_); });
    result.out = ReadThrough(out_);
    errors.Join();
    close(out_);
    close(err_);
    int status = 0;
    waitpid(id_, &status, 0);
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    return result;
  }

 private:
  pid_t id_;
  int out_, err_;
};

}  // namespace xrt_testing

#endif  // XRT_TESTING_PROCESS_H_
