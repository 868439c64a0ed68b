#include "xrt/net/internal/call.h"

#include "xrt/cosched/internal/sched.h"

enum {
  // A system call takes far longer than a call on a channel, so it counts as several of those.
  CALLS_PER_SYSTEM_CALL = 8,
  // Some sockets poll ready and never are, such as one with something in its error queue.
  // A call that keeps waiting in vain pauses now and then, and so cannot take a whole processor.
  WAITS_PER_PAUSE = 16,
};

static void describe(const void* subject, xrt_writer* out) {
  const xrt_net_call* call = subject;
  out->print(out, "%s ", call->operation->verb);
  xrt_net_describe(call->socket, out);
}

static xrt_socket_side* side_of(const xrt_net_call* call) {
  return &call->socket->sides[call->operation->interest];
}

xwaitresult xrt_net_wait_to_attempt(xrt_net_call* call, xrt_readiness* awaited) {
  *awaited = (xrt_readiness){.sockets = &call->socket,
                             .count = 1,
                             .interest = call->operation->interest,
                             .list = &side_of(call)->ready,
                             .describe = describe,
                             .subject = call};
  call->has_waited = true;
  return unlikely(++call->vain_waits % WAITS_PER_PAUSE == 0)
             ? xrt_readiness_pause(awaited, call->limit, call->caller)
             : xrt_readiness_wait(awaited, call->limit, call->caller);
}

xwaitresult xrt_net_wait_for_side(xrt_net_call* call) {
  xrt_wait_list* queued = &side_of(call)->queued;
  if (socket_is_closed(&call->socket->shared)) {
    lock_release(&queued->lock);
    return XWAIT_CLOSED;
  }
  call->has_waited = true;
  xrt_wait_request request = {.describe = describe, .subject = call};
  return xrt_wait_list_wait(queued, &request, call->limit, call->caller);
}

// It goes straight to the oldest call that still waits, so no newcomer gets ahead of that one.
void xrt_net_hand_side_on(xrt_socket_side* side) {
  xrt_wakes wakes = {0};
  side->is_owned = xrt_wait_list_claim(&side->queued, XWAIT_OK, &wakes);
  bool wakes_selects = side->has_held_up_select && !side->is_owned;
  if (wakes_selects) side->has_held_up_select = false;
  xrt_wait_list_unlock_and_wake(&side->queued, wakes);
  if (wakes_selects) xrt_wait_list_wake_all(&side->ready, XWAIT_OK);
}

void xrt_net_yield_if_due(xrt_limit limit) {
  if (!may_suspend() || limit_is_try(limit)) return;
  if (likely(xrt_self.calls_until_yield > CALLS_PER_SYSTEM_CALL)) {
    xrt_self.calls_until_yield -= CALLS_PER_SYSTEM_CALL;
  } else if (!limit_passed(&limit)) {
    int saved = errno;
    xrt_self.calls_until_yield = XRT_CALLS_PER_YIELD;
    go_to_back_of_queue(running());
    errno = saved;
  }
}
