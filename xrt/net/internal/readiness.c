// Either kind of caller waits in a wait list, where a close, a token or the deadline ends the wait
// as usual. They differ in who watches the sockets meanwhile: a coroutine's scheduler, or the
// thread itself, whose parker sleeps on them.

#include "xrt/net/internal/readiness.h"

#include "xrt/cosched/internal/sched.h"
#include "xrt/cosched/internal/socket_watch.h"
#include "xrt/platform/internal/thread_start.h"
#include "xrt/wait/internal/sequence.h"

enum { PAUSE_MS = 8 };

static xrt_limit at_most_a_pause(xrt_limit limit) {
  xdeadline end = xrt_deadline_after(PAUSE_MS);
  return end < limit.value ? limit_until(end) : limit;
}

XRT_INLINE xwaitresult wait_in_list(const xrt_readiness* awaited, const xrt_parker* thread_parker,
                                    xrt_limit limit, xrt_caller caller) {
  lock_acquire(&awaited->list->lock);
  if (awaited->count && has_ended(awaited->sockets[0], awaited->interest)) {
    lock_release(&awaited->list->lock);
    return XWAIT_OK;
  }
  xrt_wait_request request = {
      .describe = awaited->describe, .subject = awaited->subject, .thread_parker = thread_parker};
  return xrt_wait_list_wait(awaited->list, &request, limit, caller);
}

// ---- A coroutine.

static xwaitresult suspend_for(const xrt_readiness* awaited, xrt_limit limit, xrt_caller caller) {
  xrt_socket_watch watches[XRT_MAX_WAITED_SOCKETS];
  size_t watched = 0;
  prefetch_next_turns(xrt_running_sched);
  while (watched < awaited->count &&
         xrt_socket_watch_begin(&awaited->sockets[watched]->shared, awaited->interest,
                                awaited->list, &limit.value, &watches[watched])) {
    watched++;
  }
  xwaitresult result =
      watched == awaited->count ? wait_in_list(awaited, NULL, limit, caller) : XWAIT_ERROR;
  prefetch_range(awaited->sockets[0], offsetof(xsocket, port));
  for (size_t i = 0; i < watched; i++) {
    xrt_socket_watch_end(&awaited->sockets[i]->shared, awaited->interest, watches[i]);
  }
  return result;
}

// ---- A thread.

typedef struct {
  xrt_parker parker;
  const xrt_readiness* awaited;
  xrt_interrupter interrupter;
  bool has_interrupter;
} socket_parker;

static socket_parker* parker_of(const xrt_waiter* waiter) {
  return container_of(waiter->parker, socket_parker, parker);
}

// A close waits for these pins. It has claimed the waiter by then, and so interrupts the sleep.
static void sleep_on_sockets(socket_parker* self, xdeadline deadline) {
  const xrt_readiness* awaited = self->awaited;
  xrt_handle handles[XRT_MAX_WAITED_SOCKETS] = {0};
  size_t pinned = 0;
  for (; pinned < awaited->count && socket_pin(&awaited->sockets[pinned]->shared); pinned++) {
    handles[pinned] = awaited->sockets[pinned]->shared.handle;
  }
  const xrt_interrupter* interrupter = self->has_interrupter ? &self->interrupter : NULL;
  if (pinned == awaited->count)
    xrt_sockets_wait(handles, pinned, awaited->interest, interrupter, deadline);
  for (size_t i = 0; i < pinned; i++) socket_unpin(&awaited->sockets[i]->shared);
}

// Whatever has ended the sleep, the thread claims itself as at a deadline. If another has been
// quicker, it waits for that one's wake in the usual way.
static xwaitresult park(xrt_waiter* waiter, xdeadline deadline) {
  sleep_on_sockets(parker_of(waiter), deadline);
  return waiter_claim(waiter, XWAIT_TIMEOUT) ? stack_waiter_finish(waiter)
                                             : xrt_futex_parker.park(waiter, XRT_DEADLINE_NEVER);
}

// The interrupter goes first, since the usual wake lets the thread close it.
static void wake(xrt_waiter* waiter) {
  const socket_parker* self = parker_of(waiter);
  if (self->has_interrupter) {
    int cancellation = xrt_thread_defer_cancellation();
    xrt_interrupter_send(&self->interrupter);
    xrt_thread_restore_cancellation(cancellation);
  }
  xrt_futex_parker.wake(waiter);
}

// The interrupter lasts for one wait. Kept for the thread, it would need a destructor and a reset
// after a fork, and would take a descriptor from every thread that has ever waited.
static XRT_NOINLINE xwaitresult block_for(const xrt_readiness* awaited, xrt_limit limit,
                                          xrt_caller caller) {
  // No other thread takes part in a simulation, so only its clock can end the wait.
  if (xrt_self.virtual_clock) return wait_in_list(awaited, NULL, limit, caller);
  socket_parker self = {.parker = {.park = park, .wake = wake}, .awaited = awaited};
  self.has_interrupter = xrt_interrupter_open(&self.interrupter);
  if (!self.has_interrupter) limit = at_most_a_pause(limit);
  xwaitresult result = wait_in_list(awaited, &self.parker, limit, caller);
  if (self.has_interrupter) xrt_interrupter_close(&self.interrupter);
  return result;
}

// ---- Either.

xwaitresult xrt_readiness_wait(const xrt_readiness* awaited, xrt_limit limit, xrt_caller caller) {
  return caller_is_coroutine(caller) ? suspend_for(awaited, limit, caller)
                                     : block_for(awaited, limit, caller);
}

xwaitresult xrt_readiness_pause(const xrt_readiness* awaited, xrt_limit limit, xrt_caller caller) {
  return wait_in_list(awaited, NULL, at_most_a_pause(limit), caller);
}

// A Unix socket whose buffer is full does not poll writable after its own shutdown.
xrt_attempt xrt_readiness_poll(const xsocket* socket, xrt_interest interest) {
  if (interest == XRT_WRITE && load_relaxed(&socket->is_shut)) return XRT_SUCCEEDED;
  return xrt_sockets_wait(&socket->shared.handle, 1, interest, NULL, 0);
}
