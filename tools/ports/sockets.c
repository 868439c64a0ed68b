// Uses the socket calls whose structures differ between libcs and word sizes. It is not a part of
// smoke.c, which has to link statically without glibc's warning about getaddrinfo().

#undef NDEBUG

#include <assert.h>
#include <string.h>

#include "xrt/net/net.h"

static const xnetbuffer parts[] = {{"one ", 4}, {NULL, 0}, {"two", 3}};

static xdeadline in_time(void) { return xrtDeadlineAfter(30000); }

static void a_connection_carries_buffers_and_an_end(void) {
  xsocket *listener = xrtNetListen("127.0.0.1:0"), *client, *server;
  assert(xrtNetDial(xrtNetLocalAddress(listener), &client, in_time(), NULL) == XWAIT_OK);
  assert(xrtNetAccept(listener, &server, in_time(), NULL) == XWAIT_OK);
  assert(strcmp(xrtNetPeerAddress(server), xrtNetLocalAddress(client)) == 0);

  char text[4];
  size_t done;
  assert(xrtNetRead(server, text, 4, &done, xrtDeadlineAfter(1), NULL) == XWAIT_TIMEOUT);
  assert(xrtNetWriteBuffers(client, parts, 3, &done, in_time(), NULL) == XWAIT_OK && done == 7);
  assert(xrtNetShutdown(client));
  assert(xrtNetRead(server, text, 4, &done, in_time(), NULL) == XWAIT_OK);
  assert(done == 4 && memcmp(text, "one ", 4) == 0);
  assert(xrtNetRead(server, text, 4, &done, in_time(), NULL) == XWAIT_OK);
  assert(done == 3 && memcmp(text, "two", 3) == 0);
  assert(xrtNetRead(server, text, 4, &done, in_time(), NULL) == XWAIT_CLOSED);
  assert(xrtNetDestroy(server) && xrtNetDestroy(client) && xrtNetDestroy(listener));
}

static void a_datagram_has_its_sender_and_says_if_it_was_cut(void) {
  xsocket *server = xrtNetListenUdp("127.0.0.1:0"), *client;
  assert(xrtNetDialUdp(xrtNetLocalAddress(server), &client, in_time(), NULL) == XWAIT_OK);

  char text[5];
  size_t done;
  xnetdatagram datagram;
  assert(xrtNetWriteBuffers(client, parts, 3, &done, in_time(), NULL) == XWAIT_OK && done == 7);
  assert(xrtNetRecvFrom(server, text, 5, &datagram, in_time(), NULL) == XWAIT_OK);
  assert(datagram.Truncated && datagram.Size == 5 && memcmp(text, "one t", 5) == 0);
  assert(xrtNetSendTo(server, "ok", 2, datagram.From, in_time(), NULL) == XWAIT_OK);
  assert(xrtNetRead(client, text, 5, &done, in_time(), NULL) == XWAIT_OK);
  assert(done == 2 && memcmp(text, "ok", 2) == 0);
  assert(xrtNetDestroy(client) && xrtNetDestroy(server));
}

static void* use_sockets(void* unused) {
  a_connection_carries_buffers_and_an_end();
  a_datagram_has_its_sender_and_says_if_it_was_cut();
  return unused;
}

// A thread and a coroutine wait in different ways.
int main(void) {
  use_sockets(NULL);
  xcosched* sched = xrtCoSchedCreate();
  assert(xrtCoGo(sched, use_sockets, NULL, NULL));
  assert(xrtCoSchedRun(sched) && xrtCoSchedDestroy(sched));
}
