// The whole dump is put together in memory, and only then written. Writing may stall, or run the
// user's code, which must hold up no peer of a coroutine and must not change the list under us.

#include "xrt/cosched/dump.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>

#include "xrt/cosched/internal/sched.h"
#include "xrt/cosched/internal/text.h"
#include "xrt/wait/internal/alloc.h"

enum { SMALL_DUMP = 2048 };  // So much needs no allocation.

static void add_name(xrt_text* text, const char* name) {
  xrt_text_add(text, " ");
  xrt_text_add_quoted(text, name);
}

static void add_coroutine(xrt_text* text, const xcoro* coroutine) {
  xrt_text_add(text, "#%" PRIu64, coroutine->number);
  if (coroutine->name) add_name(text, coroutine->name);
}

static void add_thing(xrt_text* text, const xrt_wait_info* info) {
  xrt_text_add(text, "%s", info->operation);
  if (info->kind == XRT_WAITS_FOR_CHANNEL) {
    xrt_text_add(text, " channel");
    if (info->name) {
      add_name(text, info->name);
    } else {
      xrt_text_add(text, " %p", info->object);
    }
    xrt_text_add(text, " (%zu/%zu)", info->count, info->capacity);
  } else if (info->kind == XRT_WAITS_FOR_COROUTINE) {
    xrt_text_add(text, " ");
    add_coroutine(text, info->object);
  } else if (info->kind == XRT_WAITS_FOR_DESCRIPTOR) {
    xrt_text_add(text, " descriptor %d", info->descriptor);
  }
}

static void add_wait(xrt_text* text, const xcoro* coroutine, xdeadline now) {
  const xrt_waiter* waiter = &coroutine->task.waiter;
  xrt_wait_info info;
  if (waiter->describe(waiter->subject, 1, &info)) xrt_text_add(text, "select: ");
  for (size_t i = 0; waiter->describe(waiter->subject, i, &info); i++) {
    if (i) xrt_text_add(text, ", ");
    add_thing(text, &info);
  }
  xdeadline deadline = timer_deadline(&coroutine->sched->timers, &coroutine->timer);
  if (deadline == XRT_DEADLINE_NEVER) {
    xrt_text_add(text, "; no deadline");
  } else {
    xrt_text_add(text, "; deadline in %" PRId64 " ms", (deadline - now) / XRT_MILLISECOND);
  }
}

// While a waiter is armed, what it waits for cannot be freed; pinning keeps it armed. A peer waits
// for the pin with its channel locked, so this counts as a lock.
static bool pin(xrt_waiter* waiter) {
  uint32_t state = load_relaxed(&waiter->state);
  return !(state & XRT_CLAIMED) &&
         atomic_compare_exchange_strong(&waiter->state, &state, state | XRT_PINNED);
}

static void unpin(xrt_waiter* waiter) {
  xrt_futex_add_and_wake(&waiter->state, -XRT_PINNED, INT_MAX, NULL);  // Pairs with the next claim.
}

static void add_line(xrt_text* text, xcoro* coroutine, xdeadline now) {
  xrt_waiter* waiter = &coroutine->task.waiter;
  add_coroutine(text, coroutine);
  xrt_text_add(text, ": ");
  if (pin(waiter)) {
    add_wait(text, coroutine, now);
    unpin(waiter);
  } else {
    xrt_text_add(text, "%s", coroutine == xrtCoCurrent() ? "running" : "ready");
  }
  xrt_text_add(text, "%s%s\n", xrtCancelRequested(&coroutine->token) ? "; cancelled" : "",
               waiter->interrupt ? "" : "; shielded");
}

// Returns whether it all fitted.
static bool add_dump(xrt_text* text, xcosched* sched) {
  xdeadline now = is_simulated(sched) ? sched->simulation.clock : xrt_clock_now();
  xrt_text_add(text, "%zu coroutine%s\n", sched->alive, sched->alive == 1 ? "" : "s");
  for (xrt_link* link = sched->mailbox.records.first; link; link = link->next) {
    xcoro* coroutine = container_of(link, xcoro, link);
    if (coroutine->phase == XRT_ALIVE) add_line(text, coroutine, now);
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
  xrt_text text = {small, sizeof small, 0};
  while (!add_dump(&text, sched)) {
    size_t capacity = text.length + text.length / 4;  // Counts and names may change meanwhile.
    xrt_free(large);
    large = xrt_alloc(capacity, "out of memory for a dump");
    if (!large) return false;
    text = (xrt_text){large, capacity, 0};
  }
  bool written = write_text(&text, out);
  xrt_free(large);
  return written;
}
