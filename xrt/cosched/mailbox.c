// What other threads may do to a scheduler: wake its coroutines, post to it and close it.

#include "xrt/cosched/internal/sched.h"

// Releases the mailbox's lock, and makes sure that the scheduler looks.
static void signal_and_release(xcosched* sched) {
  xrt_mailbox* mailbox = &sched->mailbox;
  // Pairs with the scheduler's compare-and-swap before it sleeps.
  uint32_t before = atomic_exchange(&mailbox->signal, XRT_MAIL);
  if (before == XRT_DOZING) {
    xrt_backoff_report_wake();
    xrt_lock_release_and_wake(&mailbox->lock, &mailbox->signal);
  } else if (before == XRT_POLLING) {
    // Ringing is I/O, so it comes after the unlock, and the count keeps the scheduler alive for it.
    atomic_fetch_add_explicit(&mailbox->ringers, 1, memory_order_relaxed);
    lock_release(&mailbox->lock);
    sched->reactor_ops->ring(sched->reactor);
    atomic_fetch_sub(&mailbox->ringers,
                     1);  // Our last touch. Pairs with xrt_mailbox_await_ringers().
  } else {
    lock_release(&mailbox->lock);
  }
}

void xrt_mailbox_await_ringers(xcosched* sched) {
  _Atomic uint32_t* ringers = &sched->mailbox.ringers;
  xrt_backoff backoff = {0};
  for (uint32_t count; (count = atomic_load(ringers)) != 0;) {
    if (!xrt_backoff_step(&backoff, &XRT_BACKOFF_FOR_HOLDER))
      xrt_futex_wait_briefly(ringers, count);
  }
}

void xrt_mailbox_wake(xcoro* coroutine) {
  xcosched* sched = coroutine->sched;
  lock_acquire(&sched->mailbox.lock);
  run_queue_push(&sched->mailbox.woken, coroutine);
  signal_and_release(sched);
}

bool xrt_mailbox_collect(xcosched* sched) {
  xrt_mailbox* mailbox = &sched->mailbox;
  lock_acquire(&mailbox->lock);
  store_relaxed(&mailbox->signal, XRT_CALM);
  if (mailbox->woken.first) {
    *(sched->ready.first ? &sched->ready.last->next : &sched->ready.first) = mailbox->woken.first;
    sched->ready.last = mailbox->woken.last;
    mailbox->woken.first = NULL;
  }
  // Later posts signal again and wait their turn, so one that posts itself starves nobody.
  size_t pending = mailbox->post_count;
  for (size_t i = 0; i < pending; i++) {
    xrt_post post = mailbox->posts[mailbox->first_post];
    mailbox->first_post = (mailbox->first_post + 1) % XRT_MAX_POSTS;
    mailbox->post_count--;
    lock_release(&mailbox->lock);
    post.proc(sched, post.data);
    lock_acquire(&mailbox->lock);
  }
  lock_release(&mailbox->lock);
  return pending != 0;
}

bool xrtCoSchedPost(xcosched* sched, xcoschedpostproc proc, void* data) {
  if (!sched || !proc) return fail(XERR_ARGUMENT, "a post needs a scheduler and a function");
  xrt_mailbox* mailbox = &sched->mailbox;
  lock_acquire(&mailbox->lock);
  bool closed = load_relaxed(&mailbox->closed);
  if (closed || mailbox->post_count == XRT_MAX_POSTS) {
    lock_release(&mailbox->lock);
    return closed ? fail(XERR_CLOSED, "the scheduler is closed")
                  : fail(XERR_AGAIN, "the scheduler has 1,024 posts pending");
  }
  size_t slot = (mailbox->first_post + mailbox->post_count++) % XRT_MAX_POSTS;
  mailbox->posts[slot] = (xrt_post){proc, data};
  signal_and_release(sched);
  return true;
}

bool xrtCoSchedClose(xcosched* sched) {
  if (!sched) return fail(XERR_ARGUMENT, "the scheduler is null");
  xrt_mailbox* mailbox = &sched->mailbox;
  xcoro* doomed = NULL;
  lock_acquire(&mailbox->lock);
  if (!load_relaxed(&mailbox->closed)) {
    // Spare records are cancelled too, which covers a spawn that has just found it open.
    for (xrt_link* link = mailbox->records.last; link; link = link->previous) {
      xcoro* record = container_of(link, xcoro, link);
      xrtCancelRef(&record->token);
      record->next_to_cancel = doomed;
      doomed = record;
    }
    store_relaxed(&mailbox->closed, true);
  }
  signal_and_release(sched);
  // The scheduler may be gone from here on. A request touches it only to wake a live coroutine.
  while (doomed) {
    xcoro* record = doomed;
    doomed = record->next_to_cancel;
    xrtCancelRequest(&record->token);
    xrtCancelDestroy(&record->token);
  }
  return true;
}
