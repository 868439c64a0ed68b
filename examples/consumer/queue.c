// Links the channel and nothing else: here, a queue in static storage.

#include <stdio.h>

#include "xrt/channel/channel.h"

static xchannel queue;
static void* ring[2];

int main(void) {
  if (!xrtChannelInitBuffer(&queue, ring, 2)) return 1;
  int accepted = 0;
  while (xrtChannelTrySend(&queue, "job") == XCHANNEL_OK) accepted++;
  printf("accepted %d\n", accepted);
  return !xrtChannelUnit(&queue);
}
