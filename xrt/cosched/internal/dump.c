#include "xrt/cosched/internal/dump.h"

#include <errno.h>
#include <inttypes.h>

#include "xrt/cosched/internal/sched.h"
#include "xrt/wait/internal/alloc.h"

static void describe_wait(const xcoro* coroutine, const xrt_waiter* waiter, xrt_writer* out) {
  waiter->describe(waiter->subject, out);
  xdeadline deadline = timer_deadline(&coroutine->sched->timers, &coroutine->timer);
  if (deadline == XRT_DEADLINE_NEVER) {
    out->print(out, "; no deadline");
  } else {
    out->print(out, "; deadline in %" PRId64 " ms", (deadline - out->now) / XRT_MILLISECOND);
  }
}

static void add_line(xcoro* coroutine, xrt_writer* out) {
  xrt_waiter* waiter = waiter_of(coroutine);
  describe_coroutine(coroutine, out);
  out->print(out, ": ");
  // While a waiter is armed, what it waits for cannot be freed.
  if (waiter_pin(waiter)) {
    describe_wait(coroutine, waiter, out);
    waiter_unpin(waiter);
  } else {
    out->print(out, "%s", coroutine == xrtCoCurrent() ? "running" : "ready");
  }
  out->print(out, "%s%s", xrtCancelRequested(&coroutine->token) ? "; cancelled" : "",
             waiter->cancel ? "" : "; shielded");
  if (coroutine->sched->worker) coroutine->sched->worker_ops->describe_started(coroutine, out);
  out->print(out, "\n");
}

void xrt_describe_sched(const void* sched, xrt_writer* out) {
  const xcosched* self = sched;
  out->now = is_simulated(self) ? self->simulation.clock.now : xrt_clock_now();
  out->print(out, "%zu coroutine%s\n", self->alive, self->alive == 1 ? "" : "s");
  for (xrt_link* link = self->mailbox.records.first; link; link = link->next) {
    xcoro* coroutine = container_of(link, xcoro, member.link);
    if (coroutine->phase == XRT_ALIVE) add_line(coroutine, out);
  }
  if (self->worker) self->worker_ops->describe_waiting(self->worker, out);
}

static void free_text(xrt_dump* dump) {
  if (dump->text.buffer != dump->small) xrt_free(dump->text.buffer);
}

bool xrt_dump_make(xrt_dump* dump, xrt_describe describe, const void* subject) {
  xrt_text* text = &dump->text;
  *text = xrt_text_in(dump->small, sizeof dump->small);
  for (;;) {
    describe(subject, &text->writer);
    if (text->length < text->capacity) return true;
    size_t capacity = text->length + text->length / 4;  // Counts and names may change meanwhile.
    free_text(dump);
    *text = xrt_text_in(xrt_alloc(capacity, "out of memory for a dump"), capacity);
    if (!text->buffer) return false;
  }
}

bool xrt_dump_write(xrt_dump* dump, FILE* out) {
  const xrt_text* text = &dump->text;
  bool is_written = fwrite(text->buffer, 1, text->length, out) == text->length &&
                    fflush(out) == 0 && !ferror(out);
  if (!is_written) xrt_set_error(XERR_IO, errno, "writing the dump");
  free_text(dump);
  return is_written;
}
