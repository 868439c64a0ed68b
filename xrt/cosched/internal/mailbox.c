// What other threads may do to a scheduler: wake its coroutines, post to it and close it.
//
// The mailbox's lock covers the mail, and only a dump takes another under it. The *signal* tells
// the scheduler that there is mail, and tells a sender how the scheduler sleeps.
//
// What must not happen is that the scheduler sleeps while there is mail. A sender exchanges the
// signal for XRT_SIGNAL_MAIL, and the scheduler swaps it from XRT_SIGNAL_NONE before it sleeps.
// Both update one word, so the second sees the first: either the swap fails, or the sender wakes
// it. Only the scheduler clears the signal, under the lock, as it takes the mail. So has_mail() can
// be relaxed: a stale no ends at that swap, and a yes is followed by the lock.
//
// Nor must the scheduler be freed under a sender. A sender either finishes under the lock, which
// xrtCoSchedDestroy() takes, or is counted among the notifiers before it unlocks.

#include "xrt/cosched/internal/sched.h"
#include "xrt/wait/internal/last_touch.h"

// Releases the mailbox's lock, and makes sure that the scheduler looks.
static void signal_and_release(xcosched* sched) {
  xrt_mailbox* mailbox = &sched->mailbox;
  ASSERT_HELD(&mailbox->lock);
  // With XRT_SIGNAL_POLLING this acquires the reactor, which the scheduler made without the lock.
  uint32_t before =
      atomic_exchange_explicit(&mailbox->signal, XRT_SIGNAL_MAIL, memory_order_acquire);
  if (before == XRT_SIGNAL_SLEEPING) {
    xrt_backoff_report_wake();
    xrt_lock_release_and_wake(&mailbox->lock, &mailbox->signal);
  } else if (before == XRT_SIGNAL_POLLING) {
    // Notifying is I/O, so it comes after the unlock.
    mailbox_enter(sched);
    lock_release(&mailbox->lock);
    sched->reactor_ops->notify(sched->reactor);
    mailbox_leave(sched);
  } else {
    lock_release(&mailbox->lock);
  }
}

void xrt_mailbox_wait_for_notifiers(xcosched* sched) {
  _Atomic uint32_t* notifiers = &sched->mailbox.notifiers;
  for (uint32_t count; (count = load_acquire(notifiers)) != 0;) {
    xrt_wait_for_last_touch(notifiers, count);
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
  store_relaxed(&mailbox->signal, XRT_SIGNAL_NONE);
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
    ASSERT_NO_LOCK_HELD();
    post.proc(sched, post.data);
    lock_acquire(&mailbox->lock);
  }
  lock_release(&mailbox->lock);
  return pending != 0;
}

bool xrt_mailbox_post(xcosched* sched, xrt_post post) {
  xrt_mailbox* mailbox = &sched->mailbox;
  lock_acquire(&mailbox->lock);
  bool closed = load_relaxed(&mailbox->closed);
  if (closed || mailbox->post_count == XRT_MAX_POSTS) {
    lock_release(&mailbox->lock);
    return closed ? fail(XERR_CLOSED, "the scheduler is closed")
                  : fail(XERR_AGAIN, "the scheduler has 1,024 posts pending");
  }
  size_t slot = (mailbox->first_post + mailbox->post_count++) % XRT_MAX_POSTS;
  mailbox->posts[slot] = post;
  signal_and_release(sched);
  return true;
}

void xrt_mailbox_poke(xcosched* sched) {
  lock_acquire(&sched->mailbox.lock);
  signal_and_release(sched);
}

void xrt_mailbox_dismiss(xcosched* sched) {
  lock_acquire(&sched->mailbox.lock);
  sched->mailbox.is_kept = false;
  signal_and_release(sched);
}

bool xrt_mailbox_clear_if_empty(xcosched* sched) {
  if (!has_mail(sched)) return true;
  xrt_mailbox* mailbox = &sched->mailbox;
  lock_acquire(&mailbox->lock);
  bool is_empty = !mailbox->woken.first && mailbox->post_count == 0;
  if (is_empty) store_relaxed(&mailbox->signal, XRT_SIGNAL_NONE);
  lock_release(&mailbox->lock);
  return is_empty;
}

// ---- Closing.

// Puts the members in front of `*chain`, with a reference to each token.
static void collect(const xrt_list* members, xrt_member** chain) {
  for (xrt_link* link = members->last; link; link = link->previous) {
    xrt_member* member = container_of(link, xrt_member, link);
    token_ref(member->token);
    member->next_to_cancel = *chain;
    *chain = member;
  }
}

void xrt_mailbox_close(xcosched* sched, xrt_closing* closing) {
  xrt_mailbox* mailbox = &sched->mailbox;
  lock_acquire(&mailbox->lock);
  if (!load_relaxed(&mailbox->closed)) {
    collect(&mailbox->groups, &closing->groups);
    // Spare records are cancelled too, which covers a spawn that has just found it open.
    collect(&mailbox->records, &closing->records);
    store_relaxed(&mailbox->closed, true);
  }
  signal_and_release(sched);
}

// The scheduler may be gone by now. A request touches it only to wake a live coroutine.
static void cancel_all(xrt_member* chain) {
  while (chain) {
    xcancel* token = chain->token;
    chain = chain->next_to_cancel;
    xrt_token_request(token, NULL);
    xrt_token_unref(token);
  }
}

// The groups go first, or one whose tasks all end at once could report that nothing was amiss.
void xrt_closing_finish(xrt_closing closing) {
  cancel_all(closing.groups);
  cancel_all(closing.records);
}

// ---- Groups.

bool xrt_mailbox_add_group(xcosched* sched, xrt_member* group) {
  lock_acquire(&sched->mailbox.lock);
  list_append(&sched->mailbox.groups, &group->link);
  bool is_open = !load_relaxed(&sched->mailbox.closed);
  lock_release(&sched->mailbox.lock);
  return is_open;
}

void xrt_mailbox_remove_group(xcosched* sched, xrt_member* group) {
  lock_acquire(&sched->mailbox.lock);
  list_remove(&sched->mailbox.groups, &group->link);
  lock_release(&sched->mailbox.lock);
}

bool xrt_mailbox_has_groups(xcosched* sched) {
  lock_acquire(&sched->mailbox.lock);
  bool has_any = sched->mailbox.groups.first;
  lock_release(&sched->mailbox.lock);
  return has_any;
}
