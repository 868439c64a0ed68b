#include "xrt/cancel/case.h"

#include "xrt/cancel/internal/token.h"
#include "xrt/select/internal/cases.h"

static void describe(xrt_operands operands, xrt_writer* out) {
  out->print(out, "cancellation of token %p", operands.object);
}

static bool is_cancelled(xrt_operands operands) {
  return cancel_flag_is_set(token_flag(operands.object));
}

// If the token is also the select's own, the waiter's node for that may win first. The select then
// looks at its cases again, and finds this one ready.
static void enqueue(xrt_operands operands, xrt_node* node) {
  xrt_cancel_flag_register(token_flag(operands.object), node, XWAIT_OK);
}

static void dequeue(xrt_operands operands, xrt_node* node) {
  xrt_cancel_flag_unregister(token_flag(operands.object), node);
}

xchannelcase xrtChannelCaseCancel(xcancel* token) {
  static const xrt_source source = {
      .describe = describe, .looks_ready = is_cancelled, .enqueue = enqueue, .dequeue = dequeue};
  return token ? source_case(&source, (xrt_operands){.object = token}) : xrtChannelCaseNone();
}
