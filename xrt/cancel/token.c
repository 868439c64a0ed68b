#include "xrt/cancel/internal/token.h"

#include "xrt/wait/internal/alloc.h"

xcancel* xrtCancelChild(xcancel* parent) {
  xcancel* token = xrt_alloc(sizeof *token, "out of memory for a cancellation token");
  if (!token) return NULL;
  token_init(token, xrt_free);
  if (parent) xrt_token_adopt(parent, token);
  return token;
}

xcancel* xrtCancelCreate(void) { return xrtCancelChild(NULL); }

xcancel* xrtCancelRef(xcancel* token) { return token ? token_ref(token) : NULL; }

void xrtCancelDestroy(xcancel* token) { xrt_token_unref(token); }

bool xrtCancelRequested(const xcancel* token) { return token && cancel_flag_is_set(&token->flag); }

static bool check_token(const xcancel* token) {
  return token || fail(XERR_ARGUMENT, "the token is null");
}

bool xrtCancelRequest(xcancel* token) {
  return check_token(token) && xrt_token_request(token, NULL).is_first;
}

bool xrtCancelRequestCause(xcancel* token, void* cause) {
  return check_token(token) && xrt_token_request(token, cause).is_cause;
}

static void* cause_of(const xcancel* token) {
  return xrtCancelRequested(token) ? xrt_cause_of((xcancel*)token) : NULL;
}

// The signal that `cause` stands for, or 0.
static int signal_in(const void* cause) {
  uintptr_t number = (uintptr_t)cause - (uintptr_t)xrt_causes;
  return number < XRT_SIGNAL_NUMBERS ? (int)number : 0;
}

void* xrtCancelCause(const xcancel* token) {
  void* cause = cause_of(token);
  return signal_in(cause) ? XRT_CAUSE_SIGNAL : cause;
}

int xrtCancelSignal(const xcancel* token) { return signal_in(cause_of(token)); }

xdeadline xrtCancelDeadline(const xcancel* token) {
  return token ? token->deadline : XRT_DEADLINE_NEVER;
}
