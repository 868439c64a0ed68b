// Tokens that a signal cancels. The handler only counts an arrival and wakes the token thread,
// which then cancels each token that knows a lower count.

#include "xrt/cancel/internal/token.h"
#include "xrt/cancel/internal/token_thread.h"
#include "xrt/platform/internal/signals.h"
#include "xrt/wait/internal/alloc.h"

// One token's interest in one signal.
typedef struct {
  xrt_link link;  // In that signal's `waiting`, until it has arrived.
  xcancel* token;
  int number;
  uint32_t arrivals;  // Before the token was made.
  bool is_waiting;
} listener;

// It holds the token thread until it is released.
typedef struct {
  xcancel token;
  uint32_t forks;
  size_t count;
  listener listeners[];
} signal_token;

// The lock covers all this and the listeners, and the calls of signals.h. It is held with no other.
static struct signal_table {
  xrt_lock lock;
  uint32_t forks;                        // The child of a fork empties the rest, and counts that.
  xrt_list waiting[XRT_SIGNAL_NUMBERS];  // Oldest first.
} table;

// Returns the oldest listener whose signal has arrived, with a new reference to its token; or NULL.
static listener* take_due(int number) {
  xrt_list* waiting = &table.waiting[number];
  listener* due = NULL;
  lock_acquire(&table.lock);
  bool was_awaited = waiting->first;
  while (!due && waiting->first) {
    listener* first = container_of(waiting->first, listener, link);
    if (first->arrivals == xrt_signal_arrivals(number)) break;
    list_remove(waiting, &first->link);
    first->is_waiting = false;
    if (token_try_ref(first->token)) due = first;
  }
  // A token that was made just as the signal arrived may have installed the handler once more.
  if (was_awaited && !waiting->first) xrt_signal_restore(number);
  lock_release(&table.lock);
  return due;
}

static xdeadline cancel_due(void) {
  for (int number = 1; number < XRT_SIGNAL_NUMBERS; number++) {
    for (listener* due; (due = take_due(number));) {
      xrt_token_request(due->token, &xrt_causes[number]);
      xrt_token_unref(due->token);
    }
  }
  return XRT_DEADLINE_NEVER;
}

static void reset(void) {
  table = (struct signal_table){.forks = table.forks + 1};
  xrt_signals_reset();
}

static void listen_for(signal_token* self, const int* signals) {
  lock_acquire(&table.lock);
  self->forks = table.forks;
  for (size_t i = 0; i < self->count; i++) {
    int number = signals[i];
    self->listeners[i] = (listener){.token = &self->token,
                                    .number = number,
                                    .arrivals = xrt_signal_arrivals(number),
                                    .is_waiting = true};
    list_append(&table.waiting[number], &self->listeners[i].link);
    xrt_signal_catch_once(number);
  }
  lock_release(&table.lock);
}

static void release(void* memory) {
  signal_token* self = memory;
  lock_acquire(&table.lock);
  bool is_inherited = self->forks != table.forks;
  for (listener* each = self->listeners; each < self->listeners + self->count; each++) {
    if (is_inherited || !each->is_waiting) continue;
    list_remove(&table.waiting[each->number], &each->link);
    if (!table.waiting[each->number].first) xrt_signal_restore(each->number);
  }
  lock_release(&table.lock);
  if (!is_inherited) xrt_token_thread_release();
  xrt_free(self);
}

static bool check_signals(const int* signals, size_t count) {
  if (!signals || count == 0) return fail(XERR_ARGUMENT, "the list of signals is null or empty");
  if (count >= XRT_SIGNAL_NUMBERS) return fail(XERR_RANGE, "a token lists at most 128 signals");
  for (size_t i = 0; i < count; i++) {
    if (!xrt_signal_is_catchable(signals[i])) {
      return fail(XERR_ARGUMENT, "a listed number is no signal that can be caught");
    }
  }
  return true;
}

xcancel* xrtCancelOnSignal(xcancel* parent, const int* numbers, size_t count) {
  static const xrt_duty duty = {XRT_SIGNAL_DUTY, cancel_due, reset};
  if (!check_signals(numbers, count)) return NULL;
  signal_token* self =
      xrt_alloc(sizeof *self + count * sizeof(listener), "out of memory for a cancellation token");
  if (!self || !xrt_token_thread_hold(&duty)) {
    xrt_free(self);
    return NULL;
  }
  token_init(&self->token, release);
  self->count = count;
  if (parent) xrt_token_adopt(parent, &self->token);
  listen_for(self, numbers);
  return &self->token;
}
