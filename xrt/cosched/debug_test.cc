// Simulations and dumps.

#include <unistd.h>

#include <set>

#include "xrt/cosched/dump.h"
#include "xrt/cosched/io.h"
#include "xrt/cosched/select.h"
#include "xrt/cosched/sim.h"
#include "xrt/select/select.h"
#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/dump.h"

namespace xrt_testing {
namespace {

constexpr xdeadline kStart = 1000 * kMillisecond;

TEST(Sim, ItsClockIsVirtualWhileItRuns) {
  Scheduler sched(xrtCoSchedCreateSim(1));
  Channel channel;
  sched.Spawn([&] {
    void* out;
    EXPECT_EQ(xrtMonotonicNow(), kStart);
    EXPECT_EQ(xrtCoSleep(kHour), XWAIT_OK);
    EXPECT_EQ(xrtChannelRecvAwaitFor(channel, &out, kHour), XWAIT_TIMEOUT);
    EXPECT_EQ(xrtChannelRecvFor(channel, &out, kHour), XWAIT_TIMEOUT);
    EXPECT_EQ(xrtMonotonicNow(), kStart + 3 * kHour * kMillisecond);
  });
  EXPECT_EQ(xrtCoSchedPollFor(sched, 0), XWAIT_OK);
  EXPECT_EQ(xrtCoSchedPollFor(sched, kHour - 1), XWAIT_TIMEOUT);
  sched.Run();
  xdeadline real = xrtMonotonicNow();
  WaitUntil([&] { return xrtMonotonicNow() != real; });
}

TEST(Sim, SleepersWakeInTheOrderOfTheirDeadlines) {
  Scheduler sched(xrtCoSchedCreateSim(1));
  int woken = 0;
  for (int i = 0; i < 101; i++) {
    sched.Spawn([&, rank = i * 37 % 101] {
      xrtCoSleep(1 + rank);
      EXPECT_EQ(woken++, rank);
    });
  }
  sched.Run();
}

TEST(Sim, BusyCoroutinesStarveNoTimer) {
  Scheduler sched(xrtCoSchedCreateSim(1));
  bool done = false;
  sched.Spawn([&] { done = xrtCoSleep(1) == XWAIT_OK; });
  sched.Spawn([&] {
    while (!done) xrtCoYield();
  });
  sched.Run();
}

std::string Trace(uint64_t seed, int parties, int selects) {
  Scheduler sched(xrtCoSchedCreateSim(seed));
  Channel closed;
  xrtChannelClose(closed);
  std::vector<xchannelcase> cases(3, xrtChannelCaseSend(closed, nullptr));
  std::string trace;
  for (int party = 0; party < parties; party++) {
    sched.Spawn([&, party] {
      trace += static_cast<char>('a' + party);
      for (int i = 0; i < selects; i++, xrtCoYield())
        trace += std::to_string(xrtChannelSelectAwait(cases.data(), 3).Index);
    });
  }
  sched.Run();
  return trace;
}

TEST(Sim, ASeedReplaysExactlyAndSeedsCoverEveryOrderAndChoice) {
  std::set<std::string> orders, choices;
  for (uint64_t seed = 0; seed < 60; seed++) {
    std::string trace = Trace(seed, 4, 5);
    Thread([&] { EXPECT_EQ(Trace(seed, 4, 5), trace); }).Join();
    orders.insert(Trace(seed, 3, 0));
    choices.insert(Trace(seed, 1, 1));
  }
  EXPECT_EQ(orders.size(), 6U);
  EXPECT_EQ(choices.size(), 3U);
}

// Outside a simulation it would spin first, and draw a number each time round.
TEST(Sim, ABlockingSelectLeavesTheRunTheSame) {
  Channel idle(4);
  void* out;
  std::vector<xchannelcase> cases(9, xrtChannelCaseRecv(idle, &out));
  std::set<std::string> traces;
  for (int run = 0; run < 300; run++) {
    Scheduler sched(xrtCoSchedCreateSim(42));
    std::string trace;
    sched.Spawn([&] { xrtChannelSelectFor(cases.data(), cases.size(), 10); });
    for (char name : {'a', 'b', 'c'}) {
      sched.Spawn([&, name] {
        for (int i = 0; i < 10; i++, xrtCoYield()) trace += name;
      });
    }
    sched.Run();
    traces.insert(trace);
  }
  EXPECT_EQ(traces.size(), 1U);
}

TEST(Sim, ADeadlockFailsTheRunAndTheDumpShowsIt) {
  Scheduler sched(xrtCoSchedCreateSim(1));
  Channel ping, pong(1, {1});
  xrtChannelSetName(ping, "ping");
  xrtChannelSetName(pong, "pong");
  void* out;
  sched.Spawn([&] { xrtChannelRecvAwait(ping, &out); }, Named("left"));
  sched.Spawn([&] { xrtChannelSendAwait(pong, nullptr); }, Named("right"));
  EXPECT_FAILS(xrtCoSchedRun(sched), false, XERR_STATE);
  EXPECT_EQ(Dump(sched),
            "2 coroutines\n"
            "#1 \"left\": receive on channel \"ping\" (0/0); no deadline\n"
            "#2 \"right\": send on channel \"pong\" (1/1); no deadline\n");
  xrtCoSchedClose(sched);
  sched.Run();
}

TEST(Dump, ShowsEveryKindOfWaitAndKeepsNamesAsText) {
  Scheduler sched(xrtCoSchedCreateSim(1));
  Channel jobs(2), unnamed;
  xrtChannelSetName(jobs, "jobs");
  void* out;
  xchannelcase cases[] = {xrtChannelCaseRecv(jobs, &out), xrtChannelCaseNone(),
                          xrtChannelCaseSend(unnamed, nullptr)};
  xcoro* sleeper = sched.Spawn([] { xrtCoSleep(950); }, Named("größe %s \"q\"\n"));
  sched.Spawn([&] { xrtCoJoin(sleeper); });
  xcoro* parked = sched.Spawn([] { xrtCoShield(true), xrtCoParkFor(5); });
  sched.Spawn([&] { xrtChannelSelectAwait(cases, 3); });
  sched.Spawn([] {});
  sched.Settle();
  xrtCoCancel(parked);
  std::string dump;
  sched.Spawn([&] {
    sched.Spawn([] {});
    dump = Dump(sched);
    xrtCoSchedClose(sched);
  });
  sched.Run();
  size_t address = dump.find(kAddressStart);
  ASSERT_NE(address, std::string::npos);
  dump.replace(address, dump.find(' ', address) - address, "ADDRESS");
  EXPECT_EQ(dump, R"(6 coroutines
#1 "größe %s \"q\"\x0a": sleep; deadline in 950 ms
#2: join #1 "größe %s \"q\"\x0a"; no deadline
#3: park; deadline in 5 ms; cancelled; shielded
#4: select: receive on channel "jobs" (0/2), nothing, send on channel ADDRESS (0/0); no deadline
#6: running
#7: ready
)");
}

#ifndef _WIN32
TEST(Dump, ShowsAWaitForADescriptor) {
  Scheduler sched;
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  sched.Spawn([&] { xrtCoFdWaitReadable(ends[0], XRT_DEADLINE_NEVER); });
  sched.Settle();
  EXPECT_EQ(Dump(sched),
            "1 coroutine\n#1: read from descriptor " + std::to_string(ends[0]) + "; no deadline\n");
  close(ends[1]);
  sched.Run();
  close(ends[0]);
}
#endif

TEST(Dump, EscapesWhatCouldSteerATerminalAndWhatIsNotUtf8) {
  for (auto [name, shown] :
       {std::pair{"\x1b[2J\x7f", R"(\x1b[2J\x7f)"},
        {"\xc2\x9bm \xc2\x85", R"(\xc2\x9bm \xc2\x85)"},  // C1 controls,
        {"\x9bm", R"(\x9bm)"},                            // also as bytes,
        {"\xe0\x82\x9b", R"(\xe0\x82\x9b)"},              // and at too great a length.
        {"\xe2\x80\xa8", R"(\xe2\x80\xa8)"},
        {"\xe2\x81\xa7x\xe2\x81\xa9", R"(\xe2\x81\xa7x\xe2\x81\xa9)"},
        {"\xed\xa0\x80 \xf4\x90\x80\x80", R"(\xed\xa0\x80 \xf4\x90\x80\x80)"},
        {"cut\xe2\x82", R"(cut\xe2\x82)"},
        {"Û€ 日本語 🙂", "Û€ 日本語 🙂"}}) {  // These have bytes from 0x80 to 0x9f.
    Scheduler sched;
    sched.Spawn([] {}, Named(name));
    EXPECT_EQ(Dump(sched), std::string("1 coroutine\n#1 \"") + shown + "\": ready\n");
    sched.Run();
  }
}

#ifndef _WIN32
TEST(Dump, WritesWithNothingLockedSoTheStreamMayUseTheChannels) {
  Scheduler sched;
  Channel channel;
  std::string name(5000, 'n');
  xrtChannelSetName(channel, name.c_str());
  void* out;
  sched.Spawn([&] { EXPECT_EQ(xrtChannelRecvAwait(channel, &out), XWAIT_CLOSED); });
  sched.Settle();
  struct Stream {
    xchannel* channel;
    std::string text;
  } stream = {channel, ""};
  auto write = [](void* cookie, const char* bytes, size_t size) {
    auto* self = static_cast<Stream*>(cookie);
    self->text.append(bytes, size);
    if (self->text.find("receive") != std::string::npos) xrtChannelClose(self->channel);
    return static_cast<ssize_t>(size);
  };
  FILE* file = fopencookie(&stream, "w", {nullptr, write, nullptr, nullptr});
  setvbuf(file, nullptr, _IONBF, 0);
  {
    FailAllocation failure;
    EXPECT_FAILS(xrtCoSchedDump(sched, file), false, XERR_MEMORY);
  }
  EXPECT_TRUE(xrtCoSchedDump(sched, file));
  fclose(file);
  EXPECT_EQ(stream.text,
            "1 coroutine\n#1: receive on channel \"" + name + "\" (0/0); no deadline\n");
  sched.Run();
}
#endif

TEST(Dump, ReportsABadStream) {
  Scheduler sched;
  FILE* full = fopen("/dev/full", "w");  // Wine has it too.
  EXPECT_FAILS(xrtCoSchedDump(sched, full), false, XERR_IO);
  EXPECT_FAILS(xrtCoSchedDump(sched, nullptr), false, XERR_ARGUMENT);
  fclose(full);
}

}  // namespace
}  // namespace xrt_testing
