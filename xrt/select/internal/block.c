// The steps of the wait sequence for a select.
//
// It registers on all its channels while it has them all locked, so nobody sees it half registered.
// The sources follow one at a time, with no lock held. From the first unlock on, a peer may claim
// the waiter; a source that is ready then finds its own claim refused, and takes nothing. Polled
// sources are watched before all that, since they can claim only a coroutine that has parked.

#include "xrt/select/internal/block.h"

#include "xrt/select/internal/lock_set.h"
#include "xrt/wait/internal/alloc.h"

enum { STACK_CASES = 8 };

#define NO_WINNER SIZE_MAX

// A case that has a node, with all that is needed of it once its channel may be gone.
typedef struct entry {
  xrt_node node;  // Its index is that of the entry.
  const xchannelcase* option;
  xrt_direction direction;  // For a channel, as is the size of its items.
  uint32_t size;
  // For a source: the entries are also the buckets and the chains of a hash table.
  struct entry* bucket;
  struct entry* next_in_bucket;
} entry;

typedef struct {
  xrt_cases set;
  const xrt_policy* policy;
  xrt_waiter* waiter;
  xrt_lock_set locks;
  // In the order of registering: the channels' and then the sources'. Those of polled sources lie
  // apart, at the array's end.
  entry* entries;
  size_t channel_entries, all_entries, polled_entries;
  const entry* winner;
} blocked_select;

static void shuffle(entry* entries, size_t count) {
  for (; count > 1; count--) {
    entry* other = &entries[random_below((uint32_t)count)];
    const xchannelcase* option = other->option;
    other->option = entries[count - 1].option;
    entries[count - 1].option = option;
  }
}

static void register_on_channels(blocked_select* self) {
  size_t count = 0;
  for (size_t i = 0; i < self->set.count; i++) {
    const xchannelcase* option = &self->set.cases[i];
    if (case_is_channel(option)) self->entries[count++].option = option;
  }
  // Of several cases on one channel, the one registered first wins.
  bool repeats = self->locks.count < count;
  if (repeats && !self->policy->in_order) shuffle(self->entries, count);
  for (size_t i = 0; i < count; i++) {
    entry* each = &self->entries[i];
    xrt_transfer transfer = case_transfer(each->option);
    each->direction = transfer.direction;
    each->size = (uint32_t)transfer.size;
    each->node.waiter = self->waiter;
    each->node.data = transfer.data;
    each->node.count = 1;
    each->node.index = (uint16_t)i;
    each->node.may_have_siblings = repeats;
    channel_register(case_channel(each->option), transfer.direction, &each->node);
  }
  self->channel_entries = self->all_entries = count;
}

static entry** bucket_of(entry* table, size_t size, const xchannelcase* option) {
  return &table[hash_below((uintptr_t)case_operands(option).object, (uint32_t)size)].bucket;
}

static entry* find_same_source(entry* chain, const xchannelcase* option) {
  while (chain && (case_source(chain->option) != case_source(option) ||
                   case_operands(chain->option).object != case_operands(option).object)) {
    chain = chain->next_in_bucket;
  }
  return chain;
}

// Leaves one entry for each source, with the case that asks least of it, and returns how many.
static size_t merge_repeats(entry* sources, size_t count) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    const xchannelcase* option = sources[i].option;
    entry** bucket = bucket_of(sources, count, option);
    entry* same = find_same_source(*bucket, option);
    if (!same) {
      same = &sources[kept++];
      same->option = option;
      same->next_in_bucket = *bucket;
      *bucket = same;
    } else if (case_operands(option).argument < case_operands(same->option).argument) {
      same->option = option;
    }
  }
  return kept;
}

// A source gets one node, however many cases name it: once that has won, the source may be freed.
static void register_on_sources(blocked_select* self) {
  entry* sources = self->entries + self->channel_entries;
  size_t count = 0;
  for (size_t i = 0; i < self->set.count; i++) {
    const xchannelcase* option = &self->set.cases[i];
    if (case_is_source(option) && case_source(option)->enqueue && !case_is_polled(option)) {
      sources[count++] = (entry){.option = option};
    }
  }
  if (!self->policy->in_order) shuffle(sources, count);
  count = merge_repeats(sources, count);
  for (entry* each = sources; each < sources + count; each++) {
    each->node = (xrt_node){.waiter = self->waiter, .index = (uint16_t)self->all_entries++};
    case_source(each->option)->enqueue(case_operands(each->option), &each->node);
  }
}

static entry* polled_entry(const blocked_select* self, size_t number) {
  return &self->entries[self->set.count - 1 - number];
}

// A polled source has a node for each case, which it has been given to watch with.
static void register_on_polled(blocked_select* self) {
  for (size_t i = 0; i < self->polled_entries; i++) {
    entry* each = polled_entry(self, i);
    const xrt_source* source = case_source(each->option);
    if (source->enqueue) source->enqueue(case_operands(each->option), &each->node);
  }
}

static void unregister_from_polled(blocked_select* self) {
  for (size_t i = 0; i < self->polled_entries; i++) {
    entry* each = polled_entry(self, i);
    const xrt_source* source = case_source(each->option);
    if (source->dequeue && each != self->winner) {
      source->dequeue(case_operands(each->option), &each->node);
    }
  }
}

static void unlock(void* wait) { xrt_lock_set_release(&((blocked_select*)wait)->locks); }

static void register_and_unlock(void* wait, xrt_waiter* waiter) {
  blocked_select* self = wait;
  (void)waiter;
  register_on_channels(self);
  unlock(self);
  if (self->channel_entries == self->set.count) return;
  register_on_sources(self);
  register_on_polled(self);
}

