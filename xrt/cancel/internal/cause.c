#include "xrt/cancel/internal/cause.h"

#include "xrt/cancel/internal/token.h"

char xrt_causes[XRT_SIGNAL_NUMBERS + 1];

// Returns what the field held before. A cause is released and acquired, since it may point to
// something that its requester has written, and that request may not have set any flag yet.
static void* decide(xcancel* token, void* cause) {
  void* before = XRT_CAUSE_UNDECIDED;
  atomic_compare_exchange_strong_explicit(&token->cause, &before, cause, memory_order_acq_rel,
                                          memory_order_acquire);
  return before;
}

bool xrt_cause_offer(xcancel* token, void* cause) {
  return !cancel_flag_is_set(&token->flag) && decide(token, cause) == XRT_CAUSE_UNDECIDED;
}

void* xrt_cause_of(xcancel* token) {
  xcancel* origin = token;
  void* cause;
  while ((cause = decide(origin, XRT_CAUSE_INHERITED)) == XRT_CAUSE_UNDECIDED ||
         cause == XRT_CAUSE_INHERITED) {
    origin = token_parent(origin);
  }
  // So that asking all the tokens of a long chain takes no longer than making them did.
  for (; token != origin; token = token_parent(token)) store_release(&token->cause, cause);
  return cause;
}
