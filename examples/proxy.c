// A TCP proxy: it joins each client of LISTEN to a new connection to TARGET.
//
//   proxy LISTEN TARGET    such as: proxy :8080 localhost:80
//
// Each direction of each connection is a task on a pool. On SIGTERM or Ctrl-C it stops accepting,
// and gives the connections three seconds to finish.

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "xrt/net/net.h"
#include "xrt/select/select.h"
#include "xrt/task/case.h"

enum { BUFFER_SIZE = 32 << 10, DIAL_MS = 10000, RETRY_MS = 100, GRACE_MS = 3000 };

static const char* target;
static xgroup* connections;

static bool complain(const char* subject) {
  fprintf(stderr, "proxy: %s: %s\n", subject, xrtErrorMessage(xrtGetError()));
  return false;
}

static void require(bool succeeded, const char* subject) {
  if (!succeeded && !complain(subject)) exit(1);
}

typedef struct {
  xsocket *from, *to;
} direction;

// Fails, and so cancels the other direction, if its input breaks off. If only its output does, the
// other may still have an answer to pass on.
static void* forward(void* data) {
  direction* self = data;
  char buffer[BUFFER_SIZE];
  for (size_t size;;) {
    xwaitresult read =
        xrtNetRead(self->from, buffer, sizeof buffer, &size, XRT_DEADLINE_NEVER, NULL);
    if (read == XWAIT_CLOSED) break;
    if (read != XWAIT_OK) return self;
    if (xrtNetWrite(self->to, buffer, size, &size, XRT_DEADLINE_NEVER, NULL) != XWAIT_OK)
      return NULL;
  }
  xrtNetShutdown(self->to);  // Passes the half-close on.
  return NULL;
}

static void join(xsocket* client, xsocket* server) {
  direction up = {client, server}, down = {server, client};
  xgroup* both = xrtGroupCreate(NULL);
  bool has_started =
      both && xrtGroupGo(both, forward, &up, NULL) && xrtGroupGo(both, forward, &down, NULL);
  if (!has_started || xrtGroupWait(both, NULL) != XWAIT_OK) {
    xrtNetAbort(client);  // So that neither end takes what it has got for all there is.
    xrtNetAbort(server);
  }
  xrtGroupDestroy(both);
}

static void* serve(void* client) {
  xsocket* server;
  xwaitresult dialled = xrtNetDial(target, &server, xrtDeadlineAfter(DIAL_MS), NULL);
  if (dialled == XWAIT_OK) join(client, server);
  if (dialled == XWAIT_ERROR) complain(target);
  if (dialled == XWAIT_TIMEOUT) fprintf(stderr, "proxy: %s does not answer\n", target);
  xrtNetDestroy(server);
  xrtNetDestroy(client);
  return NULL;
}

static void* accept_clients(void* listener) {
  xsocket* client;
  for (xwaitresult result;
       (result = xrtNetAccept(listener, &client, XRT_DEADLINE_NEVER, NULL)) != XWAIT_CANCELLED;) {
    if (result == XWAIT_OK && xrtGroupGo(connections, serve, client, NULL)) continue;
    complain("a new client");  // Out of descriptors or memory: those who are here may yet leave.
    xrtNetDestroy(client);
    xrtCoSleep(RETRY_MS);
  }
  return NULL;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: proxy LISTEN TARGET, such as: proxy :8080 localhost:80\n", stderr);
    return 2;
  }
  target = argv[2];
  require(xrtNetCheckAddress(target), target);
  xsocket* listener = xrtNetListen(argv[1]);
  require(listener, argv[1]);
  xcancel* stop = xrtCancelOnSignal(NULL, (int[]){SIGINT, SIGTERM}, 2);
  xpool* pool = xrtPoolCreate(0);
  require(stop && pool, "starting");
  xgroup* acceptor = xrtGroupCreate(&(xgroupargs){.Pool = pool, .Cancel = stop});
  connections = xrtGroupCreate(&(xgroupargs){.Pool = pool});
  require(acceptor && connections && xrtGroupGo(acceptor, accept_clients, listener, NULL),
          "starting");
  printf("listening on %s\n", xrtNetLocalAddress(listener));
  fflush(stdout);

  xrtGroupWait(acceptor, NULL);  // Until a signal cancels it.
  xrtNetDestroy(listener);
  xrtChannelSelectFor((xchannelcase[]){xrtGroupCaseDone(connections)}, 1, GRACE_MS);
  xrtGroupDestroy(connections);  // Cancels those that are left.
  xrtGroupDestroy(acceptor);
  xrtPoolDestroy(pool);
  xrtCancelDestroy(stop);
  return 0;
}
