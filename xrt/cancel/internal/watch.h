// The inside of a watch, and the running of its callback.
//
// The token's lock covers a watch until it is triggered. From then on its own wait list's lock
// does: whoever has seen it triggered under the one goes on to the other.

#ifndef XRT_CANCEL_INTERNAL_WATCH_H_
#define XRT_CANCEL_INTERNAL_WATCH_H_

#include "xrt/cancel/internal/token.h"
#include "xrt/wait/internal/wait_list.h"

struct xcancelwatch {
  xrt_link link;  // In the token's list until it is triggered.
  xcancel* token;
  xcancelproc proc;
  void* data;
  // Released and acquired, so that whoever sees it without a lock also sees the token cancelled.
  atomic_bool triggered;
  bool abandoned;           // Unwatched from inside its callback: the runner frees it.
  uint64_t runner;          // The thread that is in the callback, or 0.
  xrt_wait_list unwatcher;  // Waits for the callback to return.
};

// With no lock held: runs one callback.
void xrt_watch_call(const xcancelwatch* watch);

// With no lock held: runs the callbacks of a token that has been cancelled.
void xrt_token_fire(xcancel* token);

// For a watch that has been triggered: waits until its callback has returned. If that callback is
// our own caller, it leaves the watch for the runner to free, and returns false.
bool xrt_watch_finish(xcancelwatch* watch);

void xrt_watch_free(xcancelwatch* watch);

#endif  // XRT_CANCEL_INTERNAL_WATCH_H_
