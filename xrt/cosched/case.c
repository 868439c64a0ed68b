#include "xrt/cosched/case.h"

#ifdef XRT_FEATURE_COROUTINE_IO_CASE

#include "xrt/cosched/internal/descriptor_watch.h"
#include "xrt/cosched/internal/sim_tcp.h"
#include "xrt/select/internal/cases.h"

// The object is the descriptor, and the argument is the interest.
static int fd_of(xrt_operands operands) { return (int)(intptr_t)operands.object; }

static xrt_interest interest_of(xrt_operands operands) { return (xrt_interest)operands.argument; }

static bool check(xrt_operands operands) { return check_descriptor(fd_of(operands)); }

static void describe(xrt_operands operands, xrt_writer* out) {
  out->print(out, "descriptor %d %s", fd_of(operands),
             interest_of(operands) == XRT_READ ? "readable" : "writable");
}

// If the poll itself fails, the select goes on to the poller, which gives the answer or the error.
static xrt_try_result poll_once(xrt_operands operands) {
  xrt_attempt outcome;
  do {
    outcome = xrt_descriptor_poll(fd_of(operands), interest_of(operands));
  } while (outcome == XRT_SKIPPED);
  if (outcome == XRT_SUCCEEDED) return XRT_TRY_OK;
  return outcome == XRT_FAILED && errno == EBADF ? XRT_TRY_CLOSED : XRT_TRY_NOT_READY;
}

// The node's data remembers what a simulation has counted the wait as.
static bool watch(xrt_operands operands, xrt_node* node, xdeadline* deadline) {
  int fd = fd_of(operands);
  if (!xrt_reactor_watch(fd, interest_of(operands), node, deadline)) return false;
  node->data = (void*)(uintptr_t)xrt_sim_tcp_begin_wait(fd, interest_of(operands));
  return true;
}

static bool unwatch(xrt_operands operands, xrt_node* node) {
  xrt_sim_tcp_end_wait((xrt_tcp_wait)(uintptr_t)node->data);
  return xrt_reactor_unwatch(fd_of(operands), interest_of(operands), node);
}

static xchannelcase descriptor_case(int fd, xrt_interest interest) {
  static const xrt_polling polling = {.poll = poll_once, .watch = watch, .unwatch = unwatch};
  static const xrt_source source = {.check = check, .describe = describe, .polling = &polling};
  return source_case(&source, (xrt_operands){(void*)(intptr_t)fd, interest});
}

xchannelcase xrtChannelCaseReadable(int fd) { return descriptor_case(fd, XRT_READ); }

xchannelcase xrtChannelCaseWritable(int fd) { return descriptor_case(fd, XRT_WRITE); }

#endif  // XRT_FEATURE_COROUTINE_IO_CASE
