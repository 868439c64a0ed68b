// A chat server on 127.0.0.1: every line from a client goes to all clients.
//
//   chat [PORT [IDLE_MS]]   by default a free port, which it prints, and five minutes
//
//   a client's reader --> the room, a topic --> each client's subscription --> that client's writer
//
// A client whose subscription overflows is dropped, so one who does not read holds nobody up. To
// keep that from happening to those who do, the tasks share one thread, and the writers get a turn
// after every few posts. Ctrl-C cancels one token, from which every task descends.

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <sys/resource.h>
#endif

#include "xrt/cosched/batch.h"
#include "xrt/net/net.h"
#include "xrt/sync/sync.h"
#include "xrt/task/group.h"
#include "xrt/topic/topic.h"

enum { MAX_LINE = 1024, BACKLOG = 32, POSTS_PER_TURN = 8, WRITE_MS = 1000, RETRY_MS = 100 };

// One or more whole lines.
typedef struct {
  size_t size;
  char text[MAX_LINE];
} post;

typedef struct {
  xsocket* socket;
  xchannel* subscription;
  const char* farewell;  // Its reader sets this before it closes the subscription.
} client;

static long idle_ms = 300000;
static xtopic* room;
static xsemaphore speakers;
static xgroup* tasks;

static void complain(void) { fprintf(stderr, "chat: %s\n", xrtErrorMessage(xrtGetError())); }

static bool say(client* to, const xnetbuffer* texts, size_t count) {
  return xrtNetWriteBuffers(to->socket, texts, count, &(size_t){0}, xrtDeadlineAfter(WRITE_MS),
                            NULL) == XWAIT_OK;
}

static void publish(const post* lines) {
  if (xrtSemaphoreAcquire(&speakers, 1, XRT_DEADLINE_NEVER, NULL) != XWAIT_OK) return;
  xrtTopicPublish(room, lines);
  xrtCoYield();  // To the writers.
  xrtSemaphoreRelease(&speakers, 1);
}

static void* read_lines(void* data) {
  client* self = data;
  post heard = {0};
  xwaitresult result = XWAIT_OK;
  for (size_t used = 0, count; result == XWAIT_OK && used < MAX_LINE; used -= heard.size) {
    result = xrtNetRead(self->socket, heard.text + used, MAX_LINE - used, &count,
                        xrtDeadlineAfter(idle_ms), NULL);
    heard.size = used += count;
    while (heard.size && heard.text[heard.size - 1] != '\n') heard.size--;
    if (heard.size) publish(&heard);
    memmove(heard.text, heard.text + heard.size, used - heard.size);
  }
  if (result == XWAIT_OK) self->farewell = "* a line may have 1024 bytes at most\n";
  if (result == XWAIT_TIMEOUT) self->farewell = "* idle for too long\n";
  xrtChannelClose(self->subscription);
  return NULL;
}

static void write_lines(client* self) {
  post posts[BACKLOG];
  xnetbuffer texts[BACKLOG];
  for (size_t count; xrtChannelRecvManyAwait(self->subscription, posts, BACKLOG, &count,
                                             XRT_DEADLINE_NEVER) == XWAIT_OK;) {
    for (size_t i = 0; i < count; i++) texts[i] = (xnetbuffer){posts[i].text, posts[i].size};
    if (!say(self, texts, count)) return;
  }
  say(self, &(xnetbuffer){self->farewell, strlen(self->farewell)}, 1);
}

static void* serve(void* socket) {
  static const char WELCOME[] = "* welcome\n";
  client self = {socket, xrtTopicSubscribe(room, BACKLOG, XTOPIC_DISCONNECT), ""};
  xgroup* reader = xrtGroupCreate(NULL);
  if (!self.subscription || !reader || !xrtGroupGo(reader, read_lines, &self, NULL)) {
    complain();
  } else if (say(&self, &(xnetbuffer){WELCOME, strlen(WELCOME)}, 1)) {
    write_lines(&self);
  }
  xrtGroupDestroy(reader);  // Cancels it, and waits.
  xrtChannelDestroy(self.subscription);
  xrtNetDestroy(socket);
  return NULL;
}

static void* accept_clients(void* listener) {
  xsocket* socket;
  for (xwaitresult result;
       (result = xrtNetAccept(listener, &socket, XRT_DEADLINE_NEVER, NULL)) != XWAIT_CANCELLED;) {
    if (result == XWAIT_OK && xrtGroupGo(tasks, serve, socket, NULL)) continue;
    complain();  // Out of descriptors or memory: those who are here may yet leave.
    xrtNetDestroy(socket);
    xrtCoSleep(RETRY_MS);
  }
  return NULL;
}

static long number(const char* name, const char* text, long max) {
  char* end;
  long value = strtol(text, &end, 10);
  if (end != text && !*end && value >= 0 && value <= max) return value;
  fprintf(stderr, "chat: %s is no number from 0 to %ld\nusage: chat [PORT [IDLE_MS]]\n", name, max);
  exit(2);
}

int main(int argc, char** argv) {
  char address[XRT_NET_ADDRESS_SIZE];
  snprintf(address, sizeof address, "127.0.0.1:%ld",
           argc > 1 ? number("PORT", argv[1], UINT16_MAX) : 0);
  if (argc > 2) idle_ms = number("IDLE_MS", argv[2], INT32_MAX);
#ifndef _WIN32
  struct rlimit files;
  if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
  }
#endif

  xsocket* listener = xrtNetListen(address);
  xgroupargs where = {.Pool = xrtPoolCreate(1),
                      .Cancel = xrtCancelOnSignal(NULL, &(int){SIGINT}, 1)};
  room = xrtTopicCreate(sizeof(post), false);
  xrtSemaphoreRelease(&speakers, POSTS_PER_TURN);
  if (!listener || !where.Pool || !where.Cancel || !room || !(tasks = xrtGroupCreate(&where)) ||
      !xrtGroupGo(tasks, accept_clients, listener, NULL)) {
    complain();
    return 1;
  }
  printf("listening on %s\n", xrtNetLocalAddress(listener));
  fflush(stdout);

  xrtGroupWait(tasks, NULL);  // Until Ctrl-C has cancelled them all.
  xrtGroupDestroy(tasks);
  xrtPoolDestroy(where.Pool);
  xrtTopicDestroy(room);
  xrtCancelDestroy(where.Cancel);
  xrtNetDestroy(listener);
  puts("stopped");
  return 0;
}
