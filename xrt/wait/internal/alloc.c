#include "xrt/wait/internal/alloc.h"

#include <stdlib.h>

#include "xrt/wait/internal/error.h"
#include "xrt/wait/internal/lock.h"

static xrt_lock lock;        // Covers `custom` until it is settled.
static atomic_bool settled;  // The library has allocated: `custom` never changes again.
static xallocator custom;    // All zeroes stands for libc.

XRT_COLD bool xrt_set_allocator(const xallocator* allocator) {
  xrt_lock_acquire(&lock);
  bool in_time = !load_relaxed(&settled);
  if (in_time) custom = *allocator;
  xrt_lock_release(&lock);
  return in_time;
}

// `custom` is read without the lock. What must not happen is a read during xrt_set_allocator().
// `settled` is stored under the lock, after any change and ruling out later ones, and whoever
// acquires that store sees the change. A block to free has come from here, so the same holds there.
void* xrt_realloc(void* block, size_t size, const char* cause) {
  ASSERT_NO_LOCK_HELD();
  if (!load_acquire(&settled)) {
    xrt_lock_acquire(&lock);
    store_release(&settled, true);
    xrt_lock_release(&lock);
  }
  void* resized;
  if (!custom.Alloc) {
    resized = realloc(block, size);
  } else {
    resized =
        block ? custom.Realloc(custom.Context, block, size) : custom.Alloc(custom.Context, size);
  }
  if (!resized) fail(XERR_MEMORY, cause);
  return resized;
}

void xrt_free(void* block) {
  ASSERT_NO_LOCK_HELD();
  if (!block) return;
  if (custom.Free) {
    custom.Free(custom.Context, block);
  } else {
    free(block);
  }
}
