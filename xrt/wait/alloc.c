#include "xrt/wait/internal/alloc.h"

#include <stdlib.h>

#include "xrt/wait/internal/error.h"
#include "xrt/wait/internal/lock.h"

static xrt_lock lock;        // Covers `custom` until it is settled.
static atomic_bool settled;  // The library has allocated: `custom` never changes again.
static xallocator custom;    // All zeroes stands for libc.

bool xrtSetAllocator(const xallocator* allocator) {
  if (!allocator || !allocator->Alloc || !allocator->Realloc || !allocator->Free) {
    return fail(XERR_ARGUMENT, "an allocator needs Alloc, Realloc and Free");
  }
  lock_acquire(&lock);
  bool in_time = !load_relaxed(&settled);
  if (in_time) custom = *allocator;
  lock_release(&lock);
  return in_time || fail(XERR_STATE, "the library has already allocated");
}

void* xrt_realloc(void* block, size_t size, const char* cause) {
  if (!load_acquire(&settled)) {  // Pairs with the store below.
    lock_acquire(&lock);
    store_release(&settled, true);
    lock_release(&lock);
  }
  if (!custom.Alloc) {
    block = realloc(block, size);
  } else {
    block =
        block ? custom.Realloc(custom.Context, block, size) : custom.Alloc(custom.Context, size);
  }
  if (!block) fail(XERR_MEMORY, cause);
  return block;
}

void xrt_free(void* block) {
  if (!block) return;
  if (custom.Free) {
    custom.Free(custom.Context, block);
  } else {
    free(block);
  }
}
