// The concurrent prime sieve: a chain of coroutines, each of which keeps one prime's multiples out.
//
//   sieve [LIMIT]   prints the primes up to LIMIT, by default 100

#include <stdio.h>
#include <stdlib.h>

#include "xrt/cosched/channel.h"

static uintptr_t limit = 100;

static void require(bool succeeded) {
  if (succeeded) return;
  fprintf(stderr, "sieve: %s\n", xrtErrorMessage(xrtGetError()));
  exit(1);
}

static void* filter(void* input);

// Starts the next link of the chain, and returns the channel that feeds it.
static xchannel* extend(void) {
  xchannel* channel = xrtChannelCreate(0);
  require(channel && xrtCoGo(xrtCoSchedCurrent(), filter, channel, NULL));
  return channel;
}

// Whatever comes first has passed every earlier filter, so it is prime.
static void* filter(void* input) {
  void* prime;
  if (xrtChannelRecvAwait(input, &prime) == XWAIT_OK) {
    printf("%zu\n", (size_t)prime);
    xchannel* output = extend();
    for (void* number; xrtChannelRecvAwait(input, &number) == XWAIT_OK;) {
      if ((uintptr_t)number % (uintptr_t)prime != 0) xrtChannelSendAwait(output, number);
    }
    xrtChannelClose(output);
  }
  xrtChannelDestroy(input);  // Whoever has seen the close may free the channel.
  return NULL;
}

static void* generate(void* unused) {
  xchannel* output = extend();
  for (uintptr_t number = 2; number <= limit; number++) xrtChannelSendAwait(output, (void*)number);
  xrtChannelClose(output);
  return unused;
}

int main(int argc, char** argv) {
  char* end = NULL;
  if (argc > 1) limit = strtoul(argv[1], &end, 10);
  if (argc > 2 || (end && (end == argv[1] || *end)) || limit > 1000000) {
    fputs("usage: sieve [LIMIT], where LIMIT is a number up to 1000000\n", stderr);
    return 2;
  }
  xcosched* sched = xrtCoSchedCreate();
  require(sched && xrtCoGo(sched, generate, NULL, NULL) && xrtCoSchedRun(sched));
  return !xrtCoSchedDestroy(sched);
}
