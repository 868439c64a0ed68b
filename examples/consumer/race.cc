// Links select for coroutines, without threads' select or events: the first of two replies wins.

#include <cstdio>

#include "xrt/cosched/select.h"

static xchannel *slow, *fast;

static void* Ask(void* /*unused*/) {
  void* reply = nullptr;
  xchannelcase cases[] = {xrtChannelCaseRecv(slow, &reply), xrtChannelCaseRecv(fast, &reply)};
  std::printf("case %zu won\n", xrtChannelSelectAwait(cases, 2).Index);
  return reply;
}

static void* Reply(void* channel) {
  xrtChannelSendAwait(static_cast<xchannel*>(channel), nullptr);
  return nullptr;
}

int main() {
  slow = xrtChannelCreate(0);
  fast = xrtChannelCreate(0);
  xcosched* sched = xrtCoSchedCreate();
  bool ran = slow && fast && xrtCoGo(sched, Ask, nullptr, nullptr) &&
             xrtCoGo(sched, Reply, fast, nullptr) && xrtCoSchedRun(sched);
  return !(ran && xrtCoSchedDestroy(sched) && xrtChannelDestroy(slow) && xrtChannelDestroy(fast));
}
