// Uses each thing that the library asks of its platform, in a program that needs no C++.

#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#undef NDEBUG

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "xrt/xrt.h"

enum { NAP_MS = 30, ITEMS = 20000 };

// A wait with the wrong timespec ends at once, or at a whole second.
static void timed_waits_end_on_time(void) {
  xchannel* idle = xrtChannelCreate(0);
  void* item;
  xchannelcase only = xrtChannelCaseRecv(idle, &item);
  xdeadline deadline = xrtDeadlineAfter(NAP_MS);
  assert(xrtChannelRecvUntil(idle, &item, deadline) == XWAIT_TIMEOUT);
  assert(xrtMonotonicNow() >= deadline);
  deadline = xrtDeadlineAfter(NAP_MS);
  assert(xrtChannelSelectUntil(&only, 1, deadline).Wait == XWAIT_TIMEOUT);
  assert(xrtMonotonicNow() >= deadline);
  xrtChannelDestroy(idle);
}

static void* send_late(void* channel) {
  nanosleep(&(struct timespec){.tv_nsec = NAP_MS * 1000000L}, NULL);
  for (size_t i = 0; i < ITEMS; i++) xrtChannelSend(channel, (void*)i);
  return NULL;
}

// The deadline has more seconds than 32 bits hold, and none in the lower half.
static void a_far_deadline_has_not_passed(void) {
  xchannel* channel = xrtChannelCreate(3);
  pthread_t sender;
  assert(pthread_create(&sender, NULL, send_late, channel) == 0);
  for (size_t i = 0; i < ITEMS; i++) {
    void* item;
    assert(xrtChannelRecvUntil(channel, &item, INT64_C(1000000000) << 32) == XWAIT_OK);
    assert(item == (void*)i);
  }
  pthread_join(sender, NULL);
  xrtChannelDestroy(channel);
}

// A case has to carry all 64 bits of a deadline in its pointers.
static void a_deadline_case_keeps_its_time(void) {
  xdeadline soon = xrtDeadlineAfter(1);
  xchannelcase cases[] = {xrtChannelCaseDeadline(INT64_C(1) << 62), xrtChannelCaseDeadline(soon)};
  assert(xrtChannelSelectPriority(cases, 2, XRT_DEADLINE_NEVER, NULL).Index == 1);
  assert(xrtMonotonicNow() >= soon);
}

// Only C can pass a number that an enumeration does not have.
static void an_unknown_policy_is_refused(void) {
  xtopic* topic = xrtTopicCreate(1, false);
  assert(!xrtTopicSubscribe(topic, 1, (xtopicpolicy)2));
  assert(xrtErrorKind(xrtGetError()) == XERR_ARGUMENT && xrtTopicDestroy(topic));
}

static void* yield_often(void* unused) {
  for (int i = 0; i < 100; i++) xrtCoYield();
  return unused;
}

#ifdef XRT_FEATURE_COROUTINE_IO

static void errors_have_the_systems_words(void) {
  assert(!xrtCoFdClose(1000));
  assert(strstr(xrtErrorMessage(xrtGetError()), strerror(EBADF)));
}

static int ends[2];

static void* read_byte(void* byte) {
  size_t done;
  assert(xrtCoFdRead(ends[0], byte, 1, &done, xrtDeadlineAfter(1)) == XWAIT_TIMEOUT);
  xrtCoSleep(1);
  assert(xrtCoFdWrite(ends[1], "x", 1, &done, XRT_DEADLINE_NEVER) == XWAIT_OK);
  assert(xrtCoFdRead(ends[0], byte, 1, &done, XRT_DEADLINE_NEVER) == XWAIT_OK);
  return NULL;
}

static void coroutines_switch_sleep_and_read(void) {
  char byte = 0;
  xcosched* sched = xrtCoSchedCreate();
  assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  assert(xrtCoGo(sched, read_byte, &byte, NULL) && xrtCoGo(sched, yield_often, NULL, NULL));
  assert(xrtCoSchedRun(sched) && xrtCoSchedDestroy(sched) && byte == 'x');
}

#endif

static void* raise_signal(void* unused) {
  raise(SIGTERM);
  return unused;
}

// The handler runs on the newest thread, because qemu-i386 7.2 gives a thread that returns from a
// handler the thread-locals of the newest.
static void a_signal_cancels_a_token(void) {
  xcancel* token = xrtCancelOnSignal(NULL, &(int){SIGTERM}, 1);
  pthread_t thread;
  assert(pthread_create(&thread, NULL, raise_signal, NULL) == 0);
  xchannelcase cancelled = xrtChannelCaseCancel(token);
  assert(xrtChannelSelect(&cancelled, 1).Wait == XWAIT_OK && xrtCancelSignal(token) == SIGTERM);
  pthread_join(thread, NULL);
  xrtCancelDestroy(token);
}

static void* fail_after_offload(void* failure) {
  assert(xrtOffload(yield_often, failure, &failure, NULL, XRT_DEADLINE_NEVER, NULL) == XWAIT_OK);
  return failure;
}

static void* outlast_deadline(void* unused) {
  xrtCoShield(true);
  xcancel* token = xrtCancelChildUntil(NULL, xrtDeadlineAfter(2));
  xchannelcase cancelled = xrtChannelCaseCancel(token);
  assert(xrtChannelSelect(&cancelled, 1).Wait == XWAIT_OK);
  assert(xrtCancelCause(token) == XRT_CAUSE_DEADLINE);
  xrtCancelDestroy(token);
  return unused;
}

static void the_librarys_threads_start(void) {
  xpool* pool = xrtPoolCreate(0);
  xgroup* group = xrtGroupCreate(&(xgroupargs){.Pool = pool});
  assert(xrtGroupGo(group, fail_after_offload, pool, NULL) &&
         xrtGroupGo(group, outlast_deadline, NULL, NULL));
  void* error;
  assert(xrtGroupWait(group, &error) == XWAIT_CANCELLED && error == pool);
  assert(xrtGroupDestroy(group) && xrtPoolDestroy(pool));
}

int main(void) {
  timed_waits_end_on_time();
  a_far_deadline_has_not_passed();
  a_deadline_case_keeps_its_time();
  an_unknown_policy_is_refused();
#ifdef XRT_FEATURE_COROUTINE_IO
  errors_have_the_systems_words();
  coroutines_switch_sleep_and_read();
#endif
  a_signal_cancels_a_token();
  the_librarys_threads_start();
}
