// A program that uses //xrt/cosched:select and nothing else.

#include "xrt/cosched/select.h"

static xchannelresult result = XCHANNEL_ERROR;

static void* await_close(void* channel) {
  void* item;
  xchannelcase only = xrtChannelCaseRecv(channel, &item);
  result = xrtChannelSelectAwait(&only, 1).Result;
  return NULL;
}

int main(void) {
  xchannel* channel = xrtChannelCreate(0);
  xcosched* sched = xrtCoSchedCreate();
  xrtCoGo(sched, await_close, channel, NULL);
  xrtCoSchedStep(sched);
  xrtChannelClose(channel);
  return !xrtCoSchedRun(sched) || result != XCHANNEL_CLOSED || !xrtCoSchedDestroy(sched) ||
         !xrtChannelDestroy(channel);
}
