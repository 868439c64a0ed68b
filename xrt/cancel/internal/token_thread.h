// The one thread that cancels tokens at their deadlines and on signals. It runs while anything
// *holds* it, and sleeps in xrt_wakeup_wait(). So xrt_wakeup_send() has it look at both again.

#ifndef XRT_CANCEL_INTERNAL_TOKEN_THREAD_H_
#define XRT_CANCEL_INTERNAL_TOKEN_THREAD_H_

#include "xrt/platform/internal/wakeup.h"
#include "xrt/wait/wait.h"

// Deadlines or signals. Each brings its own functions, so that a program links only what it uses.
typedef struct {
  enum { XRT_DEADLINE_DUTY, XRT_SIGNAL_DUTY, XRT_DUTIES } kind;
  xdeadline (*cancel_due)(void);  // Returns when it has to be called again.
  void (*reset)(void);            // For the child of a fork: forgets all its tokens and its holds.
} xrt_duty;

// Starts the thread unless it is running. Returns false with XERR_IO.
bool xrt_token_thread_hold(const xrt_duty* duty);

void xrt_token_thread_release(void);

#endif  // XRT_CANCEL_INTERNAL_TOKEN_THREAD_H_
