// The whole dump is put together in memory, and only then written. Writing may stall, or run the
// user's code, which must hold up no peer of a coroutine and must not change the list under us.

#include "xrt/cosched/dump.h"

#include <errno.h>
#include <inttypes.h>

#include "xrt/cosched/internal/sched.h"
#include "xrt/cosched/internal/text.h"
#include "xrt/wait/internal/alloc.h"

enum { SMALL_DUMP = 2048 };  // So much needs no allocation.

static void describe_wait(const xcoro* coroutine, xrt_writer* out) {
  const xrt_waiter* waiter = &coroutine->base.waiter;
  waiter->describe(waiter->subject, out);
  xdeadline deadline = timer_deadline(&coroutine->sched->timers, &coroutine->timer);
  if (deadline == XRT_DEADLINE_NEVER) {
    out->print(out, "; no deadline");
  } else {
    out->print(out, "; deadline in %" PRId64 " ms", (deadline - out->now) / XRT_MILLISECOND);
  }
}

static void add_line(xcoro* coroutine, xrt_writer* out) {
  xrt_waiter* waiter = &coroutine->base.waiter;
  describe_coroutine(coroutine, out);
  out->print(out, ": ");
  // While a waiter is armed, what it waits for cannot be freed.
  if (waiter_pin(waiter)) {
    describe_wait(coroutine, out);
    waiter_unpin(waiter);
  } else {
    out->print(out, "%s", coroutine == xrtCoCurrent() ? "running" : "ready");
  }
  out->print(out, "%s%s\n", xrtCancelRequested(&coroutine->token) ? "; cancelled" : "",
             waiter->cancel ? "" : "; shielded");
}

// Returns whether it all fitted.
static bool add_dump(xrt_text* text, xcosched* sched) {
  xrt_writer* out = &text->writer;
  out->now = is_simulated(sched) ? sched->simulation.clock : xrt_clock_now();
  out->print(out, "%zu coroutine%s\n", sched->alive, sched->alive == 1 ? "" : "s");
  for (xrt_link* link = sched->mailbox.records.first; link; link = link->next) {
    xcoro* coroutine = container_of(link, xcoro, link);
    if (coroutine->phase == XRT_ALIVE) add_line(coroutine, out);
  }
  return text->length < text->capacity;
}

static bool write_text(const xrt_text* text, FILE* out) {
  if (fwrite(text->buffer, 1, text->length, out) == text->length && fflush(out) == 0 &&
      !ferror(out)) {
    return true;
  }
  xrt_set_error(XERR_IO, errno, "writing the dump");
  return false;
}

bool xrtCoSchedDump(xcosched* sched, FILE* out) {
  if (!check_owner(sched)) return false;
  if (!out) return fail(XERR_ARGUMENT, "the stream is null");
  char small[SMALL_DUMP];
  char* large = NULL;
  xrt_text text = xrt_text_in(small, sizeof small);
  while (!add_dump(&text, sched)) {
    size_t capacity = text.length + text.length / 4;  // Counts and names may change meanwhile.
    xrt_free(large);
    large = xrt_alloc(capacity, "out of memory for a dump");
    if (!large) return false;
    text = xrt_text_in(large, capacity);
  }
  bool written = write_text(&text, out);
  xrt_free(large);
  return written;
}
