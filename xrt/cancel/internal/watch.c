#include "xrt/cancel/internal/watch.h"

#include "xrt/wait/internal/alloc.h"

void xrt_watch_free(xcancelwatch* watch) {
  xrt_token_unref(watch->token);
  xrt_free(watch);
}

// The mark is the coroutine's and not the thread's, since the callback may Await.
void xrt_watch_call(const xcancelwatch* watch) {
  ASSERT_NO_LOCK_HELD();
  xrt_coroutine_base* coroutine = xrt_self.coroutine;
  bool is_outermost = coroutine && !coroutine->is_in_callback;
  if (is_outermost) coroutine->is_in_callback = true;
  watch->proc(watch->data);
  if (is_outermost) coroutine->is_in_callback = false;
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
    xrt_watch_call(watch);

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
    xrt_wait_list_wait(&watch->unwatcher, &(xrt_wait_request){0}, XRT_LIMIT_NONE,
                       thread_caller(NULL));
    return true;
  }
  watch->abandoned = is_ours;
  lock_release(&watch->unwatcher.lock);
  return !is_ours;
}
