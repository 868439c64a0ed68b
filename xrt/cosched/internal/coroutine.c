// A coroutine's life, from its spawn to the end of its handle.

#include "xrt/cosched/internal/sched.h"

_Static_assert(offsetof(xcoro, token) == 0, "the token's last reference frees the record");

static void free_record(void* record) { xrt_arena_free(((xcoro*)record)->chunk, record); }

static XRT_NOINLINE xcoro* new_record(xcosched* sched, xcancel* parent, bool is_task) {
  if (!sched->spares) waves_note_shortage(&sched->waves, XRT_RECORDS, is_simulated(sched));
  xrt_arena_chunk* chunk;
  xcoro* record =
      xrt_arena_alloc(&sched->arena, sizeof *record, sched->record_count >= XRT_MANY_RECORDS,
                      &chunk, "out of memory for a coroutine");
  if (!record) return NULL;
  *record = (xcoro){.sched = sched, .chunk = chunk, .member.token = &record->token};
  xrt_waiter* waiter = &record->base.waiter;
  *waiter = (xrt_waiter){.state = XRT_CLAIMED,
                         .is_embedded = true,
                         .parker = &xrt_coroutine_parker,
                         .cancel_node.waiter = waiter,
                         .coroutine = &record->base};
  token_init(&record->token, free_record);
  queue_append(&record->token.flag.waiters, &waiter->cancel_node);
  if (parent) xrt_token_adopt(parent, &record->token);

  lock_acquire(&sched->mailbox.lock);
  bool open = is_task || check_sched_open(sched);
  if (open) list_append(&sched->mailbox.records, &record->member.link);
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
  list_remove(&mailbox->records, &coroutine->member.link);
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
  if (!has_room_for(sched, record) || !token_try_disown(&record->token)) {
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

// Runs the coroutine to its end.
XRT_INLINE void run(xcosched* sched, xcoro* self) {
  self->value = self->proc(self->value);

  self->phase = XRT_FINISHED;
  sched->alive--;
  // Only this thread joins, so the test needs no lock.
  if (!queue_is_empty(&self->joiners.queue)) xrt_wait_list_wake_all(&self->joiners, XWAIT_OK);
  sched->finished.sanitizer = self->fiber.sanitizer;
  xrt_self.coroutine = NULL;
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

// It is the starter's turn after `last` has ended. In two cases the task is left for the loop to
// start. One is while stacks are short, since by then this one is free for it. The other is with
// the portable back end, whose new context would inherit any rounding mode that `last` has left.
//
// The task is often of the same group as the last. It then gets that one's record as it is, and the
// group's token, which other threads may be using too, is not touched.
static xcoro* start_task(xcosched* sched, xcoro* last, const xrt_stack_pool* pool) {
  xcoro* next = NULL;
  sched->ended = last->detached ? last : NULL;
  bool may_get_stack = pool->spare || sched->retry_at == XRT_DEADLINE_NEVER;
  if (may_get_stack && sched->starter.controls != XRT_NO_FLOAT_CONTROLS) {
    next = sched->worker_ops->start(sched->worker);
  } else {
    run_queue_push_front(&sched->ready, &sched->starter);
  }
  if (sched->ended) xrt_coroutine_release(sched->ended);
  sched->ended = NULL;
  return next;
}

// The outermost function on a stack, which serves one coroutine after another while it can.
static void coroutine_main(void) {
  fiber_begin();
  xcoro* next = running();
  xcosched* sched = next->sched;
  xrt_stack* stack = next->stack;
  xrt_stack_pool* pool = stack->pool;
  for (;;) {
    xcoro* last = next;
    run(sched, last);
    unmap_surplus(sched, pool);
    next = successor(sched);
    if (unlikely(next == &sched->starter)) {
      next = start_task(sched, last, pool);
    } else if (last->detached) {
      release_record(last);
    }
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

bool xrt_coroutine_start(xcoro* coroutine) {
  xcosched* sched = coroutine->sched;
  if (coroutine == &sched->starter) {
    run_queue_push_front(&sched->ready, coroutine);
    return false;
  }
  xrt_stack_pool* pool = coroutine->pool;
  if (!pool->warm) waves_note_shortage(&sched->waves, XRT_STACK_MEMORY, is_simulated(sched));
  xrt_stack* stack = coroutine->stack = xrt_stack_take(&sched->stacks, pool);
  fiber_create(&coroutine->fiber, stack->base, stack->size, coroutine_main, coroutine->controls);
  return true;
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

XRT_INLINE xcoro* take_record(xcosched* sched, xcancel* parent, bool is_task) {
  xcoro* ended = is_task ? sched->ended : NULL;
  if (ended && token_parent(&ended->token) == parent && token_is_as_good_as_new(&ended->token)) {
    sched->ended = NULL;
    return ended;
  }
  bool reuses = sched->spares && (!parent || xrt_token_try_adopt(parent, &sched->spares->token));
  return reuses ? take_spare_record(sched) : new_record(sched, parent, is_task);
}

// Everything but its floating-point controls, and its place in the run queue.
XRT_INLINE xcoro* make_coroutine(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args,
                                 bool is_task) {
  if (sched->alive == sched->timers.capacity && !xrt_timers_grow(&sched->timers)) {
    return refuse_spawn(sched);
  }
  size_t size = args->StackSize ? args->StackSize : XRT_STACK_DEFAULT;
  xrt_stack_pool* pool = stacks_find_spare(&sched->stacks, size);
  if (unlikely(!pool) && !(pool = add_spare_stack(sched, size))) return refuse_spawn(sched);
  xcoro* self = take_record(sched, args->Cancel, is_task);
  if (!self) return refuse_spawn(sched);
  stack_reserve(&sched->stacks, pool);
  self->phase = XRT_ALIVE;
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
  sched->alive++;
  return self;
}

xcoro* xrt_coroutine_for_task(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args) {
  xcoro* self = make_coroutine(sched, proc, data, args, true);
  if (!self) return NULL;
  self->detached = true;
  self->controls = sched->starter.controls;
  return self;
}

xcoro* xrt_coroutine_spawn(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args,
                           bool detached) {
  xcoro* self = check_sched_open(sched) ? make_coroutine(sched, proc, data, args, false) : NULL;
  if (!self) return NULL;
  self->detached = detached;
  if (cxx_watch_count_spawn(&sched->cxx, (uintptr_t)proc)) sched->budget = 1;  // To the loop first.
  self->controls = xrt_float_controls_get();
  if (unlikely(self->controls == XRT_NO_FLOAT_CONTROLS)) xrt_coroutine_start(self);
  make_ready(self);
  return self;
}
