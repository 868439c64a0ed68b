// Any POSIX descriptor: a socket, a pipe, a terminal or a file. A system without such descriptors
// has only socket.h. A call that fails leaves the reason in errno.

#ifndef XRT_PLATFORM_INTERNAL_DESCRIPTOR_H_
#define XRT_PLATFORM_INTERNAL_DESCRIPTOR_H_

#include <stdbool.h>
#include <stddef.h>

#include "xrt/platform/internal/io.h"

// Succeeds if a read or a write would not block, also because of an error or a hang-up.
xrt_attempt xrt_descriptor_poll(int fd, xrt_interest interest);

// As xrt_socket_read() and xrt_socket_write(). What is no socket is set to O_NONBLOCK.
xrt_attempt xrt_descriptor_read(int fd, void* buffer, size_t size, size_t* done);
xrt_attempt xrt_descriptor_write(int fd, const void* buffer, size_t size, size_t* done);

// A second descriptor for the same file, which does not survive exec; or -1.
int xrt_descriptor_duplicate(int fd);

// The descriptor is gone even if this fails.
bool xrt_descriptor_close(int fd);

// Tells the file behind a descriptor from a later one that has got the same number. Linux's
// eventfds, timerfds and the like all have the same one.
typedef struct {
  uint64_t device, inode;
} xrt_file_id;

// All zeroes if `fd` is not open.
xrt_file_id xrt_descriptor_file(int fd);

static inline bool is_same_file(xrt_file_id a, xrt_file_id b) {
  return a.device == b.device && a.inode == b.inode;
}

#endif  // XRT_PLATFORM_INTERNAL_DESCRIPTOR_H_
