// A socket is a polled source. The select's node waits in the socket's `ready` list, where the
// scheduler, a close and a shutdown all find it.

#include "xrt/net/case.h"

#include "xrt/cosched/internal/socket_watch.h"
#include "xrt/net/internal/readiness.h"
#include "xrt/select/internal/cases.h"

// The object is the socket, and the argument is the interest.
static xsocket* socket_of(xrt_operands operands) { return operands.object; }

static xrt_interest interest_of(xrt_operands operands) { return (xrt_interest)operands.argument; }

static xrt_wait_list* list_of(xrt_operands operands) {
  return &socket_of(operands)->sides[interest_of(operands)].ready;
}

static bool check(xrt_operands operands) { return check_socket(socket_of(operands)); }

static void describe(xrt_operands operands, xrt_writer* out) {
  xrt_net_describe(socket_of(operands), out);
  out->print(out, " %s", interest_of(operands) == XRT_READ ? "readable" : "writable");
}

// A write would queue behind the one that is under way, whatever room there is. If the case were
// ready meanwhile, a loop of selects and tries could keep that very write from running.
static bool is_held_up(xrt_operands operands) {
  if (interest_of(operands) == XRT_READ) return false;
  xrt_socket_side* side = &socket_of(operands)->sides[XRT_WRITE];
  lock_acquire(&side->queued.lock);
  bool is_owned = side->has_held_up_select = side->is_owned;
  lock_release(&side->queued.lock);
  return is_owned;
}

// A poll that fails counts as ready, so that the call that follows finds out the truth.
static xrt_try_result poll_once(xrt_operands operands) {
  xsocket* socket = socket_of(operands);
  if (!socket_pin(&socket->shared)) return XRT_TRY_CLOSED;
  xrt_attempt outcome = is_held_up(operands) ? XRT_WOULD_BLOCK : XRT_SKIPPED;
  while (outcome == XRT_SKIPPED) outcome = xrt_readiness_poll(socket, interest_of(operands));
  socket_unpin(&socket->shared);
  return outcome == XRT_WOULD_BLOCK ? XRT_TRY_NOT_READY : XRT_TRY_OK;
}

// The node's count and data keep the two fields of the watch.
static bool watch(xrt_operands operands, xrt_node* node, xdeadline* deadline) {
  xrt_socket_watch begun;
  bool has_begun = xrt_socket_watch_begin(&socket_of(operands)->shared, interest_of(operands),
                                          list_of(operands), deadline, &begun);
  node->count = begun.relies_on_poller;
  node->data = (void*)(uintptr_t)begun.tcp_wait;
  return has_begun;
}

// It need not report a close: unlike a descriptor, a socket can be polled after one.
static bool unwatch(xrt_operands operands, xrt_node* node) {
  xrt_socket_watch begun = {node->count, (uint8_t)(uintptr_t)node->data};
  xrt_socket_watch_end(&socket_of(operands)->shared, interest_of(operands), begun);
  return false;
}

// The scheduler keeps its own news until the select has parked. What other threads have done since
// the last poll has to be looked for: a close, and for a write also a shutdown or the side's
// release.
static void enqueue(xrt_operands operands, xrt_node* node) {
  xrt_wait_list* list = list_of(operands);
  lock_acquire(&list->lock);
  xrt_wait_list_register(list, node);
  lock_release(&list->lock);
  bool has_news = interest_of(operands) == XRT_READ ? socket_is_closed(&socket_of(operands)->shared)
                                                    : poll_once(operands) != XRT_TRY_NOT_READY;
  if (has_news) xrt_wait_list_wake_all(list, XWAIT_OK);
}

static void dequeue(xrt_operands operands, xrt_node* node) {
  xrt_wait_list_unregister(list_of(operands), node);
}

static xchannelcase socket_case(xsocket* socket, xrt_interest interest) {
  static const xrt_polling polling = {.poll = poll_once, .watch = watch, .unwatch = unwatch};
  static const xrt_source source = {.check = check,
                                    .describe = describe,
                                    .polling = &polling,
                                    .enqueue = enqueue,
                                    .dequeue = dequeue};
  return source_case(&source, (xrt_operands){socket, interest});
}

xchannelcase xrtNetCaseReadable(xsocket* socket) { return socket_case(socket, XRT_READ); }

xchannelcase xrtNetCaseWritable(xsocket* socket) { return socket_case(socket, XRT_WRITE); }
