// Which back end implements each facility of the platform layer. Every build compiles every back
// end's file, and each file leaves itself empty unless it is chosen here, so a build system needs
// no list of files for each system. Assembly includes this too.
//
// Each facility is chosen by itself, so a system can have its own poller, say, and the portable
// rest. Defining XRT_PORTABLE forces the portable ones, except on Windows and macOS, which lack
// what those need.

#ifndef XRT_PLATFORM_INTERNAL_BACK_END_H_
#define XRT_PLATFORM_INTERNAL_BACK_END_H_

// One of these two: for the clock, errors, starting threads, signal handlers and sockets. Windows
// has its own of every other facility too, and no descriptors.
#if !defined(_WIN32)
#define XRT_USE_POSIX 1
#elif defined(__x86_64__)
#define XRT_ON_WINDOWS 1
#else
#error "On Windows, xrt needs x86-64 and gcc or clang."
#endif

#if defined(__APPLE__)
#define XRT_ON_MACOS 1
#elif defined(__linux__) && !defined(XRT_PORTABLE)
#define XRT_ON_LINUX 1
#elif defined(__FreeBSD__) && !defined(XRT_PORTABLE)
#define XRT_ON_FREEBSD 1
#elif defined(XRT_USE_POSIX)
#define XRT_ON_OTHER_POSIX 1
#endif

#if defined(__linux__)
#define XRT_USE_CXX_RUNTIME_ELF 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_CXX_RUNTIME_DLSYM 1
#endif

#if defined(XRT_ON_LINUX)
#define XRT_USE_FUTEX_LINUX 1
#elif defined(XRT_ON_MACOS)
#define XRT_USE_FUTEX_MACOS 1
#elif defined(XRT_ON_FREEBSD)
#define XRT_USE_FUTEX_FREEBSD 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_FUTEX_PORTABLE 1
#endif

#if defined(XRT_USE_FUTEX_PORTABLE)
#define XRT_USE_WAKEUP_PORTABLE 1
#else
#define XRT_USE_WAKEUP_FUTEX 1
#endif

#if defined(XRT_ON_LINUX)
#define XRT_USE_PROCESSORS_LINUX 1
#else
#define XRT_USE_PROCESSORS_PORTABLE 1
#endif

#if defined(XRT_ON_LINUX)
#define XRT_USE_THREAD_LINUX 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_THREAD_PORTABLE 1
#endif

#if defined(XRT_ON_LINUX)
#define XRT_USE_PAGES_LINUX 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_PAGES_PORTABLE 1
#endif

#if defined(XRT_ON_LINUX)
#define XRT_USE_POLLER_EPOLL 1
#elif defined(XRT_ON_MACOS) || defined(XRT_ON_FREEBSD)
#define XRT_USE_POLLER_KQUEUE 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_POLLER_PORTABLE 1
#endif

#if defined(XRT_ON_LINUX)
#define XRT_USE_INTERRUPTER_EVENTFD 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_INTERRUPTER_PORTABLE 1
#endif

#if !defined(XRT_ON_OTHER_POSIX) && defined(__x86_64__) && defined(__LP64__)
#define XRT_USE_CONTEXT_X86_64 1
#elif !defined(XRT_ON_OTHER_POSIX) && defined(__aarch64__) && defined(__LP64__)
#define XRT_USE_CONTEXT_AARCH64 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_CONTEXT_PORTABLE 1
#endif

#endif  // XRT_PLATFORM_INTERNAL_BACK_END_H_
