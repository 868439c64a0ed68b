// A program that uses //xrt/channel and nothing else.

#include "xrt/channel/channel.h"

int main(void) {
  xchannel* channel = xrtChannelCreate(1);
  void* item = NULL;
  xrtChannelSend(channel, &item);
  xrtChannelClose(channel);
  return xrtChannelRecv(channel, &item) != XWAIT_OK || item != &item || !xrtChannelDestroy(channel);
}
