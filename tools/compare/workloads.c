/* The comparison's workloads on xrt.
 *
 *   xrt WORKLOAD PRODUCERS CONSUMERS CAPACITY MESSAGES   prints nanoseconds per message
 *
 * A workload runs on threads, or with the prefix "co-" on the coroutines of one scheduler. "mixed"
 * has both. The process has a second thread in any case, unless it is built with ONE_THREAD.
 * "co-park" also prints the resident bytes for each parked coroutine, and in all once they have
 * ended. Each checks the sum of what arrived and exits 1 if it is wrong.
 */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "xrt/xrt.h"

enum { MAX_TASKS = 256, MINUTE_MS = 60000 };

static size_t producers, consumers, capacity, messages;
static xchannel* channels[4];
static xcosched* sched; /* NULL when the workload runs on threads. */
static pthread_t threads[MAX_TASKS];
static size_t thread_count;
static atomic_size_t total, producers_done;

static void start(void* (*proc)(void*), void* data) {
  if (sched ? !xrtCoGo(sched, proc, data, NULL)
            : thread_count == MAX_TASKS ||
                  pthread_create(&threads[thread_count++], NULL, proc, data) != 0)
    abort();
}

static void put(xchannel* channel, size_t value) {
  if ((sched ? xrtChannelSendAwait(channel, (void*)value)
             : xrtChannelSend(channel, (void*)value)) != XWAIT_OK)
    abort();
}

/* Returns 0 once the channel is closed and drained. */
static size_t take(xchannel* channel) {
  void* item = NULL;
  xwaitresult result = sched ? xrtChannelRecvAwait(channel, &item) : xrtChannelRecv(channel, &item);
  return result == XWAIT_OK ? (size_t)item : 0;
}

static size_t take_timed(xchannel* channel) {
  void* item = NULL;
  xwaitresult result = sched ? xrtChannelRecvAwaitFor(channel, &item, MINUTE_MS)
                             : xrtChannelRecvFor(channel, &item, MINUTE_MS);
  return result == XWAIT_OK ? (size_t)item : 0;
}

static size_t triangle(size_t n) { return n * (n + 1) / 2; }

static void* produce(void* channel) {
  for (size_t i = 1, n = messages / producers; i <= n; i++) put(channel, i);
  return NULL;
}

static void* produce_then_close(void* channel) {
  produce(channel);
  if (++producers_done == producers) xrtChannelClose(channel);
  return NULL;
}

static void* consume(void* channel) {
  size_t sum = 0;
  for (size_t value; (value = take(channel)) != 0;) sum += value;
  total += sum;
  return NULL;
}

/* Stands for the work that a message takes: some tens of nanoseconds. Only 0 gives 0. */
static size_t scramble(size_t bits) {
  enum { ROUNDS = 40, HALF = 4 * sizeof bits };
  for (int round = 0; round < ROUNDS; round++) bits = (bits ^ bits >> HALF) * UINT32_C(0x9e3779b1);
  return bits;
}

static void* work_and_produce(void* channel) {
  for (size_t i = 1, n = messages / producers; i <= n && scramble(i); i++) put(channel, i);
  if (++producers_done == producers) xrtChannelClose(channel);
  return NULL;
}

static void* consume_and_work(void* channel) {
  size_t sum = 0;
  for (size_t value; scramble(value = take(channel));) sum += value;
  total += sum;
  return NULL;
}

static void* feed_coroutines(void* channel) {
  for (size_t i = 1, n = messages / producers; i <= n; i++) {
    if (xrtChannelSend(channel, (void*)i) != XWAIT_OK) abort();
  }
  if (++producers_done == producers) xrtChannelClose(channel);
  return NULL;
}

static void* consume_timed(void* channel) {
  size_t sum = 0;
  for (size_t value; (value = take_timed(channel)) != 0;) sum += value;
  total += sum;
  return NULL;
}

/* Sends on channels[0] and takes the answer from `back`, which may be the same channel. */
static void* ping(void* back) {
  size_t sum = 0;
  for (size_t i = 1; i <= messages; i++) {
    put(channels[0], i);
    sum += take(back);
  }
  xrtChannelClose(channels[0]);
  total += sum;
  return NULL;
}

static void* echo(void* back) {
  for (size_t value; (value = take(channels[0])) != 0;) put(back, value);
  return NULL;
}

static void* select4(void* unused) {
  void* items[4];
  xchannelcase cases[4];
  size_t sum = 0;
  for (size_t i = 0; i < 4; i++) cases[i] = xrtChannelCaseRecv(channels[i], &items[i]);
  for (size_t i = 0; i < messages / 4 * 4; i++) {
    xchannelselectresult chosen =
        sched ? xrtChannelSelectAwait(cases, 4) : xrtChannelSelect(cases, 4);
    if (chosen.Wait != XWAIT_OK) abort();
    sum += (size_t)items[chosen.Index];
  }
  total += sum;
  return unused;
}

typedef struct {
  size_t words[8];
} block;

