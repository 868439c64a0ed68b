#include "xrt/cancel/internal/watch.h"

#include "xrt/wait/internal/alloc.h"

void xrt_watch_free(xcancelwatch* watch) {
  xrt_token_unref(watch->token);
  xrt_free(watch);
}

// Returns NULL if none is left.
static xcancelwatch* trigger_next(xcancel* token) {
  xcancelwatch* watch = NULL;
  lock_acquire(&token->flag.lock);
  if (token->watches.first) {
    watch = container_of(token->watches.first, xcancelwatch, link);
    list_remove(&token->watches, &watch->link);
    watch->runner = xrt_thread_id();
    store_release(&watch->triggered, true);
  }
  lock_release(&token->flag.lock);
  return watch;
}

void xrt_token_fire(xcancel* token) {
  for (xcancelwatch* watch; (watch = trigger_next(token));) {
    ASSERT_NO_LOCK_HELD();
    watch->proc(watch->data);

    xrt_wakes wakes = {0};
    lock_acquire(&watch->unwatcher.lock);
    watch->runner = 0;
    bool abandoned = watch->abandoned;
    xrt_wait_list_claim_all(&watch->unwatcher, XWAIT_OK, &wakes);
    xrt_wait_list_unlock_and_wake(&watch->unwatcher, wakes);
    if (abandoned) xrt_watch_free(watch);
  }
}

bool xrt_watch_finish(xcancelwatch* watch) {
  lock_acquire(&watch->unwatcher.lock);
  bool is_ours = watch->runner == xrt_thread_id();
  if (watch->runner && !is_ours) {
    xrt_wait_list_wait(&watch->unwatcher, NULL, XRT_LIMIT_NONE, thread_caller(NULL), NULL);
    return true;
  }
  watch->abandoned = is_ours;
  lock_release(&watch->unwatcher.lock);
  return !is_ours;
}
