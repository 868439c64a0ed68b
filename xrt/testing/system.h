// What the tests need of the system, on Linux and on Windows. For Windows they are run under Wine.

#ifndef XRT_TESTING_SYSTEM_H_
#define XRT_TESTING_SYSTEM_H_

#include <csignal>
#include <string>

#ifdef _WIN32
#include <winsock2.h>
// After <winsock2.h>.
#include <ws2tcpip.h>
// These are macros from the days of 16 bits.
#undef near
#undef far
#undef FAR
#define FAR
#else
#include <unistd.h>
#endif

namespace xrt_testing {

// The signals are two that a test may catch and raise.
#ifdef _WIN32
constexpr bool kIsWindows = true;
constexpr int kOneSignal = SIGTERM, kOtherSignal = SIGBREAK;
#else
constexpr bool kIsWindows = false;
constexpr int kOneSignal = SIGUSR1, kOtherSignal = SIGUSR2;
#endif

size_t PageSize();

// Linux's number for the calling thread, also under Wine.
int ThreadId();

// A file of that thread's in /proc, which is empty once it has ended.
std::string ThreadFile(int id, const std::string& name);

bool ThreadExists(int id);

// Whether it sleeps in the kernel.
bool ThreadSleeps(int id);

}  // namespace xrt_testing

#endif  // XRT_TESTING_SYSTEM_H_
