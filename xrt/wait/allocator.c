#include "xrt/wait/internal/alloc.h"
#include "xrt/wait/internal/error.h"
#include "xrt/wait/wait.h"

bool xrtSetAllocator(const xallocator* allocator) {
  if (!allocator || !allocator->Alloc || !allocator->Realloc || !allocator->Free) {
    return fail(XERR_ARGUMENT, "an allocator needs Alloc, Realloc and Free");
  }
  return xrt_set_allocator(allocator) || fail(XERR_STATE, "the library has already allocated");
}
