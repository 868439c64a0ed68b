// Callbacks on a token. The token's lock covers everything in a watch that changes.

#include "xrt/cancel/internal/token.h"
#include "xrt/wait/internal/alloc.h"
#include "xrt/wait/internal/self.h"
#include "xrt/wait/internal/thread.h"

struct xcancelwatch {
  xrt_link link;  // In the token's list until it is triggered.
  xcancel* token;
  xcancelproc proc;
  void* data;
  atomic_bool triggered;
  bool abandoned;       // Unwatched from inside its callback: the runner frees it.
  uint64_t runner;      // The thread that is in the callback, or 0.
  xrt_queue unwatcher;  // Waits for the callback to return.
  uint32_t registered;
};

static void free_watch(xcancelwatch* watch) {
  xrtCancelDestroy(watch->token);
  xrt_free(watch);
}

void xrt_token_fire(xcancel* token) {
  xrt_lock* lock = &token->interrupt.lock;
  lock_acquire(lock);
  while (token->watches.first) {
    xcancelwatch* watch = container_of(token->watches.first, xcancelwatch, link);
    list_remove(&token->watches, &watch->link);
    watch->runner = xrt_thread_id();
    store_release(&watch->triggered, true);  // Pairs with xrtCancelTriggered().
    lock_release(lock);

    watch->proc(watch->data);

    xrt_wakes wakes = {0};
    lock_acquire(lock);
    watch->runner = 0;
    bool abandoned = watch->abandoned;
    xrt_queue_claim_all(&watch->unwatcher, XWAIT_OK, &wakes);
    lock_release(lock);
    xrt_wakes_deliver(wakes);
    if (abandoned) free_watch(watch);
    lock_acquire(lock);
  }
  lock_release(lock);
}

xcancelwatch* xrtCancelWatch(xcancel* token, xcancelproc proc, void* data) {
  if (!token || !proc) {
    fail(XERR_ARGUMENT, "a watch needs a token and a callback");
    return NULL;
  }
  xcancelwatch* watch = xrt_alloc(sizeof *watch, "out of memory for a watch");
  if (!watch) return NULL;
  *watch = (xcancelwatch){.token = xrtCancelRef(token), .proc = proc, .data = data};
  lock_acquire(&token->interrupt.lock);
  bool cancelled = interrupt_is_raised(&token->interrupt);
  if (cancelled) {
    store_relaxed(&watch->triggered, true);
  } else {
    list_append(&token->watches, &watch->link);
  }
  lock_release(&token->interrupt.lock);
  if (cancelled) proc(data);
  return watch;
}

bool xrtCancelTriggered(const xcancelwatch* watch) {
  return watch && load_acquire(&watch->triggered);  // Pairs with xrt_token_fire().
}

void xrtCancelUnwatch(xcancelwatch* watch) {
  if (!watch) return;
  xcancel* token = watch->token;
  xrt_lock* lock = &token->interrupt.lock;
  lock_acquire(lock);
  if (watch->runner == xrt_thread_id()) {
    watch->abandoned = true;
    lock_release(lock);
    return;
  }
  if (watch->runner) {
    xrt_waiter waiter;
    thread_waiter_init(&waiter, &xrt_futex_parker, NULL);
    xrt_wait_in(&watch->unwatcher, lock, &watch->registered, &waiter, XRT_LIMIT_NONE);
  } else {
    if (!load_relaxed(&watch->triggered)) list_remove(&token->watches, &watch->link);
    lock_release(lock);
  }
  free_watch(watch);
}
