// The cases and the result of a select, shared by threads (xrt/select/select.h) and coroutines
// (xrt/cosched/select.h).
//
// A select waits for several sends and receives and commits exactly one, however many are ready;
// each ready case is equally likely. A closed channel makes its case ready (a receive, once it is
// drained). A channel may appear in several cases and cases may share an output; only the chosen
// case's output is written. Two selects pair directly, but a select never pairs with itself. Cases,
// outputs and channels must outlive the call, which leaves no registration behind.
//
// There are also cases for things that are no channels. They are ordinary cases of every select:
//
//   A deadline     xrtChannelCaseDeadline(), below
//   A token        xrtChannelCaseCancel(), in xrt/cancel/case.h
//   An event       xrtChannelCaseEvent(), in xrt/select/select.h
//   A semaphore    xrtSemaphoreCaseAcquire(), in xrt/sync/case.h
//   A group        xrtGroupCaseDone(), in xrt/task/case.h
//   A descriptor   xrtChannelCaseReadable() and xrtChannelCaseWritable(), in xrt/cosched/case.h
//   A socket       xrtNetCaseReadable() and xrtNetCaseWritable(), in xrt/net/case.h
//
// Each is as likely as any other ready case, so a tick or a shutdown gets through beside a channel
// that is always ready. Only the chosen one takes anything, and its Result is XCHANNEL_OK unless it
// says otherwise. If the select's own deadline or token is also a case, that is chosen, and the
// select does not end with XWAIT_TIMEOUT or XWAIT_CANCELLED. A program links only the kinds of case
// that it makes.
//
// A select that is ready at once, or does not wait, never allocates. One that blocks on more than 8
// cases allocates once, and so may fail with XERR_MEMORY.
//
// XERR_ARGUMENT: no cases, a null channel, an unknown operation, or an output that is null,
// misaligned, or inside the case array or any case's channel or ring (above 64 cases, only its own
// channel is checked). XERR_RANGE: more than 65,536 cases.

#ifndef XRT_SELECT_CASE_H_
#define XRT_SELECT_CASE_H_

#include "xrt/channel/channel.h"

#ifdef __cplusplus
extern "C" {
#endif

// What a case does.
typedef enum {
  XCHANNEL_OP_RECV,
  XCHANNEL_OP_SEND,
  XCHANNEL_OP_NONE,
  XCHANNEL_OP_RECV_VALUE,  // See xrt/select/value.h.
  XCHANNEL_OP_SEND_VALUE
} xchannelop;

// One thing that a select may do. The functions below fill it in.
typedef struct {
  xchannel* Channel;
  xchannelop Operation;
  void* Value;    // The pointer to send; in a value case, where the value or the room for it is.
  void** Output;  // Where a received pointer goes.
} xchannelcase;

// With Wait == XWAIT_OK, case Index was chosen and Result is XCHANNEL_OK or XCHANNEL_CLOSED. With
// XWAIT_TIMEOUT, XWAIT_CANCELLED or XWAIT_ERROR nothing moved, Index is XCHANNEL_SELECT_NONE and
// Result is XCHANNEL_ERROR. Wait is never XWAIT_CLOSED.
typedef struct {
  xwaitresult Wait;
  size_t Index;
  xchannelresult Result;
} xchannelselectresult;

// The Index when no case was chosen.
#define XCHANNEL_SELECT_NONE SIZE_MAX

// A case that does what xrtChannelSend() does.
xchannelcase xrtChannelCaseSend(xchannel* channel, void* item);

// A case that does what xrtChannelRecv() does.
xchannelcase xrtChannelCaseRecv(xchannel* channel, void** out);

// A case that is never ready, to switch one off in place. A select of these alone waits for its
// deadline or its token.
xchannelcase xrtChannelCaseNone(void);

// A case that is ready from `deadline` on. With XRT_DEADLINE_NEVER or -1 it never is.
xchannelcase xrtChannelCaseDeadline(xdeadline deadline);

#ifdef __cplusplus
}
#endif

#endif  // XRT_SELECT_CASE_H_