// The winner's channel may be gone by now: whoever claimed us there took out all our nodes.
static void unregister(void* wait, xwaitresult outcome) {
  blocked_select* self = wait;
  entry* entries = self->entries;
  size_t winner = outcome_is_from_node(outcome) ? self->waiter->index : NO_WINNER;
  const xchannel* chosen = winner < self->channel_entries ? entries[winner].option->Channel : NULL;
  for (size_t i = 0; i < self->channel_entries; i++) {
    entry* each = &entries[i];
    if (each->option->Channel == chosen) continue;
    xrt_channel_unregister(case_channel(each->option), each->direction, &each->node);
  }
  for (size_t i = self->channel_entries; i < self->all_entries; i++) {
    if (i == winner) continue;
    case_source(entries[i].option)->dequeue(case_operands(entries[i].option), &entries[i].node);
  }
  if (chosen && outcome == XWAIT_CLOSED) {
    // A close readies all its channel's cases, in both directions, and the first of them wins.
    for (winner = 0; entries[winner].option->Channel != chosen;) winner++;
    const entry* first = &entries[winner];
    xrt_transfer transfer = transfer_of(first->direction, first->node.data, first->size, 1);
    transfer_closed(&transfer);
  }
  if (winner != NO_WINNER) self->winner = &entries[winner];
  unregister_from_polled(self);
}

static void describe(const void* subject, xrt_writer* out) {
  const xrt_cases* set = subject;
  if (set->count > 1) out->print(out, "select: ");
  for (const xchannelcase* option = set->cases; option < set->cases + set->count; option++) {
    if (option > set->cases) out->print(out, ", ");
    if (case_is_channel(option)) {
      describer_of(case_direction(option))(case_channel(option), out);
    } else if (case_is_source(option)) {
      case_source(option)->describe(case_operands(option), out);
    } else {
      out->print(out, "nothing");
    }
  }
}

static xrt_choice choose_or_wait(blocked_select* self, xrt_limit limit) {
  xrt_wakes wakes = {0};
  xrt_lock_set_add_all(&self->locks, self->set);
  xrt_choice choice = self->policy->choose_locked(self->set, &wakes);
  if (is_chosen(choice)) {
    unlock(self);
    xrt_wakes_deliver(wakes);
    return choice;
  }
  xrt_waiter* waiter = self->waiter;
  waiter->describe = describe;
  waiter->subject = &self->set;
  choice.outcome = wait_sequence((xrt_wait_steps){unlock, register_and_unlock, unregister, NULL},
                                 self, waiter, limit);
  waiter->subject = self->set.cases;  // A coroutine's waiter outlives this call.
  if (self->winner) choice.index = (uint32_t)(self->winner->option - self->set.cases);
  return choice;
}

// ---- Polled sources.

static bool watch_polled(blocked_select* self, xdeadline* deadline) {
  for (size_t i = 0; i < self->set.count; i++) {
    const xchannelcase* option = &self->set.cases[i];
    if (!case_is_polled(option)) continue;
    entry* each = polled_entry(self, self->polled_entries);
    each->option = option;
    each->node = (xrt_node){.waiter = self->waiter, .index = (uint16_t)(each - self->entries)};
    if (!case_source(option)->polling->watch(case_operands(option), &each->node, deadline)) {
      return false;
    }
    self->polled_entries++;
  }
  return true;
}

// A source that has been closed meanwhile must not be polled again, nor reported as ready. So its
// case is chosen as closed, unless the wait has chosen another.
static xrt_choice unwatch_polled(blocked_select* self, xrt_choice choice) {
  for (size_t i = 0; i < self->polled_entries; i++) {
    entry* each = polled_entry(self, i);
    const xchannelcase* option = each->option;
    bool is_closed = case_source(option)->polling->unwatch(case_operands(option), &each->node);
    if (is_closed && (!is_chosen(choice) || each == self->winner)) {
      choice = (xrt_choice){XWAIT_CLOSED, (uint32_t)(option - self->set.cases)};
    }
  }
  return choice;
}

static xrt_choice watch_and_wait(blocked_select* self, xrt_limit limit) {
  xrt_choice choice = {XWAIT_ERROR, 0};
  if (watch_polled(self, &limit.value)) choice = choose_or_wait(self, limit);
  choice = unwatch_polled(self, choice);
  const xchannelcase* won = self->winner ? self->winner->option : NULL;
  if (won && case_is_polled(won) && case_source(won)->enqueue) {
    choice.outcome = as_wait_result(case_source(won)->polling->poll(case_operands(won)));
  }
  return choice;
}

// ---- The entries' memory.

XRT_INLINE xrt_choice with_entries(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                   const xrt_policy* policy,
                                   xrt_choice (*block)(blocked_select* self, xrt_limit limit)) {
  entry entries[STACK_CASES];
  blocked_select self = {.set = set, .policy = policy, .waiter = waiter, .entries = entries};
  if (set.count > STACK_CASES) {
    self.entries =
        xrt_alloc(set.count * sizeof(entry), "out of memory for a select of more than 8 cases");
    if (!self.entries) return (xrt_choice){XWAIT_ERROR, 0};
  }
  xrt_choice choice = block(&self, limit);
  if (self.entries != entries) xrt_free(self.entries);
  return choice;
}

xrt_choice xrt_select_block(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                            const xrt_policy* policy) {
  return with_entries(set, limit, waiter, policy, choose_or_wait);
}

xrt_choice xrt_select_block_with_sources(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                         const xrt_policy* policy) {
  return with_entries(set, limit, waiter, policy, watch_and_wait);
}
