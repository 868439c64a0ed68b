// A futex made of pthread parts: sleepers queue in a table hashed by address, each on a condition
// variable of its own.

#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/futex.h"

#ifdef XRT_USE_FUTEX_PORTABLE

#include <errno.h>
#include <pthread.h>

#include "xrt/platform/internal/atomics.h"
#include "xrt/platform/internal/timeouts.h"

typedef struct sleeper {
  struct sleeper* next;
  xrt_futex* word;  // NULL once woken.
  pthread_cond_t woken;
} sleeper;

typedef struct {
  pthread_mutex_t mutex;
  sleeper* sleepers;
} bucket;

enum { BUCKET_COUNT = 1021 };

static bucket buckets[BUCKET_COUNT];

// Also runs in the child of a fork, where the threads that slept or held a bucket are gone.
static void empty_buckets(void) {
  for (size_t i = 0; i < BUCKET_COUNT; i++) buckets[i] = (bucket){PTHREAD_MUTEX_INITIALIZER, NULL};
}

static void set_up(void) {
  empty_buckets();
  pthread_atfork(NULL, NULL, empty_buckets);
}

static bucket* lock_bucket(const xrt_futex* word) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, set_up);
  bucket* home = &buckets[(uintptr_t)word % BUCKET_COUNT];
  pthread_mutex_lock(&home->mutex);
  return home;
}

static int sleep_in(bucket* home, xrt_futex* word, int64_t deadline) {
  sleeper self = {.next = home->sleepers, .word = word};
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&self.woken, &attributes);
  pthread_condattr_destroy(&attributes);

  home->sleepers = &self;
  struct timespec until = timespec_of(deadline);
  int error = 0;
  while (self.word && error == 0) {
    error = deadline == XRT_NEVER ? pthread_cond_wait(&self.woken, &home->mutex)
                                  : pthread_cond_timedwait(&self.woken, &home->mutex, &until);
  }
  sleeper** link = &home->sleepers;
  while (*link != &self) link = &(*link)->next;
  *link = self.next;
  pthread_cond_destroy(&self.woken);
  return error;
}

bool xrt_futex_wait(xrt_futex* word, uint32_t expected, int64_t deadline) {
  // A futex is no cancellation point: a thread unwound from here would leave its nodes linked.
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  bucket* home = lock_bucket(word);
  // No wake is lost: a waker changes the word and then locks the bucket. If it has had the lock, we
  // see the change, and otherwise it finds us among the sleepers.
  int error = load_relaxed(word) == expected ? sleep_in(home, word, deadline) : 0;
  pthread_mutex_unlock(&home->mutex);
  pthread_setcancelstate(cancel_state, &cancel_state);
  return error != ETIMEDOUT;
}

void xrt_futex_wake(xrt_futex* word, int count) {
  bucket* home = lock_bucket(word);
  for (sleeper* other = home->sleepers; other && count > 0; other = other->next) {
    if (other->word != word) continue;
    other->word = NULL;
    pthread_cond_signal(&other->woken);
    count--;
  }
  pthread_mutex_unlock(&home->mutex);
}

#endif  // XRT_USE_FUTEX_PORTABLE
