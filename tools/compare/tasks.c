// The comparison's workloads on a pool, which has a thread for each core that it is allowed.
//
//   tasks WORKLOAD TASKS RECEIVERS CAPACITY COUNT   prints nanoseconds for each of COUNT things
//
// docs/performance.md says what each does. Each checks its result, and exits 1 if that is wrong.

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "xrt/xrt.h"

enum { FAN_OUT = 10, MINUTE_MS = 60000 };

static size_t tasks, receivers, capacity, count;

static size_t triangle(size_t n) { return n * (n + 1) / 2; }

// ---- Adding up what many tasks return.

typedef size_t (*term)(void* shared, size_t index);

typedef struct {
  term compute;
  void* shared;
  size_t index, value;
} part;

static void* compute_part(void* data) {
  part* self = data;
  self->value = self->compute(self->shared, self->index);
  return NULL;
}

static size_t sum_of_tasks(size_t how_many, term compute, void* shared) {
  part few[FAN_OUT];
  part* parts = how_many <= FAN_OUT ? few : malloc(how_many * sizeof *parts);
  xgroup* group = xrtGroupCreate(NULL);
  if (!parts || !group) abort();
  for (size_t i = 0; i < how_many; i++) {
    parts[i] = (part){compute, shared, i, 0};
    if (!xrtGroupGo(group, compute_part, &parts[i], NULL)) abort();
  }
  xrtGroupWait(group, NULL);
  xrtGroupDestroy(group);
  size_t sum = 0;
  for (size_t i = 0; i < how_many; i++) sum += parts[i].value;
  if (parts != few) free(parts);
  return sum;
}

// ---- Tasks that compute.

static size_t count_leaves(void* leaves, size_t index) {
  (void)index;
  size_t below = (size_t)leaves / FAN_OUT;
  return below ? sum_of_tasks(FAN_OUT, count_leaves, (void*)below) : 1;
}

static bool tree(void) { return count_leaves((void*)count, 0) == count; }

// Never gives 0 for anything else.
static uint64_t scramble(uint64_t bits, size_t rounds) {
  while (rounds--) bits = (bits ^ bits >> 32) * 0x9e3779b1;
  return bits;
}

static size_t mostly_short(void* unused, size_t index) {
  (void)unused;
  return scramble(index + 1, index % 64 ? 500 : 250000) != 0;
}

static bool uneven(void) { return sum_of_tasks(count, mostly_short, NULL) == count; }

static size_t compute_in_slices(void* unused, size_t index) {
  (void)unused;
  uint64_t bits = index + 1;
  for (size_t i = 0; i < count / tasks; i++) {
    bits = scramble(bits, 5000);
    xrtCoYield();
  }
  return bits != 0;
}

static bool slices(void) { return sum_of_tasks(tasks, compute_in_slices, NULL) == tasks; }

// ---- Tasks that talk.

static size_t receive_all(xchannel* channel) {
  size_t sum = 0;
  for (void* item; xrtChannelRecvAwait(channel, &item) == XWAIT_OK;) sum += (size_t)item;
  return sum;
}

static size_t send_or_receive(void* channel, size_t index) {
  static atomic_size_t senders_done;
  if (index >= tasks) return receive_all(channel);
  for (size_t i = 1; i <= count / tasks; i++) xrtChannelSendAwait(channel, (void*)i);
  if (++senders_done == tasks) xrtChannelClose(channel);
  return 0;
}

static bool flow(void) {
  size_t sum = sum_of_tasks(tasks + receivers, send_or_receive, xrtChannelCreate(capacity));
  return sum == tasks * triangle(count / tasks);
}

typedef struct {
  xchannel *requests, *replies;
} line;

static void* reply(void* data) {
  const line* own = data;
  for (void* item; xrtChannelRecvAwait(own->requests, &item) == XWAIT_OK;) {
    xrtChannelSendAwait(own->replies, item);
  }
  return NULL;
}

static size_t ask(void* unused, size_t index) {
  (void)unused, (void)index;
  line own = {xrtChannelCreate(capacity), xrtChannelCreate(capacity)};
  xgroup* helper = xrtGroupCreate(NULL);
  if (!xrtGroupGo(helper, reply, &own, NULL)) abort();
  size_t sum = 0;
  for (size_t i = 1; i <= count / tasks; i++) {
    void* item = NULL;
    xrtChannelSendAwait(own.requests, (void*)i);
    xrtChannelRecvAwait(own.replies, &item);
    sum += (size_t)item;
  }
  xrtGroupDestroy(helper);
  xrtChannelDestroy(own.requests);
  xrtChannelDestroy(own.replies);
  return sum;
}

static bool pairs(void) {
  return sum_of_tasks(tasks, ask, NULL) == tasks * triangle(count / tasks);
}

static xwaitgroup unsubscribed;

// Part 0 publishes. On one core its yields let all the others keep up.
static size_t publish_or_listen(void* shared, size_t index) {
  if (index > 0) {
    xchannel* subscription = xrtTopicSubscribe(shared, capacity, XTOPIC_DISCONNECT);
    xrtWaitGroupDone(&unsubscribed);
    return receive_all(subscription);
  }
  xrtWaitGroupWait(&unsubscribed);
  for (size_t value = 1; value <= count / receivers; value++) {
    xrtTopicPublish(shared, &value);
    if (value % (capacity / 4 + 1) == 0) xrtCoYield();
  }
  xrtTopicClose(shared);
  return 0;
}

