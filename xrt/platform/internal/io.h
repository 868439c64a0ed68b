// What the headers for descriptors, sockets and the poller share.

#ifndef XRT_PLATFORM_INTERNAL_IO_H_
#define XRT_PLATFORM_INTERNAL_IO_H_

#include <stddef.h>
#include <stdint.h>

// What the system calls an open socket or file.
#ifdef _WIN32
typedef uintptr_t xrt_handle;
#else
typedef int xrt_handle;
#endif

// A small number for each open handle, since systems give out the lowest that are free.
static inline size_t index_of_handle(xrt_handle handle) {
#ifdef _WIN32
  return handle / 4;
#else
  return (size_t)handle;
#endif
}

typedef enum { XRT_READ, XRT_WRITE } xrt_interest;

enum { XRT_MAX_WAITED_SOCKETS = 8 };  // By one thread at once: see socket_wait.h.

enum { XRT_SOCKADDR_WORDS = 16 };

// A sockaddr of any family. address.h makes and reads them.
typedef struct {
  uint64_t storage[XRT_SOCKADDR_WORDS];
  uint32_t size;
} xrt_address;

// How one attempt at an operation has ended. No attempt blocks.
typedef enum {
  XRT_SUCCEEDED,
  XRT_REACHED_END,  // Of the input.
  XRT_FAILED,       // errno says why.
  XRT_WOULD_BLOCK,
  XRT_ADVANCED,  // A part is done; go on at once.
  XRT_SKIPPED,   // It met something that is of no use, such as an empty datagram. More may follow.
} xrt_attempt;

#endif  // XRT_PLATFORM_INTERNAL_IO_H_
