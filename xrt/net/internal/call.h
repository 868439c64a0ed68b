// The one loop of every call on a socket: attempt the operation, and wait if it would block.
//
// It is inline, with its slow parts in call.c. A system call spoils the processor's prediction of
// returns, so each function that it returns through costs as much as an atomic update.

#ifndef XRT_NET_INTERNAL_CALL_H_
#define XRT_NET_INTERNAL_CALL_H_

#include "xrt/cancel/internal/token.h"
#include "xrt/cosched/internal/socket_watch.h"
#include "xrt/net/internal/readiness.h"
#include "xrt/platform/internal/thread_start.h"

// Called with the socket pinned. After XRT_FAILED, errno says why.
typedef xrt_attempt (*xrt_net_attempt)(xsocket* socket, void* operands);

// What else differs from one kind of call to another.
typedef struct {
  xrt_interest interest;
  bool is_exclusive;
  bool drains;       // It is a connection's read, and tells the scheduler when nothing is left.
  const char* step;  // For an error, as in "read".
  const char* verb;  // For a dump, as in "read from".
} xrt_net_operation;

typedef struct {
  xsocket* socket;
  const xrt_net_operation* operation;
  xrt_limit limit;
  xrt_caller caller;
  bool is_late;  // The deadline has been seen to pass, so the next attempt that fails is the last.
  bool has_waited;
  uint8_t vain_waits;  // In a row.
} xrt_net_call;

// Waits until another attempt is worth making, as xrt_readiness_wait() does. It fills in
// `*awaited`, which is the caller's so that this need not be returned through.
xwaitresult xrt_net_wait_to_attempt(xrt_net_call* call, xrt_readiness* awaited);

// With the lock of the side's queue held, which both release. The first gives XWAIT_CLOSED if the
// socket is.
xwaitresult xrt_net_wait_for_side(xrt_net_call* call);
void xrt_net_hand_side_on(xrt_socket_side* side);

// After a call or a step that did not have to wait. Leaves errno as it is.
void xrt_net_yield_if_due(xrt_limit limit);

XRT_INLINE xwaitresult end_as_closed(void) {
  fail_closed();
  return XWAIT_ERROR;
}

XRT_INLINE xwaitresult acquire_side(xrt_net_call* call, xrt_socket_side* side) {
  lock_acquire(&side->queued.lock);
  if (unlikely(side->is_owned)) return xrt_net_wait_for_side(call);
  side->is_owned = true;
  lock_release(&side->queued.lock);
  return XWAIT_OK;
}

// Leaves errno as it is.
XRT_INLINE void release_side(xrt_socket_side* side) {
  lock_acquire(&side->queued.lock);
  if (unlikely(!queue_is_empty(&side->queued.queue) || side->has_held_up_select)) {
    xrt_net_hand_side_on(side);
  } else {
    side->is_owned = false;
    lock_release(&side->queued.lock);
  }
}

// A timeout stands only once an attempt has failed after the deadline. So whatever was ready before
// that is taken, whether or not the poller had got to it.
XRT_INLINE xwaitresult attempt_until_over(xrt_net_call* call, const xrt_net_operation* operation,
                                          xrt_net_attempt attempt, void* operands) {
  xsocket* socket = call->socket;
  bool would_block = operation->drains && !call->is_late && caller_is_coroutine(call->caller) &&
                     xrt_socket_watch_is_drained(&socket->shared);
  for (xrt_readiness awaited;;) {
    if (would_block && xrt_net_wait_to_attempt(call, &awaited) == XWAIT_ERROR) return XWAIT_ERROR;
    if (unlikely(caller_is_cancelled(call->caller))) return XWAIT_CANCELLED;
    if (unlikely(!socket_pin(&socket->shared))) return end_as_closed();
    xrt_attempt outcome = attempt(socket, operands);
    socket_unpin(&socket->shared);
    if (likely(outcome == XRT_SUCCEEDED)) return XWAIT_OK;
    if (outcome == XRT_REACHED_END) return XWAIT_CLOSED;
    if (outcome == XRT_FAILED) {
      fail_io(errno, operation->step);
      return XWAIT_ERROR;
    }
    if (outcome == XRT_WOULD_BLOCK) {
      if (call->is_late) return XWAIT_TIMEOUT;
      call->is_late = limit_passed(&call->limit);
      would_block = !call->is_late;
    } else {
      would_block = false;
      call->vain_waits = 0;
      xrt_net_yield_if_due(call->limit);
    }
  }
}

XRT_INLINE xwaitresult perform_as_owner(xrt_net_call* call, const xrt_net_operation* operation,
                                        xrt_net_attempt attempt, void* operands) {
  if (unlikely(caller_is_cancelled(call->caller))) return XWAIT_CANCELLED;
  xrt_socket_side* side = &call->socket->sides[operation->interest];
  xwaitresult entry = operation->is_exclusive ? acquire_side(call, side) : XWAIT_OK;
  if (unlikely(entry != XWAIT_OK)) {
    if (entry == XWAIT_CLOSED) return end_as_closed();
    if (entry == XWAIT_CANCELLED || operation->interest == XRT_WRITE) return entry;
    // It is out of time, but data may be there that the calls in front have been too slow to take.
    // A read is one system call, so unlike a write it cannot come between the parts of another.
    call->is_late = true;
  }
  xwaitresult result = attempt_until_over(call, operation, attempt, operands);
  if (operation->is_exclusive && entry == XWAIT_OK) release_side(side);
  return result;
}

XRT_INLINE xwaitresult net_perform(xsocket* socket, const xrt_net_operation* operation,
                                   xrt_net_attempt attempt, void* operands, xdeadline deadline,
                                   xcancel* token) {
  xrt_limit limit = limit_until(deadline);
  xrt_net_call call = {.socket = socket,
                       .operation = operation,
                       .limit = limit,
                       .caller = any_caller_with(token),
                       .is_late = limit_is_try(limit)};
  // A thread that ended inside a system call would keep its pin and its side for good.
  bool is_thread = !caller_is_coroutine(call.caller);
  int cancellation = is_thread ? xrt_thread_defer_cancellation() : 0;
  xwaitresult result = perform_as_owner(&call, operation, attempt, operands);
  if (is_thread) xrt_thread_restore_cancellation(cancellation);
  // Not first, or calls would queue in another order than they were made in.
  if (!call.has_waited) xrt_net_yield_if_due(limit);
  return result;
}

#endif  // XRT_NET_INTERNAL_CALL_H_
