// A *source* is anything but a channel that a select can wait for. To add one, fill in this table,
// and make its cases with source_case() from xrt/select/internal/cases.h. Select itself links none.
// xrt/select/event_case.c is one on a wait list, and xrt/select/deadline.c one on the clock.

#ifndef XRT_WAIT_INTERNAL_SOURCE_H_
#define XRT_WAIT_INTERNAL_SOURCE_H_

#include "xrt/wait/internal/describe.h"
#include "xrt/wait/internal/queue.h"
#include "xrt/wait/internal/try_result.h"

// What a case says about its source: two words, which mean what the source likes. Of its cases with
// the same table and object, a blocked select enqueues only the one with the least argument, so
// that one must be ready whenever another is.
typedef struct {
  void* object;
  uintptr_t argument;
} xrt_operands;

// A *polled* source, such as a descriptor, is known to be ready only by a system call, which must
// not be made under a lock. Its cases take nothing, and need a coroutine that may suspend: the
// scheduler watches it meanwhile. No lock is held during these calls.
//
// One that other threads can close, such as a socket, also has `enqueue` and `dequeue`, which get
// the same node. Its claims are only hints, after which the select polls it.
typedef struct {
  xrt_try_result (*poll)(xrt_operands operands);
  // Before the select's waiter is armed. Once the coroutine has parked, the source is to claim the
  // node when it is ready or closed; or with XWAIT_TIMEOUT, to have the select start again. If it
  // cannot watch, it lowers `*deadline` to the next poll. Returns false with the last error set.
  bool (*watch)(xrt_operands operands, xrt_node* node, xdeadline* deadline);
  // Undoes that, also for the node that has won. Returns whether the source was closed meanwhile.
  bool (*unwatch)(xrt_operands operands, xrt_node* node);
} xrt_polling;

typedef struct {
  // Sets the last error and returns false if the case is not valid. May be NULL.
  bool (*check)(xrt_operands operands);
  // As an xrt_describe does.
  void (*describe)(xrt_operands operands, xrt_writer* out);
  // For a polled source, which leaves the next three NULL.
  const xrt_polling* polling;

  // These three may be called with channels locked. They may take a lock of the source's own, but
  // must not wait for anything else, allocate or wake.

  // False only if the source was not ready at some moment during the call. It must not go on saying
  // true while try_commit() keeps failing.
  bool (*looks_ready)(xrt_operands operands);
  // Takes what the case waits for, if it is there. NULL if there is nothing to take.
  xrt_try_result (*try_commit)(xrt_operands operands);
  // A number that goes up each time the source stops being ready, no later than looks_ready() can
  // see that. It lets a select tell that at one instant nothing was ready. NULL for a source that
  // stays ready for good.
  uint32_t (*version)(xrt_operands operands);

  // The rest may be NULL, and are called with no lock held.

  // Registers `node`, whose waiter has been armed and may have been claimed already. The source
  // may have become ready since the select looked, so it looks again under its own lock. On a wait
  // list, always call xrt_wait_list_register() first. Then, if the source is ready, act as any
  // waker: take nothing unless xrt_wait_list_claim() gives a node, and wake after unlocking.
  void (*enqueue)(xrt_operands operands, xrt_node* node);
  // Takes back a node that has been given to enqueue() and has not won. The two come as a pair.
  void (*dequeue)(xrt_operands operands, xrt_node* node);

  // When the source will become ready by itself. The select looks again then.
  xdeadline (*deadline)(xrt_operands operands);
} xrt_source;

#endif  // XRT_WAIT_INTERNAL_SOURCE_H_
