// Which back end implements each facility of the platform layer. Every build compiles every back
// end's file, and each file leaves itself empty unless it is chosen here, so a build system needs
// no list of files for each system. Defining XRT_PORTABLE forces the portable ones.
//
// Each facility is chosen by itself, so a system can have its own poller, say, and the portable
// rest. Assembly includes this too.

#ifndef XRT_PLATFORM_INTERNAL_BACK_END_H_
#define XRT_PLATFORM_INTERNAL_BACK_END_H_

// The clock, starting threads, signals, descriptors, sockets, their addresses, names, and what the
// back ends for pages share.
#if !defined(_WIN32)
#define XRT_USE_POSIX 1
#endif

#if defined(__ELF__)
#define XRT_USE_CXX_RUNTIME_ELF 1
#endif

#if defined(__linux__) && !defined(XRT_PORTABLE)
#define XRT_ON_LINUX 1
#endif

#if defined(XRT_ON_LINUX)
#define XRT_USE_FUTEX_LINUX 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_FUTEX_PORTABLE 1
#endif

#if defined(XRT_ON_LINUX)
#define XRT_USE_WAKEUP_FUTEX 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_WAKEUP_PORTABLE 1
#endif

#if defined(XRT_ON_LINUX)
#define XRT_USE_PROCESSORS_LINUX 1
#elif defined(XRT_USE_POSIX)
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
#elif defined(XRT_USE_POSIX)
#define XRT_USE_POLLER_PORTABLE 1
#endif

#if defined(XRT_ON_LINUX)
#define XRT_USE_INTERRUPTER_EVENTFD 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_INTERRUPTER_PORTABLE 1
#endif

#if defined(XRT_ON_LINUX) && defined(__x86_64__) && defined(__LP64__)
#define XRT_USE_CONTEXT_X86_64 1
#elif defined(XRT_ON_LINUX) && defined(__aarch64__) && defined(__LP64__)
#define XRT_USE_CONTEXT_AARCH64 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_CONTEXT_PORTABLE 1
#endif

#endif  // XRT_PLATFORM_INTERNAL_BACK_END_H_
