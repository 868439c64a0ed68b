#include "xrt/cancel/internal/watch.h"

#include "xrt/wait/internal/alloc.h"

xcancelwatch* xrtCancelWatch(xcancel* token, xcancelproc proc, void* data) {
  if (!token || !proc) {
    fail(XERR_ARGUMENT, "a watch needs a token and a callback");
    return NULL;
  }
  xcancelwatch* watch = xrt_alloc(sizeof *watch, "out of memory for a watch");
  if (!watch) return NULL;
  *watch = (xcancelwatch){.token = xrtCancelRef(token), .proc = proc, .data = data};
  lock_acquire(&token->flag.lock);
  bool cancelled = cancel_flag_is_set(&token->flag);
  if (cancelled) {
    store_relaxed(&watch->triggered, true);
  } else {
    list_append(&token->watches, &watch->link);
  }
  lock_release(&token->flag.lock);
  if (cancelled) xrt_watch_call(watch);
  return watch;
}

bool xrtCancelTriggered(const xcancelwatch* watch) {
  return watch && load_acquire(&watch->triggered);
}

void xrtCancelUnwatch(xcancelwatch* watch) {
  if (!watch) return;
  xcancel* token = watch->token;
  lock_acquire(&token->flag.lock);
  bool triggered = load_relaxed(&watch->triggered);
  if (!triggered) list_remove(&token->watches, &watch->link);
  lock_release(&token->flag.lock);
  if (!triggered || xrt_watch_finish(watch)) xrt_watch_free(watch);
}
