// The tests' one look inside the types of xrt/sync/sync.h, each of which begins with its wait list.

#include "xrt/wait/internal/wait_list.h"

size_t xrt_testing_sync_waiters(void* storage);

size_t xrt_testing_sync_waiters(void* storage) {
  xrt_wait_list* list = storage;
  lock_acquire(&list->lock);
  size_t count = list->registered;
  lock_release(&list->lock);
  return count;
}
