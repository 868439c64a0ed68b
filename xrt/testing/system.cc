#include "xrt/testing/system.h"

#include <fstream>
#include <sstream>

namespace xrt_testing {

#ifdef _WIN32

size_t PageSize() { return 4096; }

// Wine lets a program make Linux's system calls, and shows it Linux's files on drive Z.
int ThreadId() {
  int64_t result = 186;  // gettid
  asm volatile("syscall" : "+a"(result) : : "rcx", "r11");
  return static_cast<int>(result);
}

static const char kThreads[] = "Z:/proc/";

#else

size_t PageSize() { return sysconf(_SC_PAGESIZE); }

int ThreadId() { return gettid(); }

static const char kThreads[] = "/proc/self/task/";

#endif

std::string ThreadFile(int id, const std::string& name) {
  std::stringstream text;
  text << std::ifstream(kThreads + std::to_string(id) + "/" + name).rdbuf();
  return text.str();
}

bool ThreadExists(int id) { return !ThreadFile(id, "stat").empty(); }

bool ThreadSleeps(int id) { return ThreadFile(id, "stat").find(") S ") != std::string::npos; }

}  // namespace xrt_testing
