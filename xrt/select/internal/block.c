// The select's main path, and how it blocks: with all its channels locked, in address order, it
// looks once more and then registers on them all, so that nobody sees it half registered.

#include "xrt/select/internal/engine.h"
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
  xrt_channel** channels;  // Distinct, ascending.
  size_t channel_count;
} registration;

static void sift_down(xrt_channel** heap, size_t count, size_t hole, xrt_channel* value) {
  for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
    child += child + 1 < count && (uintptr_t)heap[child + 1] > (uintptr_t)heap[child];
    if ((uintptr_t)heap[child] <= (uintptr_t)value) break;
    heap[hole] = heap[child];
  }
  heap[hole] = value;
}

// A heap sort, because qsort() may call malloc.
static void sort_by_address(xrt_channel** channels, size_t count) {
  for (size_t i = count / 2; i-- > 0;) sift_down(channels, count, i, channels[i]);
  while (count-- > 1) {
    xrt_channel* last = channels[count];
    channels[count] = channels[0];
    sift_down(channels, count, 0, last);
  }
}

static void prepare(registration* self, const xrt_policy* policy) {
  size_t count = 0;
  bool sorted = true;
  for (size_t i = 0; i < self->set.count; i++) {
    const xchannelcase* option = &self->set.cases[i];
    if (case_is_none(option)) continue;
    xrt_channel* channel = case_channel(option);
    sorted = sorted && (count == 0 || (uintptr_t)self->channels[count - 1] <= (uintptr_t)channel);
    self->entries[count].option = option;
    self->channels[count++] = channel;
  }
  self->entry_count = count;
  if (!sorted) sort_by_address(self->channels, count);
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || self->channels[i] != self->channels[i - 1]) {
      self->channels[self->channel_count++] = self->channels[i];
    }
  }
  // Of several cases on one channel, the one registered first wins.
  for (; self->channel_count < self->entry_count && !policy->in_order && count > 1; count--) {
    entry* other = &self->entries[random_below((uint32_t)count)];
    const xchannelcase* option = other->option;
    other->option = self->entries[count - 1].option;
    self->entries[count - 1].option = option;
  }
}

static bool describe(const void* subject, size_t index, xrt_wait_info* info) {
  const xrt_cases* set = subject;
  if (index >= set->count) return false;
  const xchannelcase* option = &set->cases[index];
  if (case_is_none(option)) {
    *info = (xrt_wait_info){.operation = "nothing"};
  } else {
    xrt_channel_describe(side_of(case_channel(option), case_direction(option)), 0, info);
  }
  return true;
}

// Returns false if a case is ready. Otherwise `*verdict` is that of xrt_waiter_arm().
static bool register_all(registration* self, xrt_waiter* waiter, xrt_limit* limit,
                         xwaitresult* verdict) {
  for (size_t i = 0; i < self->channel_count; i++) xrt_channel_lock(self->channels[i]);
  bool idle = true;
  for (size_t i = 0; i < self->entry_count && idle; i++) {
    idle = !xrt_case_is_ready(self->entries[i].option);
  }
  if (idle && (*verdict = xrt_waiter_arm(waiter, limit)) == XWAIT_OK) {
    waiter->describe = describe;
    waiter->subject = &self->set;
    for (size_t i = 0; i < self->entry_count; i++) {
      entry* each = &self->entries[i];
      each->transfer = case_transfer(each->option);
      each->node = (xrt_node){
          .waiter = waiter, .data = each->transfer.data, .count = 1, .index = (uint16_t)i};
      channel_register(case_channel(each->option), each->transfer.direction, &each->node);
    }
  }
  for (size_t i = 0; i < self->channel_count; i++) xrt_channel_unlock(self->channels[i]);
  return idle;
}

// Takes back the nodes that lost, and says which case won.
static xrt_choice finish(registration* self, xwaitresult outcome, const xrt_waiter* waiter) {
  const entry* winner = outcome_is_from_node(outcome) ? &self->entries[waiter->index] : NULL;
  for (entry* each = self->entries; each < self->entries + self->entry_count; each++) {
    if (each == winner) continue;
    xrt_channel_unregister(case_channel(each->option), each->transfer.direction, &each->node);
  }
  if (!winner) return (xrt_choice){outcome, 0};
  if (outcome == XWAIT_CLOSED) {  // A close readies all its channel's cases, in both directions.
    const xchannel* closed = winner->option->Channel;
    for (winner = self->entries; winner->option->Channel != closed;) winner++;
    transfer_closed(&winner->transfer);
  }
  return (xrt_choice){outcome, (uint32_t)(winner->option - self->set.cases)};
}

static xrt_choice wait_for_any(registration* self, xrt_limit limit, xrt_waiter* waiter,
                               const xrt_policy* policy) {
  prepare(self, policy);
  xwaitresult verdict = XWAIT_OK;
  while (!register_all(self, waiter, &limit, &verdict)) {
    xrt_choice choice = policy->choose(self->set, false);
    if (choice.outcome != XWAIT_TIMEOUT) return choice;
  }
  if (verdict != XWAIT_OK) return (xrt_choice){verdict, 0};
  return finish(self, waiter_park(waiter, limit), waiter);
}

static xrt_choice block(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                        const xrt_policy* policy) {
  entry entries[STACK_CASES];
  xrt_channel* channels[STACK_CASES];
  registration self = {.set = set, .entries = entries, .channels = channels};
  if (set.count > STACK_CASES) {
    self.entries = xrt_alloc(set.count * (sizeof(entry) + sizeof(xrt_channel*)),
                             "out of memory for a select of more than 8 cases");
    if (!self.entries) return (xrt_choice){XWAIT_ERROR, 0};
    self.channels = (xrt_channel**)(self.entries + set.count);
  }
  xrt_choice choice = wait_for_any(&self, limit, waiter, policy);
  if (self.entries != entries) xrt_free(self.entries);
  return choice;
}

// A rendezvous peer may be waiting for us to register, so a select that has one only glances.
static xrt_backoff_kind backoff_kind(xrt_cases set) {
  for (const xchannelcase* option = set.cases; option < set.cases + set.count; option++) {
    if (!case_is_none(option) && case_channel(option)->capacity == 0) return XRT_BACKOFF_GLANCE;
  }
  return XRT_BACKOFF_RING;
}

static XRT_NOINLINE xrt_choice choose_later(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                            const xrt_policy* policy) {
  if (!waiter->is_coroutine) {
    for (xrt_backoff_kind kind = backoff_kind(set); thread_lingers(waiter, &limit, kind);) {
      xrt_choice choice = policy->choose(set, false);
      if (choice.outcome != XWAIT_TIMEOUT) return choice;
    }
  }
  xwaitresult verdict = xrt_wait_verdict(waiter->interrupt, &limit);
  if (verdict == XWAIT_OK) return block(set, limit, waiter, policy);
  // The verdict holds from now on, so it stands if at any later instant nothing is ready.
  xrt_choice choice = policy->choose(set, true);
  if (choice.outcome == XWAIT_TIMEOUT) choice.outcome = verdict;
  return choice;
}

xchannelselectresult xrt_select(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                const xrt_policy* policy) {
  if (!xrt_check_cases(set) || !limit_check(limit)) return XRT_SELECT_FAILED;
  bool is_try = limit_is_try(limit) && !waiter->interrupt;
  xrt_choice choice = policy->choose(set, is_try);
  if (choice.outcome == XWAIT_TIMEOUT && !is_try) choice = choose_later(set, limit, waiter, policy);
  return select_result(choice);
}
