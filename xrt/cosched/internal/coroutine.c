// A coroutine's life, from its spawn to the end of its handle.

#include "xrt/cosched/internal/sched.h"

enum { MAX_SPARES = 1024, MANY_RECORDS = 2048 };

_Static_assert(offsetof(xcoro, token) == 0, "the token's last reference frees the record");

// A spawn that reuses a record reads this without the lock. If it misses a close, that close has
// cancelled the record, and the spawn counts as the earlier of the two.
static bool check_open(const xcosched* sched) {
  return !load_relaxed(&sched->mailbox.closed) || fail(XERR_CLOSED, "the scheduler is closed");
}

static void free_record(void* record) { xrt_arena_free(((xcoro*)record)->chunk, record); }

static XRT_NOINLINE xcoro* new_record(xcosched* sched, xcancel* parent) {
  xrt_arena_chunk* chunk;
  xcoro* record =
      xrt_arena_alloc(&sched->arena, sizeof *record, sched->record_count >= MANY_RECORDS, &chunk,
                      "out of memory for a coroutine");
  if (!record) return NULL;
  *record = (xcoro){.sched = sched, .chunk = chunk};
  xrt_waiter* waiter = &record->base.waiter;
  *waiter = (xrt_waiter){.state = XRT_CLAIMED,
                         .is_coroutine = true,
                         .parker = &xrt_coroutine_parker,
                         .cancel_node.waiter = waiter};
  token_init(&record->token, free_record);
  queue_append(&record->token.flag.waiters, &waiter->cancel_node);
  if (parent) xrt_token_adopt(parent, &record->token);

  lock_acquire(&sched->mailbox.lock);
  bool open = check_open(sched);
  if (open) list_append(&sched->mailbox.records, &record->link);
  lock_release(&sched->mailbox.lock);
  sched->record_count += open;
  if (open) return record;
  xrt_token_unref(&record->token);
  return NULL;
}

static xcoro* take_spare(xcosched* sched) {
  xcoro* record = sched->spares;
  sched->spares = record->next;
  sched->spare_count--;
  return record;
}

void xrt_coroutine_free(xcoro* coroutine) {
  xrt_mailbox* mailbox = &coroutine->sched->mailbox;
  coroutine->sched->record_count--;
  lock_acquire(&mailbox->lock);
  list_remove(&mailbox->records, &coroutine->link);
  lock_release(&mailbox->lock);
  xrt_token_unref(&coroutine->token);
}

XRT_INLINE void release_record(xcoro* record) {
  xcosched* sched = record->sched;
  const xcancel* token = &record->token;
  // An empty scheduler may not be trimmed again for long, and a spare would keep its chunk.
  bool has_room = sched->spare_count < MAX_SPARES && (!record->chunk || sched->alive);
  // What must not happen is that a cancelled token is reused. A request holds a reference until it
  // has set the flag, so once we have acquired a count of 1, we see the flag of any that has begun.
  if (!has_room || token_parent(token) || load_acquire(&token->references) != 1 ||
      cancel_flag_is_set(&token->flag)) {
    xrt_coroutine_free(record);
    return;
  }
  record->phase = XRT_SPARE;
  record->next = sched->spares;
  sched->spares = record;
  sched->spare_count++;
}

void xrt_coroutine_release(xcoro* coroutine) { release_record(coroutine); }

void xrt_sched_trim(xcosched* sched, size_t keep) {
  // After a spike, each spare record or stack could keep a whole block of an arena. The timer heap
  // has had room for all that were alive at once.
  if (sched->timers.capacity > MANY_RECORDS) keep = 0;
  while (sched->spare_count > keep) xrt_coroutine_free(take_spare(sched));
  if (keep == 0) xrt_arena_trim(sched->arena);
  xrt_stacks_trim(&sched->stacks, keep * XRT_STACK_DEFAULT);
  if (sched->timers.capacity > keep) xrt_timers_free(&sched->timers);
}

static void coroutine_main(void) {
  xcoro* self = running();
  xcosched* sched = self->sched;
  sanitizer_arrive(&self->fiber.sanitizer);

  self->value = self->proc(self->value);

  self->phase = XRT_FINISHED;
  sched->alive--;
  // Only this thread joins, so the test needs no lock.
  if (!queue_is_empty(&self->joiners.queue)) xrt_wait_list_wake_all(&self->joiners, XWAIT_OK);
  // We still stand on the stack: it can go into the cache, but only the loop can discard it.
  if (!stack_keep_warm(&sched->stacks, self->stack)) sched->stack_to_discard = self->stack;
  sched->finished.sanitizer = self->fiber.sanitizer;
  xrt_self.coroutine = NULL;
  if (self->detached) release_record(self);
  switch_to(sched, &sched->finished, sched->stack_to_discard ? NULL : successor(sched), true);
}

// The heap may be short of address space, so this leaves it what the unused stacks had.
static XRT_NOINLINE xcoro* refuse_spawn(xcosched* sched, xrt_stack* stack) {
  if (stack) xrt_stack_discard(&sched->stacks, stack);
  xrt_stacks_unmap_unused(&sched->stacks);
  return NULL;
}

xcoro* xrt_coroutine_spawn(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args,
                           bool detached) {
  if (!check_open(sched)) return NULL;
  if (sched->alive == sched->timers.capacity && !xrt_timers_grow(&sched->timers)) {
    return refuse_spawn(sched, NULL);
  }
  xrt_stack* stack =
      xrt_stack_acquire(&sched->stacks, args->StackSize ? args->StackSize : XRT_STACK_DEFAULT);
  if (!stack) return refuse_spawn(sched, NULL);
  xcoro* self =
      sched->spares && !args->Cancel ? take_spare(sched) : new_record(sched, args->Cancel);
  if (!self) return refuse_spawn(sched, stack);
  self->phase = XRT_ALIVE;
  self->detached = detached;
  self->proc = proc;
  self->value = data;
  self->stack = stack;
  self->name = args->Name;
  self->number = ++sched->spawned;
  self->permit.stored = false;
  self->base.error.kind = XERR_NONE;
  self->base.waiter.cancel = &self->token.flag;
  if (cxx_watch_count_spawn(&sched->cxx, (uintptr_t)proc)) sched->budget = 1;  // To the loop first.
  fiber_create(&self->fiber, stack->base, stack->size, coroutine_main);
  sched->alive++;
  make_ready(self);
  return self;
}