static bool topic(void) {
  xrtWaitGroupAdd(&unsubscribed, receivers);
  size_t sum =
      sum_of_tasks(1 + receivers, publish_or_listen, xrtTopicCreate(sizeof(size_t), false));
  return sum == receivers * triangle(count / receivers);
}

// ---- Tasks that share something.

static size_t add_under_lock(void* counter, size_t index) {
  static xmutex lock;
  for (size_t i = count / tasks; i > 0; i--) {
    xrtMutexLock(&lock);
    ++*(size_t*)counter;
    xrtMutexUnlock(&lock);
  }
  return index;
}

static bool mutex(void) {
  size_t counter = 0;
  sum_of_tasks(tasks, add_under_lock, &counter);
  return counter == count - count % tasks;
}

static size_t count_live_deadlines(void* parent, size_t index) {
  (void)index;
  size_t live = 0;
  for (size_t i = count / tasks; i > 0; i--) {
    xcancel* token = xrtCancelChildUntil(parent, xrtDeadlineAfter(MINUTE_MS));
    if (token && !xrtCancelRequested(token)) live++;
    xrtCancelDestroy(token);
  }
  return live;
}

static bool deadline(void) {
  return sum_of_tasks(tasks, count_live_deadlines, xrtCancelCreate()) == count - count % tasks;
}

// ---- Sockets. CAPACITY is the size of a message.

static void* echo_all(void* client) {
  enum { ROOM = 1 << 16 };
  char* buffer = malloc(ROOM);
  size_t size;
  while (xrtNetRead(client, buffer, ROOM, &size, xrtDeadlineAfter(MINUTE_MS), NULL) == XWAIT_OK &&
         xrtNetWrite(client, buffer, size, &size, XRT_DEADLINE_NEVER, NULL) == XWAIT_OK) {
  }
  free(buffer);
  xrtNetDestroy(client);
  return NULL;
}

static void* accept_clients(void* listener) {
  for (size_t i = 0; i < tasks; i++) {
    xsocket* client;
    if (xrtNetAccept(listener, &client, XRT_DEADLINE_NEVER, NULL) != XWAIT_OK ||
        !xrtPoolGo(xrtPoolCurrent(), echo_all, client, NULL)) {
      abort();
    }
  }
  return NULL;
}

static size_t count_true_echoes(void* listener, size_t index) {
  xsocket* server;
  unsigned char* message = calloc(capacity, 1);
  if (xrtNetDial(xrtNetLocalAddress(listener), &server, XRT_DEADLINE_NEVER, NULL) != XWAIT_OK)
    abort();
  size_t good = 0, done;
  for (size_t i = index; i < index + count / tasks; i++) {
    message[capacity - 1] = (unsigned char)i;
    if (xrtNetWrite(server, message, capacity, &done, XRT_DEADLINE_NEVER, NULL) != XWAIT_OK)
      abort();
    message[capacity - 1]++;
    for (size_t got = 0; got < capacity; got += done) {
      if (xrtNetRead(server, message + got, capacity - got, &done, XRT_DEADLINE_NEVER, NULL) !=
          XWAIT_OK)
        abort();
    }
    good += message[capacity - 1] == (unsigned char)i;
  }
  free(message);
  xrtNetDestroy(server);
  return good;
}

static bool echo(void) {
  xsocket* listener = xrtNetListen("127.0.0.1:0");
  return listener && capacity && xrtPoolGo(xrtPoolCurrent(), accept_clients, listener, NULL) &&
         sum_of_tasks(tasks, count_true_echoes, listener) == count - count % tasks;
}

// ---- The program.

static const struct {
  const char* name;
  bool (*run)(void);
} workloads[] = {{"pool-tree", tree},   {"pool-uneven", uneven},     {"pool-slices", slices},
                 {"pool-flow", flow},   {"pool-pairs", pairs},       {"pool-topic", topic},
                 {"pool-mutex", mutex}, {"pool-deadline", deadline}, {"pool-echo", echo}};

static bool is_right;

static void* run(void* name) {
  for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
    if (strcmp(workloads[i].name, name) == 0) is_right = workloads[i].run();
  }
  return NULL;
}

int main(int argc, char** argv) {
  size_t* sizes[] = {&tasks, &receivers, &capacity, &count};
  if (argc != 6) return 2;
  for (int i = 0; i < 4; i++) *sizes[i] = strtoul(argv[2 + i], NULL, 10);
  if (!tasks || !receivers) return 2;

  xdeadline start = xrtMonotonicNow();
  xpool* pool = xrtPoolCreate(0);
  if (!xrtPoolGo(pool, run, argv[1], NULL) || !xrtPoolDestroy(pool) || !is_right) {
    fputs("unknown workload or wrong checksum\n", stderr);
    return 1;
  }
  printf("%.1f\n", (double)(xrtMonotonicNow() - start) / (double)count);
  return 0;
}
