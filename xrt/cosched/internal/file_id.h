// Tells the file behind a descriptor from a later one that has got the same number.

#ifndef XRT_COSCHED_INTERNAL_FILE_ID_H_
#define XRT_COSCHED_INTERNAL_FILE_ID_H_

#include "xrt/wait/internal/base.h"

// Linux's eventfds, timerfds and the like all have the same one.
typedef struct {
  uint64_t device, inode;
} xrt_file_id;

// All zeroes if `fd` is not open.
xrt_file_id xrt_file_id_of(int fd);

XRT_INLINE bool is_same_file(xrt_file_id a, xrt_file_id b) {
  return a.device == b.device && a.inode == b.inode;
}

#endif  // XRT_COSCHED_INTERNAL_FILE_ID_H_
