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

bool xrtCancelRequest(xcancel* token) {
  return token ? xrt_token_request(token) : fail(XERR_ARGUMENT, "the token is null");
}
