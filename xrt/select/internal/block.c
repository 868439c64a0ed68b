// The select's main path, and how it blocks: with all its channels locked, it looks once more and
// then registers on them all, so that nobody sees it half registered.

#include "xrt/select/internal/lock_set.h"
#include "xrt/wait/internal/alloc.h"
#include "xrt/wait/internal/self.h"

enum { STACK_CASES = 8 };

// A case other than None, with all that is needed of it once its channel may be gone.
typedef struct {
  xrt_node node;
  const xchannelcase* option;
  xrt_transfer transfer;
} entry;

typedef struct {
  xrt_cases set;
  entry* entries;  // In the order of registering.
  size_t entry_count;
  xrt_lock_set locks;
  const xrt_policy* policy;
  xrt_waiter* waiter;
  xrt_choice choice;
} registration;

static void shuffle(entry* entries, size_t count) {
  for (; count > 1; count--) {
    entry* other = &entries[random_below((uint32_t)count)];
    const xchannelcase* option = other->option;
    other->option = entries[count - 1].option;
    entries[count - 1].option = option;
  }
}

// With all `channel_count` channels locked, and `waiter` armed.
static void register_all(registration* self, size_t channel_count, xrt_waiter* waiter,
                         const xrt_policy* policy) {
  for (size_t i = 0; i < self->set.count; i++) {
    const xchannelcase* option = &self->set.cases[i];
    if (!case_is_none(option)) self->entries[self->entry_count++].option = option;
  }
  // Of several cases on one channel, the one registered first wins.
  bool repeats = channel_count < self->entry_count;
  if (repeats && !policy->in_order) shuffle(self->entries, self->entry_count);
  for (size_t i = 0; i < self->entry_count; i++) {
    entry* each = &self->entries[i];
    each->transfer = case_transfer(each->option);
    each->node = (xrt_node){.waiter = waiter,
                            .data = each->transfer.data,
                            .count = 1,
                            .index = (uint16_t)i,
                            .may_have_siblings = repeats};
    channel_register(case_channel(each->option), each->transfer.direction, &each->node);
  }
}

static void describe(const void* subject, xrt_writer* out) {
  const xrt_cases* set = subject;
  for (size_t i = 0; i < set->count; i++) {
    const xchannelcase* option = &set->cases[i];
    out->print(out, "%s", i > 0 ? ", " : set->count > 1 ? "select: " : "");
    if (case_is_none(option)) {
      out->print(out, "nothing");
    } else {
      describer_of(case_direction(option))(case_channel(option), out);
    }
  }
}

// Takes back the nodes that lost, and says which case won. The winner's channel may be gone by now:
// whoever claimed us there took out all our nodes.
static xrt_choice finish(registration* self, xwaitresult outcome, const xrt_waiter* waiter) {
  const entry* winner = outcome_is_from_node(outcome) ? &self->entries[waiter->index] : NULL;
  const xchannel* chosen = winner ? winner->option->Channel : NULL;
  for (entry* each = self->entries; each < self->entries + self->entry_count; each++) {
    if (each->option->Channel == chosen) continue;
    xrt_channel_unregister(case_channel(each->option), each->transfer.direction, &each->node);
  }
  if (!winner) return (xrt_choice){outcome, 0};
  if (outcome == XWAIT_CLOSED) {  // A close readies all its channel's cases, in both directions.
    for (winner = self->entries; winner->option->Channel != chosen;) winner++;
    transfer_closed(&winner->transfer);
  }
  return (xrt_choice){outcome, (uint32_t)(winner->option - self->set.cases)};
}

static void unlock(void* wait) { xrt_lock_set_release(&((registration*)wait)->locks); }

static void register_and_unlock(void* wait, xrt_waiter* waiter) {
  registration* self = wait;
  register_all(self, self->locks.count, waiter, self->policy);
  unlock(self);
}

static void unregister(void* wait, xwaitresult outcome) {
  registration* self = wait;
  self->choice = finish(self, outcome, self->waiter);
}

static xrt_choice wait_for_any(registration* self, xrt_limit limit, xrt_waiter* waiter,
                               const xrt_policy* policy) {
  xrt_wakes wakes = {0};
  xrt_lock_set_add_all(&self->locks, self->set);
  self->choice = policy->choose_locked(self->set, &wakes);
  if (self->choice.outcome != XWAIT_TIMEOUT) {
    unlock(self);
    xrt_wakes_deliver(wakes);
    return self->choice;
  }
  self->policy = policy;
  self->waiter = waiter;
  waiter->describe = describe;
  waiter->subject = &self->set;
  self->choice.outcome =
      wait_sequence((xrt_wait_steps){unlock, register_and_unlock, unregister}, self, waiter, limit);
  waiter->subject = NULL;  // A coroutine's waiter outlives this call.
  return self->choice;
}

static xrt_choice block(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                        const xrt_policy* policy) {
  entry entries[STACK_CASES];
  registration self = {.set = set, .entries = entries};
  if (set.count > STACK_CASES) {
    self.entries =
        xrt_alloc(set.count * sizeof(entry), "out of memory for a select of more than 8 cases");
    if (!self.entries) return (xrt_choice){XWAIT_ERROR, 0};
  }
  xrt_choice choice = wait_for_any(&self, limit, waiter, policy);
  if (self.entries != entries) xrt_free(self.entries);
  return choice;
}

// A rendezvous peer may be waiting for us to register, so a select that has one only glances.
static const xrt_backoff_style* backoff_kind(xrt_cases set) {
  for (const xchannelcase* option = set.cases; option < set.cases + set.count; option++) {
    if (!case_is_none(option) && case_channel(option)->capacity == 0) return &XRT_BACKOFF_BRIEFLY;
  }
  return &XRT_BACKOFF_FOR_COUNT;
}

static XRT_NOINLINE xrt_choice choose_later(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                            const xrt_policy* policy) {
  if (!waiter->is_coroutine) {
    for (const xrt_backoff_style* style = backoff_kind(set);
         thread_keeps_spinning(waiter->cancel, &limit, &waiter->backoff, style);) {
      xrt_choice choice = policy->choose(set, false);
      if (choice.outcome != XWAIT_TIMEOUT) return choice;
    }
  }
  xwaitresult verdict = xrt_stop_reason(waiter->cancel, &limit);
  if (verdict == XWAIT_OK) return block(set, limit, waiter, policy);
  // The verdict holds from now on, so it stands if at any later instant nothing is ready.
  xrt_choice choice = policy->choose(set, true);
  if (choice.outcome == XWAIT_TIMEOUT) choice.outcome = verdict;
  return choice;
}

xchannelselectresult xrt_select(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                const xrt_policy* policy) {
  if (!xrt_check_cases(set) || !limit_check(limit)) return XRT_SELECT_FAILED;
  bool is_try = limit_is_try(limit) && !waiter->cancel;
  xrt_choice choice = policy->choose(set, is_try);
  if (choice.outcome == XWAIT_TIMEOUT && !is_try) choice = choose_later(set, limit, waiter, policy);
  return select_result(choice);
}
