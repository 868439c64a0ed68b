// Which back end implements each facility of the platform layer. Every build compiles every back
// end's file, and each file leaves itself empty unless it is chosen here, so a build system needs
// no list of files for each system. Defining XRT_PORTABLE forces the portable ones.
//
// Assembly includes this too.

#ifndef XRT_PLATFORM_INTERNAL_BACK_END_H_
#define XRT_PLATFORM_INTERNAL_BACK_END_H_

// clock, descriptor and socket.
#if !defined(_WIN32)
#define XRT_USE_POSIX 1
#endif

// futex, pages, poller and thread.
#if defined(__linux__) && !defined(XRT_PORTABLE)
#define XRT_USE_LINUX 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_PORTABLE 1
#endif

// context.
#if defined(XRT_USE_LINUX) && defined(__x86_64__) && defined(__LP64__)
#define XRT_USE_CONTEXT_X86_64 1
#elif defined(XRT_USE_LINUX) && defined(__aarch64__) && defined(__LP64__)
#define XRT_USE_CONTEXT_AARCH64 1
#elif defined(XRT_USE_POSIX)
#define XRT_USE_CONTEXT_PORTABLE 1
#endif

#endif  // XRT_PLATFORM_INTERNAL_BACK_END_H_
