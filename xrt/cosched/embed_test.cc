#include "xrt/cosched/embed.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <uv.h>

#include "xrt/cosched/io.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/socket.h"

namespace xrt_testing {
namespace {

class Embed : public testing::Test {
 protected:
  bool IsReadable(int milliseconds = 0) {
    pollfd query = {fd_, POLLIN, 0};
    return poll(&query, 1, milliseconds) == 1;
  }

  // Steps as a host would, and returns whether that lets it sleep again soon.
  bool CalmsDown() {
    for (int i = 0; i < 4 && IsReadable(); i++) xrtCoSchedStep(sched_);
    return !IsReadable(20);
  }

  Scheduler sched_;
  int fd_ = xrtCoSchedFd(sched_);
};

TEST_F(Embed, IsReadableJustWhileThereIsWork) {
  EXPECT_EQ(xrtCoSchedFd(sched_), fd_);
  EXPECT_FAILS(xrtCoSchedFd(nullptr), -1, XERR_ARGUMENT);
  xcoro* parked = nullptr;
  std::function<void()> kinds_of_work[] = {
      [&] { parked = sched_.Spawn([] { xrtCoYield(), xrtCoParkFor(kHour), xrtCoPark(); }); },
      [&] { xrtCoWake(parked); }, [&] { sched_.Post([] {}); },
      [&] { Thread([&] { xrtCoCancel(parked); }).Join(); }};
  for (auto& give_work : kinds_of_work) {
    EXPECT_FALSE(IsReadable());
    give_work();
    do {
      EXPECT_TRUE(IsReadable());
      EXPECT_EQ(xrtCoSchedStep(sched_), XWAIT_OK);
    } while (IsReadable());
    EXPECT_NE(xrtCoSchedStep(sched_), XWAIT_OK);
  }
}

TEST_F(Embed, ADescriptorThatPollsReadyAndIsNotDoesNotKeepTheHostAwake) {
  Descriptor counter(eventfd(1, 0));
  sched_.Spawn([&] {
    uint64_t too_much = UINT64_MAX - 1;
    size_t done;
    EXPECT_EQ(xrtCoFdWrite(counter, &too_much, sizeof too_much, &done, XRT_DEADLINE_NEVER),
              XWAIT_OK);
  });
  EXPECT_TRUE(CalmsDown());
  eventfd_t taken;
  EXPECT_EQ(eventfd_read(counter, &taken), 0);
  EXPECT_TRUE(CalmsDown());
  EXPECT_EQ(xrtCoSchedAlive(sched_), 0U);
}

// The kernel keeps the registration while a copy is open, and it can no longer be taken back.
TEST_F(Embed, NorDoesOneThatWasClosedBehindTheSchedulersBack) {
  SocketPair pair;
  Descriptor copy(dup(pair.near));
  xcoro* reader = sched_.Spawn([&] { xrtCoFdWaitReadable(pair.near, XRT_DEADLINE_NEVER); });
  EXPECT_TRUE(CalmsDown());
  pair.near.Reset();
  xrtCoCancel(reader);
  EXPECT_TRUE(CalmsDown());
  pair.far.Reset();
  EXPECT_TRUE(CalmsDown());
}

TEST_F(Embed, CanStillBeRunByItself) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  sched_.Spawn([&] { xrtCoSleep(1), xrtCoSleep(1), close(ends[1]); });
  sched_.Spawn([&] { EXPECT_EQ(xrtCoFdWaitReadable(ends[0], XRT_DEADLINE_NEVER), XWAIT_OK); });
  xrtCoSchedStep(sched_);
  sched_.Run();
  EXPECT_FALSE(IsReadable());
  close(ends[0]);
}

TEST_F(Embed, RunsInsideLibuv) {
  struct State {
    xcosched* sched;
    int ends[2];
    uv_timer_t timer;
  } state = {sched_, {}, {}};
  ASSERT_EQ(pipe(state.ends), 0);
  uv_loop_t loop;
  uv_poll_t watcher;
  ASSERT_TRUE(uv_loop_init(&loop) == 0 && uv_poll_init(&loop, &watcher, fd_) == 0 &&
              uv_timer_init(&loop, &state.timer) == 0);
  watcher.data = state.timer.data = &state;
  std::string log;
  sched_.Spawn([&] {
    if (xrtCoSleep(2) == XWAIT_OK) log += "timer ";
    uv_timer_start(
        &state.timer, [](uv_timer_t* timer) { close(static_cast<State*>(timer->data)->ends[1]); },
        1, 0);
    if (xrtCoFdWaitReadable(state.ends[0], XRT_DEADLINE_NEVER) == XWAIT_OK) log += "descriptor ";
    Thread other([self = xrtCoCurrent()] { xrtCoWake(self); });
    if (xrtCoPark() == XWAIT_OK) log += "thread";
  });
  uv_poll_start(&watcher, UV_READABLE, [](uv_poll_t* self, int /*status*/, int /*events*/) {
    auto* shared = static_cast<State*>(self->data);
    xrtCoSchedStep(shared->sched);
    if (xrtCoSchedAlive(shared->sched) != 0) return;
    uv_close(reinterpret_cast<uv_handle_t*>(self), nullptr);
    uv_close(reinterpret_cast<uv_handle_t*>(&shared->timer), nullptr);
  });
  uv_run(&loop, UV_RUN_DEFAULT);
  EXPECT_EQ(uv_loop_close(&loop), 0);
  EXPECT_EQ(log, "timer descriptor thread");
  close(state.ends[0]);
}

}  // namespace
}  // namespace xrt_testing
