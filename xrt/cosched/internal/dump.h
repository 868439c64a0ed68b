// A scheduler's dump. It is put together in memory, and only then written. Writing may stall, or
// run the user's code, which must hold up no peer of a coroutine and must not change the list under
// us.

#ifndef XRT_COSCHED_INTERNAL_DUMP_H_
#define XRT_COSCHED_INTERNAL_DUMP_H_

#include <stdbool.h>
#include <stdio.h>

#include "xrt/cosched/internal/text.h"

enum { XRT_SMALL_DUMP = 2048 };  // So much needs no allocation.

typedef struct {
  xrt_text text;
  char small[XRT_SMALL_DUMP];
} xrt_dump;

// On the thread of `sched`, an xcosched: its count of coroutines, and then all its lines.
void xrt_describe_sched(const void* sched, xrt_writer* out);

// Fills `dump` with what `describe` writes, which may be called several times. Returns false with
// XERR_MEMORY; otherwise the dump has to be written.
bool xrt_dump_make(xrt_dump* dump, xrt_describe describe, const void* subject);

// Writes, flushes and frees it. Returns false with XERR_IO.
bool xrt_dump_write(xrt_dump* dump, FILE* out);

#endif  // XRT_COSCHED_INTERNAL_DUMP_H_