static void* produce_blocks(void* channel) {
  for (block next = {{1}}; next.words[0] <= messages; next.words[0]++) {
    if (xrtChannelSendValue(channel, &next, XRT_DEADLINE_NEVER, NULL) != XWAIT_OK) abort();
  }
  xrtChannelClose(channel);
  return NULL;
}

static void* consume_blocks(void* channel) {
  size_t sum = 0;
  for (block next; xrtChannelRecvValue(channel, &next, XRT_DEADLINE_NEVER, NULL) == XWAIT_OK;)
    sum += next.words[0];
  total += sum;
  return NULL;
}

static void* take_one(void* channel) {
  total += take(channel);
  return NULL;
}

static double resident_bytes(void) {
  char text[128] = "";
  FILE* file = fopen("/proc/self/statm", "r");
  if (!file || !fgets(text, sizeof text, file) || fclose(file) != 0) abort();
  return strtod(strchr(text, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
}

static double resident_when_parked;

/* Runs when all the others have parked. */
static void* wake_all(void* channel) {
  resident_when_parked = resident_bytes();
  for (size_t i = 0; i < messages; i++) put(channel, 1);
  return NULL;
}

static void* send_one(void* channel) {
  put(channel, 1);
  return NULL;
}

static void* spawn_waves(void* channel) {
  size_t sum = 0;
  for (size_t left = messages; left >= capacity; left -= capacity) {
    for (size_t i = 0; i < capacity; i++) start(send_one, channel);
    for (size_t i = 0; i < capacity; i++) sum += take(channel);
  }
  total += sum;
  return NULL;
}

static size_t start_flow(void* (*producer)(void*), void* (*consumer)(void*), bool is_mixed) {
  size_t expected = producers * triangle(messages / producers);
  for (size_t i = 0; i < producers; i++) start(producer, channels[0]);
  if (is_mixed) sched = xrtCoSchedCreate();
  for (size_t i = 0; i < consumers; i++) start(consumer, channels[0]);
  return expected;
}

/* Starts the workload's tasks and returns the sum that they must add up to. */
static size_t launch(const char* name) {
  if (strcmp(name, "flow") == 0) return start_flow(produce_then_close, consume, false);
  if (strcmp(name, "timed") == 0) return start_flow(produce_then_close, consume_timed, false);
  if (strcmp(name, "work") == 0) return start_flow(work_and_produce, consume_and_work, false);
  if (strcmp(name, "mixed") == 0 && !sched) return start_flow(feed_coroutines, consume, true);
  if (strcmp(name, "solo") == 0) {
    start(ping, channels[0]);
    return triangle(messages);
  }
  if (strcmp(name, "pingpong") == 0) {
    start(echo, channels[1]);
    start(ping, channels[1]);
    return triangle(messages);
  }
  if (strcmp(name, "select") == 0) {
    producers = 4;
    for (size_t i = 0; i < 4; i++) start(produce, channels[i]);
    start(select4, NULL);
    return 4 * triangle(messages / 4);
  }
  if (strcmp(name, "spawn") == 0 && sched && capacity) {
    start(spawn_waves, channels[0]);
    return messages / capacity * capacity;
  }
  if (strcmp(name, "values") == 0 && !sched) {
    xchannel* blocks = xrtChannelCreateSized(sizeof(block), capacity);
    start(produce_blocks, blocks);
    start(consume_blocks, blocks);
    return triangle(messages);
  }
  if (strcmp(name, "park") == 0 && sched) {
    for (size_t i = 0; i < messages; i++) start(take_one, channels[0]);
    start(wake_all, channels[0]);
    return messages;
  }
  return SIZE_MAX;
}

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

#ifndef ONE_THREAD
/* Once a thread has been started, coroutines pay for atomic updates too. */
static void* idle(void* unused) { return unused; }
#endif

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  producers = strtoul(argv[2], NULL, 10);
  consumers = strtoul(argv[3], NULL, 10);
  capacity = strtoul(argv[4], NULL, 10);
  messages = strtoul(argv[5], NULL, 10);
  if (producers == 0) return 2;

#ifndef ONE_THREAD
  start(idle, NULL);
#endif

  double began = now_ns();
  if (strncmp(argv[1], "co-", 3) == 0) sched = xrtCoSchedCreate();
  for (size_t i = 0; i < 4; i++) channels[i] = xrtChannelCreate(capacity);
  size_t expected = launch(sched ? argv[1] + 3 : argv[1]);
  if (sched && !xrtCoSchedRun(sched)) abort();
  for (size_t i = 0; i < thread_count; i++) pthread_join(threads[i], NULL);
  double elapsed = now_ns() - began;

  if (total != expected) {
    fprintf(stderr, "unknown workload or wrong checksum\n");
    return 1;
  }
  printf("%.1f\n", elapsed / (double)messages);
  if (resident_when_parked > 0)
    printf("%.0f %.0f\n", resident_when_parked / (double)messages, resident_bytes());
  return 0;
}
