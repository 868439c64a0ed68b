// The library's alloc.c, on the explorer's heap and with a way to reset its variables.

#include <stdlib.h>

#include "xrt/verify/explorer/shim.h"

#define realloc xrt_verify_realloc
#define free xrt_verify_free
#include "xrt/wait/internal/alloc.c"  // NOLINT(bugprone-suspicious-include): they are static.

void xrt_verify_reset_allocator(bool has_allocated) {
  lock = (xrt_lock){0};
  custom = (xallocator){0};
  *(bool*)&settled = has_allocated;  // A plain write, as for a new object.
}
