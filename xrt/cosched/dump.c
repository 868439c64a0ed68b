#include "xrt/cosched/dump.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>

#include "xrt/cosched/internal/sched.h"

// Bytes from 0x80 up pass as they are, so UTF-8 stays readable.
static void print_name(FILE* out, const char* name) {
  fputs(" \"", out);
  for (const unsigned char* next = (const unsigned char*)name; *next; next++) {
    if (*next < ' ' || *next == 0x7f) {
      fprintf(out, "\\x%02x", *next);
    } else {
      fprintf(out, *next == '"' || *next == '\\' ? "\\%c" : "%c", *next);
    }
  }
  fputc('"', out);
}

static void print_coroutine(FILE* out, const xcoro* coroutine) {
  fprintf(out, "#%" PRIu64, coroutine->number);
  if (coroutine->name) print_name(out, coroutine->name);
}

static void print_thing(FILE* out, const xrt_wait_info* info) {
  fputs(info->operation, out);
  if (info->kind == XRT_WAITS_FOR_CHANNEL) {
    fputs(" channel", out);
    if (info->name) {
      print_name(out, info->name);
    } else {
      fprintf(out, " %p", info->object);
    }
    fprintf(out, " (%zu/%zu)", info->count, info->capacity);
  } else if (info->kind == XRT_WAITS_FOR_COROUTINE) {
    fputc(' ', out);
    print_coroutine(out, info->object);
  } else if (info->kind == XRT_WAITS_FOR_DESCRIPTOR) {
    fprintf(out, " descriptor %d", info->descriptor);
  }
}

static void print_wait(FILE* out, const xcoro* coroutine, xdeadline now) {
  const xrt_waiter* waiter = &coroutine->task.waiter;
  xrt_wait_info info;
  if (waiter->describe(waiter->subject, 1, &info)) fputs("select: ", out);
  for (size_t i = 0; waiter->describe(waiter->subject, i, &info); i++) {
    if (i) fputs(", ", out);
    print_thing(out, &info);
  }
  xdeadline deadline = timer_deadline(&coroutine->sched->timers, &coroutine->timer);
  if (deadline == XRT_DEADLINE_NEVER) {
    fputs("; no deadline", out);
  } else {
    fprintf(out, "; deadline in %" PRId64 " ms", (deadline - now) / XRT_MILLISECOND);
  }
}

// While a waiter is armed, what it waits for cannot be freed; pinning keeps it armed.
static bool pin(xrt_waiter* waiter) {
  uint32_t state = load_relaxed(&waiter->state);
  return !(state & XRT_CLAIMED) &&
         atomic_compare_exchange_strong(&waiter->state, &state, state | XRT_PINNED);
}

static void unpin(xrt_waiter* waiter) {
  xrt_futex_add_and_wake(&waiter->state, -XRT_PINNED, INT_MAX, NULL);  // Pairs with the next claim.
}

static void print_line(FILE* out, xcoro* coroutine, xdeadline now) {
  xrt_waiter* waiter = &coroutine->task.waiter;
  print_coroutine(out, coroutine);
  fputs(": ", out);
  if (pin(waiter)) {
    print_wait(out, coroutine, now);
    unpin(waiter);
  } else {
    fputs(coroutine == xrtCoCurrent() ? "running" : "ready", out);
  }
  if (xrtCancelRequested(&coroutine->token)) fputs("; cancelled", out);
  fputs(waiter->interrupt ? "\n" : "; shielded\n", out);
}

bool xrtCoSchedDump(xcosched* sched, FILE* out) {
  if (!check_owner(sched)) return false;
  if (!out) return fail(XERR_ARGUMENT, "the stream is null");
  xdeadline now = is_simulated(sched) ? sched->simulation.clock : xrt_os_now();
  fprintf(out, "%zu coroutine%s\n", sched->alive, sched->alive == 1 ? "" : "s");
  for (xrt_link* link = sched->mailbox.records.first; link; link = link->next) {
    xcoro* coroutine = container_of(link, xcoro, link);
    if (coroutine->phase == XRT_ALIVE) print_line(out, coroutine, now);
  }
  if (fflush(out) == 0 && !ferror(out)) return true;
  xrt_set_error(XERR_IO, errno, "writing the dump");
  return false;
}
