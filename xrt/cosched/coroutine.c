// A coroutine's life, from its spawn to the end of its handle.

#include "xrt/cosched/internal/sched.h"
#include "xrt/platform/internal/pages.h"
#include "xrt/wait/internal/alloc.h"

enum { MAX_SPARES = 1024, CROWD = 32768 };

_Static_assert(offsetof(xcoro, token) == 0, "the token's last reference frees the record");

static bool check_open(const xcosched* sched) {
  return !load_relaxed(&sched->mailbox.closed) || fail(XERR_CLOSED, "the scheduler is closed");
}

static XRT_NOINLINE xcoro* new_record(xcosched* sched, xcancel* parent) {
  xcoro* record = xrt_alloc(sizeof *record, "out of memory for a coroutine");
  if (!record) return NULL;
  *record = (xcoro){.sched = sched};
  xrt_waiter* waiter = &record->base.waiter;
  *waiter = (xrt_waiter){.state = XRT_CLAIMED,
                         .is_coroutine = true,
                         .parker = &xrt_coroutine_parker,
                         .cancel_node.waiter = waiter};
  token_init(&record->token, xrt_free);
  queue_append(&record->token.flag.waiters, &waiter->cancel_node);
  if (parent) xrt_token_adopt(parent, &record->token);

  lock_acquire(&sched->mailbox.lock);
  bool open = check_open(sched);
  if (open) list_append(&sched->mailbox.records, &record->link);
  lock_release(&sched->mailbox.lock);
  if (open) return record;
  xrtCancelDestroy(&record->token);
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
  lock_acquire(&mailbox->lock);
  list_remove(&mailbox->records, &coroutine->link);
  lock_release(&mailbox->lock);
  xrtCancelDestroy(&coroutine->token);
}

XRT_INLINE void release_record(xcoro* record) {
  xcosched* sched = record->sched;
  const xcancel* token = &record->token;
  // The count first: it pairs with xrtCancelDestroy(), by which a request lets go after raising.
  if (sched->spare_count == MAX_SPARES || token_parent(token) ||
      load_acquire(&token->references) != 1 || cancel_flag_is_set(&token->flag)) {
    xrt_coroutine_free(record);
    return;
  }
  record->phase = XRT_SPARE;
  record->next = sched->spares;
  sched->spares = record;
  sched->spare_count++;
}

void xrt_sched_trim(xcosched* sched, size_t keep) {
  while (sched->spare_count > keep) xrt_coroutine_free(take_spare(sched));
  xrt_stacks_trim(&sched->stacks, keep * XRT_STACK_DEFAULT);
  size_t peak = sched->timers.capacity;  // At least as many as were alive at once.
  if (peak > keep) xrt_timers_free(&sched->timers);
  if (peak > CROWD) xrt_pages_trim_heap();
}

static void coroutine_main(void) {
  xcoro* self = running();
  xcosched* sched = self->sched;
  sanitizer_arrive(&self->fiber.shadow);

  self->value = self->proc(self->value);

  self->phase = XRT_FINISHED;
  sched->alive--;
  // Only this thread joins, so the test needs no lock.
  if (!queue_is_empty(&self->joiners.queue)) xrt_wait_list_wake_all(&self->joiners, XWAIT_OK);
  // We still stand on the stack: it can go into the cache, but only the loop can discard it.
  if (!stack_keep_warm(&sched->stacks, self->stack)) sched->orphan = self->stack;
  sched->departed.shadow = self->fiber.shadow;
  xrt_self.coroutine = NULL;
  if (self->detached) release_record(self);
  switch_to(sched, &sched->departed, sched->orphan ? NULL : successor(sched), true);
}

static bool check_args(const xcoroargs* args) {
  if (args->Reserved[0] || args->Reserved[1] || args->Reserved[2]) {
    return fail(XERR_ARGUMENT, "the reserved fields of xcoroargs must be zero");
  }
  return args->StackSize <= XRT_STACK_MAX || fail(XERR_RANGE, "a stack is at most 1 GiB");
}

// The heap may be short of address space, so this leaves it what the unused stacks had.
static XRT_NOINLINE xcoro* refuse_spawn(xcosched* sched, xrt_stack* stack) {
  if (stack) xrt_stack_discard(&sched->stacks, stack);
  xrt_stacks_unmap_unused(&sched->stacks);
  return NULL;
}

static xcoro* spawn(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args,
                    bool detached) {
  static const xcoroargs defaults;
  if (!args) args = &defaults;
  if (!check_owner(sched) || !(proc || fail(XERR_ARGUMENT, "the coroutine's function is null")) ||
      !check_args(args) || !check_open(sched)) {
    return NULL;
  }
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

xcoro* xrtCoSpawn(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args) {
  return spawn(sched, proc, data, args, false);
}

bool xrtCoGo(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args) {
  return spawn(sched, proc, data, args, true) != NULL;
}

static bool check_finished(const xcoro* coroutine) {
  return check_handle(coroutine) && check_owner(coroutine->sched) &&
         (coroutine->phase == XRT_FINISHED || fail(XERR_STATE, "the coroutine has not returned"));
}

bool xrtCoDestroy(xcoro* coroutine) {
  if (!coroutine) return true;
  if (!check_finished(coroutine)) return false;
  release_record(coroutine);
  return true;
}

void* xrtCoResult(const xcoro* coroutine) {
  return check_finished(coroutine) ? coroutine->value : NULL;
}

xcoro* xrtCoCurrent(void) { return xrt_self.coroutine ? running() : NULL; }

bool xrtCoStopping(void) { return xrt_self.coroutine && xrtCancelRequested(&running()->token); }

bool xrtCoCancel(xcoro* coroutine) {
  if (!check_handle(coroutine)) return false;
  xrtCancelRequest(&coroutine->token);
  return true;
}

xcancel* xrtCoCancelToken(const xcoro* coroutine) {
  if (!check_handle(coroutine) || !check_owner(coroutine->sched)) return NULL;
  return xrtCancelRef((xcancel*)&coroutine->token);
}
