// Text that is put together in a buffer, with no allocation and no I/O.

#ifndef XRT_COSCHED_INTERNAL_TEXT_H_
#define XRT_COSCHED_INTERNAL_TEXT_H_

#include <stddef.h>

#include "xrt/wait/internal/describe.h"

typedef struct {
  xrt_writer writer;
  char* buffer;
  size_t capacity;
  size_t length;  // Counts on past the capacity. The text is whole only while this is less.
} xrt_text;

// An empty text. Its writer keeps a name's UTF-8 readable. Whatever could steer a terminal, or
// break or reorder the line, is written as \xNN for each byte, and so is anything that is not
// UTF-8.
xrt_text xrt_text_in(char* buffer, size_t capacity);

#endif  // XRT_COSCHED_INTERNAL_TEXT_H_
