// A *source* is anything but a channel that a select can wait for. To add one, fill in this table,
// and make its cases with source_case() from xrt/select/internal/cases.h. Select itself links none.
// xrt/testing/sources.c has two to copy from: one on a wait list, and one on the clock.

#ifndef XRT_WAIT_INTERNAL_SOURCE_H_
#define XRT_WAIT_INTERNAL_SOURCE_H_

#include "xrt/wait/internal/describe.h"
#include "xrt/wait/internal/queue.h"
#include "xrt/wait/internal/try_result.h"

// What a case says about its source: two words, which mean what the source likes. A blocked select
// registers only one of its cases that have the same table and object, so those must be ready
// together.
typedef struct {
  void* object;
  uintptr_t argument;
} xrt_operands;

typedef struct {
  // These three may be called with channels locked. try_commit() may take a lock of the source's
  // own, but must not wait for anything else, allocate or wake. The other two take no lock.

  // False only if the source was not ready at some moment during the call. It must not go on saying
  // true while try_commit() keeps failing.
  bool (*looks_ready)(xrt_operands operands);
  // Takes what the case waits for, if it is there.
  xrt_try_result (*try_commit)(xrt_operands operands);
  // As an xrt_describe does.
  void (*describe)(xrt_operands operands, xrt_writer* out);

  // The rest may be NULL, and are called with no lock held.

  // Sets the last error and returns false if the case is not valid.
  bool (*check)(xrt_operands operands);

  // Registers `node`, whose waiter has been armed and may have been claimed already. The source
  // may have become ready since the select looked, so it looks again under its own lock. On a wait
  // list, always call xrt_wait_list_register() first. Then, if the source is ready, act as any
  // waker: take nothing unless xrt_wait_list_claim() gives a node, and wake after unlocking.
  void (*enqueue)(xrt_operands operands, xrt_node* node);
  // Takes back a node that has been given to enqueue() and has not won. The two come as a pair.
  void (*dequeue)(xrt_operands operands, xrt_node* node);

  // A number that goes up each time the source stops being ready, no later than looks_ready() can
  // see that. It lets a select tell that at one instant nothing was ready. A source that stays
  // ready for good needs none.
  uint32_t (*version)(xrt_operands operands);

  // When the source will become ready by itself. The select looks again then.
  xdeadline (*deadline)(xrt_operands operands);
} xrt_source;

#endif  // XRT_WAIT_INTERNAL_SOURCE_H_
