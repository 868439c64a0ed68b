// A chat server on 127.0.0.1: every line from a client goes to all clients.
//
//   chat [PORT [IDLE_MS]]   by default a free port, which it prints, and five minutes
//
// Each core has a shard: a scheduler that accepts connections, and an inbox.
//
//   a client's reader --> every shard's inbox --> that shard's dispatcher --> its clients' outboxes
//                                                                         --> each client's writer
//
// A full inbox slows the readers down. A full outbox drops its client, so that one who does not
// read holds nobody up. Ctrl-C cancels one token, from which every coroutine descends.

#undef _GNU_SOURCE
#define _GNU_SOURCE

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "xrt/cosched/batch.h"
#include "xrt/cosched/channel.h"
#include "xrt/cosched/io.h"

enum { MAX_LINE = 1024, INBOX = 256, OUTBOX = 256, BATCH = 32, FLUSH_MS = 1000, RETRY_MS = 100 };

typedef struct {
  atomic_size_t references;
  size_t size;
  char text[];
} message;

typedef struct client {
  struct client *next, **link;  // In its shard's list; `link` is what points to it.
  int fd;
  xchannel* outbox;
  xcoro* reader;  // Owns the client; cancelling it ends the connection.
} client;

typedef struct {
  pthread_t thread;
  xchannel* inbox;
  client* clients;
} shard;

static shard shards[CPU_SETSIZE];
static int shard_count, listener;
static long idle_ms = 300000;
static xcancel* stop;
static _Thread_local shard* own_shard;

static void complain(void) { fprintf(stderr, "chat: %s\n", xrtErrorMessage(xrtGetError())); }

static void require(bool succeeded) {
  if (succeeded) return;
  xrtGetError() ? complain() : perror("chat");
  exit(1);
}

static message* compose(const char* text, size_t size) {
  message* line = malloc(sizeof *line + size);
  require(line);
  line->references = 1;
  line->size = size;
  memcpy(line->text, text, size);
  return line;
}

static void release(void* item, void* unused) {
  (void)unused;
  if (--((message*)item)->references == 0) free(item);
}

static void deliver(client* to, message* line) {
  line->references++;
  if (xrtChannelTrySend(to->outbox, line) == XCHANNEL_OK) return;
  line->references--;
  xrtCoCancel(to->reader);
}

static void tell(client* to, const char* text) {
  message* line = compose(text, strlen(text));
  if (xrtChannelTrySend(to->outbox, line) != XCHANNEL_OK) free(line);
}

static void broadcast(const char* text, size_t size) {
  message* line = compose(text, size);
  for (int i = 0; i < shard_count; i++) {
    line->references++;
    if (xrtChannelSendAwait(shards[i].inbox, line) != XWAIT_OK) line->references--;
  }
  release(line, NULL);
}  // NOLINT(clang-analyzer-unix.Malloc): it cannot follow an atomic count to zero.

static void* dispatch(void* data) {
  shard* self = data;
  void* lines[BATCH];
  // Yielding gives the writers their turn, so an outbox fills only when its socket is full.
  for (size_t count;
       xrtCoYield() == XWAIT_OK && xrtChannelRecvManyAwait(self->inbox, lines, BATCH, &count,
                                                           XRT_DEADLINE_NEVER) == XWAIT_OK;) {
    for (client* each = self->clients; each; each = each->next) {
      for (size_t i = 0; i < count; i++) deliver(each, lines[i]);
    }
    for (size_t i = 0; i < count; i++) release(lines[i], NULL);
  }
  return NULL;
}

static void* write_lines(void* data) {
  client* self = data;
  void* lines[BATCH];
  char buffer[BATCH * MAX_LINE];
  for (size_t count; xrtChannelRecvManyAwait(self->outbox, lines, BATCH, &count,
                                             XRT_DEADLINE_NEVER) == XWAIT_OK;) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
      const message* line = lines[i];
      memcpy(buffer + size, line->text, line->size);
      size += line->size;
      release(lines[i], NULL);
    }
    if (xrtCoFdWrite(self->fd, buffer, size, &size, XRT_DEADLINE_NEVER) != XWAIT_OK) break;
  }
  xrtCoCancel(self->reader);
  return NULL;
}

static void read_lines(client* self) {
  char buffer[MAX_LINE];
  xwaitresult result = XWAIT_OK;
  // A read that is ready neither yields nor notices the token; the yield does both.
  for (size_t used = 0, count; result == XWAIT_OK && xrtCoYield() == XWAIT_OK;) {
    result = xrtCoFdRead(self->fd, buffer + used, sizeof buffer - used, &count,
                         xrtDeadlineAfter(idle_ms));
    char *start = buffer, *end = buffer + used + count;
    for (char* newline; (newline = memchr(start, '\n', (size_t)(end - start)));
         start = newline + 1) {
      broadcast(start, (size_t)(newline + 1 - start));
    }
    used = (size_t)(end - start);
    memmove(buffer, start, used);
    if (used == sizeof buffer) {
      tell(self, "* a line may have 1024 bytes at most\n");
      return;
    }
  }
  if (result == XWAIT_TIMEOUT) tell(self, "* idle for too long\n");
}

