// A coroutine's life, from its spawn to the end of its handle.

#include "xrt/cosched/internal/sched.h"

_Static_assert(offsetof(xcoro, token) == 0, "the token's last reference frees the record");

// A spawn that reuses a record reads this without the lock. If it misses a close, that close has
// cancelled the record, and the spawn counts as the earlier of the two.
static bool check_open(const xcosched* sched) {
  return !load_relaxed(&sched->mailbox.closed) || fail(XERR_CLOSED, "the scheduler is closed");
}

static void free_record(void* record) { xrt_arena_free(((xcoro*)record)->chunk, record); }

static XRT_NOINLINE xcoro* new_record(xcosched* sched, xcancel* parent) {
  if (!sched->spares) waves_note_shortage(&sched->waves, XRT_RECORDS, is_simulated(sched));
  xrt_arena_chunk* chunk;
  xcoro* record =
      xrt_arena_alloc(&sched->arena, sizeof *record, sched->record_count >= XRT_MANY_RECORDS,
                      &chunk, "out of memory for a coroutine");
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

void xrt_coroutine_free(xcoro* coroutine) {
  xrt_mailbox* mailbox = &coroutine->sched->mailbox;
  coroutine->sched->record_count--;
  lock_acquire(&mailbox->lock);
  list_remove(&mailbox->records, &coroutine->link);
  lock_release(&mailbox->lock);
  xrt_token_unref(&coroutine->token);
}

XRT_INLINE bool has_room_for(xcosched* sched, const xcoro* record) {
  // An empty scheduler may not be trimmed again for long, and a spare would keep its chunk.
  if (unlikely(!sched->alive) && (record->chunk || sched->spare_count >= XRT_CACHED)) return false;
  return likely(sched->spare_count < XRT_CACHED) || waves_keep(&sched->waves, XRT_RECORDS);
}

XRT_INLINE void release_record(xcoro* record) {
  xcosched* sched = record->sched;
  const xcancel* token = &record->token;
  // What must not happen is that a cancelled token is reused. A request holds a reference until it
  // has set the flag, so once we have acquired a count of 1, we see the flag of any that has begun.
  bool is_reusable = !token_parent(token) && load_acquire(&token->references) == 1 &&
                     !cancel_flag_is_set(&token->flag);
  if (!is_reusable || !has_room_for(sched, record)) {
    xrt_coroutine_free(record);
    return;
  }
  record->phase = XRT_SPARE;
  record->next = sched->spares;
  sched->spares = record;
  sched->spare_count++;
}

void xrt_coroutine_release(xcoro* coroutine) { release_record(coroutine); }

// ---- Running.

// Runs the coroutine to its end. Its record may be gone afterwards.
XRT_INLINE void run(xcosched* sched, xcoro* self) {
  self->value = self->proc(self->value);

  self->phase = XRT_FINISHED;
  sched->alive--;
  // Only this thread joins, so the test needs no lock.
  if (!queue_is_empty(&self->joiners.queue)) xrt_wait_list_wake_all(&self->joiners, XWAIT_OK);
  sched->finished.sanitizer = self->fiber.sanitizer;
  xrt_self.coroutine = NULL;
  if (self->detached) release_record(self);
}

XRT_INLINE void unmap_surplus(xcosched* sched, xrt_stack_pool* pool) {
  if (unlikely(sched->stacks.spare_bytes > XRT_STACK_CACHE) && pool->cold_slabs.first &&
      !waves_keep(&sched->waves, XRT_STACK_ADDRESSES)) {
    xrt_stacks_unmap_cold(&sched->stacks, pool, XRT_STACK_CACHE);
  }
}

// Lets a coroutine that has not started have the stack of the one that has just ended.
XRT_INLINE void take_over_stack(xcosched* sched, xcoro* next, xrt_stack* stack) {
  stack_unreserve(&sched->stacks, stack->pool);
  next->stack = stack;
  next->fiber.sanitizer = sched->finished.sanitizer;
  xrt_float_controls_set(next->controls);
  xrt_self.coroutine = &next->base;
}

// The outermost function on a stack, which serves one coroutine after another while it can.
static void coroutine_main(void) {
  xcoro* next = running();
  xcosched* sched = next->sched;
  xrt_stack* stack = next->stack;
  xrt_stack_pool* pool = stack->pool;
  sanitizer_arrive(&next->fiber.sanitizer);
  for (;;) {
    run(sched, next);
    unmap_surplus(sched, pool);
    next = successor(sched);
    if (!next || next->stack || next->pool != pool) break;
    take_over_stack(sched, next, stack);
  }

  // We still stand on the stack: it can go into the cache, but only the loop can discard it.
  if (likely(sched->stacks.warm_bytes + pool->size <= XRT_STACK_CACHE) ||
      waves_keep(&sched->waves, XRT_STACK_MEMORY | XRT_STACK_ADDRESSES)) {
    stack_keep_warm(&sched->stacks, stack);
  } else {
    sched->stack_to_discard = stack;
    if (next) run_queue_push_front(&sched->ready, next);
    next = NULL;
  }
  switch_to(sched, &sched->finished, next, true);
}

void xrt_coroutine_start(xcoro* coroutine) {
  xcosched* sched = coroutine->sched;
  xrt_stack_pool* pool = coroutine->pool;
  if (!pool->warm) waves_note_shortage(&sched->waves, XRT_STACK_MEMORY, is_simulated(sched));
  xrt_stack* stack = coroutine->stack = xrt_stack_take(&sched->stacks, pool);
  fiber_create(&coroutine->fiber, stack->base, stack->size, coroutine_main, coroutine->controls);
}

// ---- Spawning.

// The heap may be short of address space, so this leaves it what the unused stacks had.
static XRT_NOINLINE xcoro* refuse_spawn(xcosched* sched) {
  xrt_stacks_unmap_spare(&sched->stacks);
  return NULL;
}

static XRT_NOINLINE xrt_stack_pool* add_spare_stack(xcosched* sched, size_t size) {
  waves_note_shortage(&sched->waves, XRT_STACK_ADDRESSES, is_simulated(sched));
  return xrt_stacks_add_spare(&sched->stacks, size);
}

xcoro* xrt_coroutine_spawn(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args,
                           bool detached) {
  if (!check_open(sched)) return NULL;
  if (sched->alive == sched->timers.capacity && !xrt_timers_grow(&sched->timers)) {
    return refuse_spawn(sched);
  }
  size_t size = args->StackSize ? args->StackSize : XRT_STACK_DEFAULT;
  xrt_stack_pool* pool = stacks_find_spare(&sched->stacks, size);
  if (unlikely(!pool) && !(pool = add_spare_stack(sched, size))) return refuse_spawn(sched);
  xcoro* self =
      sched->spares && !args->Cancel ? take_spare_record(sched) : new_record(sched, args->Cancel);
  if (!self) return refuse_spawn(sched);
  stack_reserve(&sched->stacks, pool);
  self->phase = XRT_ALIVE;
  self->detached = detached;
  self->proc = proc;
  self->value = data;
  self->stack = NULL;
  self->pool = pool;
  self->name = args->Name;
  self->number = ++sched->spawned;
  self->permit.stored = false;
  self->base.error.kind = XERR_NONE;
  self->base.waiter.cancel = &self->token.flag;
  self->base.waiter.is_woken_remotely = false;
  if (cxx_watch_count_spawn(&sched->cxx, (uintptr_t)proc)) sched->budget = 1;  // To the loop first.
  self->controls = xrt_float_controls_get();
  if (unlikely(self->controls == XRT_NO_FLOAT_CONTROLS)) xrt_coroutine_start(self);
  sched->alive++;
  make_ready(self);
  return self;
}
