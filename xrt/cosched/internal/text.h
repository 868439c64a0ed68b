// Text that is put together in a buffer, with no allocation and no I/O.

#ifndef XRT_COSCHED_INTERNAL_TEXT_H_
#define XRT_COSCHED_INTERNAL_TEXT_H_

#include <stddef.h>

typedef struct {
  char* buffer;
  size_t capacity;
  size_t length;  // Counts on past the capacity. The text is whole only while this is less.
} xrt_text;

void xrt_text_add(xrt_text* text, const char* format, ...) __attribute__((format(printf, 2, 3)));

// Adds a user's name in double quotes. UTF-8 stays readable. Whatever could steer a terminal, or
// break or reorder the line, is written as \xNN for each byte, and so is anything that is not
// UTF-8.
void xrt_text_add_quoted(xrt_text* text, const char* name);

#endif  // XRT_COSCHED_INTERNAL_TEXT_H_