static void enter_room(client* self) {
  self->link = &own_shard->clients;
  self->next = own_shard->clients;
  if (self->next) self->next->link = &self->next;
  own_shard->clients = self;
}

static void leave_room(client* self) {
  *self->link = self->next;
  if (self->next) self->next->link = self->link;
}

static void converse(client* self) {
  xcancel* token = xrtCoCancelToken(self->reader);
  xcoro* writer = xrtCoSpawn(xrtCoSchedCurrent(), write_lines, self,
                             &(xcoroargs){.Cancel = token, .Name = "writer"});
  xrtCancelDestroy(token);
  if (!writer) {
    complain();
    return;
  }
  enter_room(self);
  tell(self, "* welcome\n");
  read_lines(self);
  leave_room(self);

  xrtChannelClose(self->outbox);
  xrtCoShield(true);  // The writer uses `self`, so we must outlive it even when cancelled.
  if (xrtCoJoinFor(writer, FLUSH_MS) != XWAIT_OK) xrtCoCancel(writer);
  xrtCoJoin(writer);
  xrtCoDestroy(writer);
}

static void* serve(void* fd) {
  client self = {
      .fd = (int)(intptr_t)fd, .outbox = xrtChannelCreate(OUTBOX), .reader = xrtCoCurrent()};
  if (self.outbox && xrtChannelSetDrop(self.outbox, release, NULL)) {
    converse(&self);
  } else {
    complain();
  }
  xrtChannelDestroy(self.outbox);
  xrtCoFdClose(self.fd);
  return NULL;
}

static void* accept_clients(void* unused) {
  xcoroargs args = {.Cancel = stop, .Name = "reader"};
  for (int fd; xrtCoYield() == XWAIT_OK;) {
    xwaitresult result = xrtCoFdAccept(listener, &fd, XRT_DEADLINE_NEVER);
    if (result == XWAIT_CANCELLED ||
        (result == XWAIT_OK && xrtCoGo(xrtCoSchedCurrent(), serve, (void*)(intptr_t)fd, &args)))
      continue;
    complain();  // Out of descriptors or memory: those who are here may yet leave.
    if (fd >= 0) close(fd);
    xrtCoSleep(RETRY_MS);
  }
  return unused;
}

static void* run_shard(void* self) {
  own_shard = self;
  xcosched* sched = xrtCoSchedCreate();
  require(sched &&
          xrtCoGo(sched, dispatch, self, &(xcoroargs){.Cancel = stop, .Name = "dispatcher"}) &&
          xrtCoGo(sched, accept_clients, NULL, &(xcoroargs){.Cancel = stop, .Name = "acceptor"}) &&
          xrtCoSchedRun(sched) && xrtCoSchedDestroy(sched));
  return NULL;
}

static long number(const char* name, const char* text, long max) {
  char* end;
  long value = strtol(text, &end, 10);
  if (end != text && !*end && value >= 0 && value <= max) return value;
  fprintf(stderr, "chat: %s is no number from 0 to %ld\nusage: chat [PORT [IDLE_MS]]\n", name, max);
  exit(2);
}

static void listen_on(uint16_t port) {
  struct rlimit files;
  require(getrlimit(RLIMIT_NOFILE, &files) == 0);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  struct sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  listener = socket(AF_INET, SOCK_STREAM, 0);
  // Connections inherit TCP_NODELAY. The writers gather lines themselves, and need no help.
  require(listener >= 0 &&
          setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
          setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
          bind(listener, (struct sockaddr*)&address, size) == 0 &&
          listen(listener, SOMAXCONN) == 0 &&
          getsockname(listener, (struct sockaddr*)&address, &size) == 0);
  printf("listening on 127.0.0.1:%d\n", ntohs(address.sin_port));
  fflush(stdout);
}

int main(int argc, char** argv) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  if (argc > 2) idle_ms = number("IDLE_MS", argv[2], INT32_MAX);
  listen_on(argc > 1 ? (uint16_t)number("PORT", argv[1], UINT16_MAX) : 0);

  cpu_set_t cores;
  require(sched_getaffinity(0, sizeof cores, &cores) == 0 && (stop = xrtCancelCreate()));
  shard_count = CPU_COUNT(&cores);
  for (int i = 0; i < shard_count; i++) {
    require((shards[i].inbox = xrtChannelCreate(INBOX)) &&
            xrtChannelSetDrop(shards[i].inbox, release, NULL));
  }
  for (int i = 0; i < shard_count; i++)
    require((errno = pthread_create(&shards[i].thread, NULL, run_shard, &shards[i])) == 0);

  sigwait(&signals, &(int){0});
  xrtCancelRequest(stop);
  for (int i = 0; i < shard_count; i++) pthread_join(shards[i].thread, NULL);
  for (int i = 0; i < shard_count; i++) xrtChannelDestroy(shards[i].inbox);
  xrtCancelDestroy(stop);
  close(listener);
  puts("stopped");
  return 0;
}
