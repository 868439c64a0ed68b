#include <pthread.h>

#include "xrt/cosched/sim.h"
#include "xrt/testing/dump.h"
#include "xrt/testing/task.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_TASK_OFFLOAD);

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

// A call whose function blocks until its gate is opened, and what became of it.
struct Job {
  Gate* gate = nullptr;
  std::atomic<int> thread = 0;     // That ran the function.
  std::atomic<int> abandoned = 0;  // How often.

  xwaitresult Offload(bool abandons, xdeadline deadline = kNever, xcancel* token = nullptr) {
    void* result = kUntouched;
    xwaitresult outcome =
        xrtOffload(Run, this, &result, abandons ? Abandon : nullptr, deadline, token);
    EXPECT_EQ(result, outcome == XWAIT_OK ? this : kUntouched);
    return outcome;
  }

  static void* Run(void* data) {
    auto* self = static_cast<Job*>(data);
    if (self->gate) self->gate->Wait();
    self->thread = ThreadId();
    return self;
  }

  static void Abandon(void* data, void* result, bool ran) {
    auto* self = static_cast<Job*>(data);
    EXPECT_EQ(ran, self->thread != 0);
    EXPECT_EQ(result, ran ? data : nullptr);
    self->abandoned++;
  }
};

TEST(Offload, RunsOnAnotherThreadThatEndsWhenIdle) {
  Job job;
  EXPECT_EQ(job.Offload(true), XWAIT_OK);
  EXPECT_TRUE(job.thread != ThreadId() && job.abandoned == 0);
  EXPECT_EQ(xrtOffload(Return, nullptr, nullptr, nullptr, kNever, nullptr), XWAIT_OK);
  WaitUntil([&] { return !ThreadExists(job.thread); });
  EXPECT_EQ(job.Offload(false), XWAIT_OK);
}

TEST(Offload, SuspendsACoroutineAndWithNoAbandonIsAlwaysWaitedFor) {
  Scheduler sched;
  Gate gate;
  Job job = {&gate};
  Token token;
  xcoro* caller = sched.Spawn([&] { EXPECT_EQ(job.Offload(false, kNever, token), XWAIT_OK); });
  sched.Settle();
  EXPECT_EQ(Dump(sched), "1 coroutine\n#1: offload with data " + Address(&job) + "; no deadline\n");
  gate.AwaitWaiters(1);
  xrtCancelRequest(token);
  xrtCoCancel(caller);
  sched.Settle();
  EXPECT_EQ(xrtCoSchedAlive(sched), 1U);
  gate.Open();
  sched.Run();
}

TEST(Offload, WithAnAbandonTheCallerLeavesByEitherTokenOrItsDeadline) {
  enum { kGivenToken, kOwnToken, kDeadline };
  for (int how : {kGivenToken, kOwnToken, kDeadline}) {
    Scheduler sched;
    Gate gate;
    Job job = {&gate};
    Token token;
    xcoro* caller = sched.Spawn([&] {
      EXPECT_EQ(job.Offload(true, how == kDeadline ? xrtDeadlineAfter(20) : kNever, token),
                how == kDeadline ? XWAIT_TIMEOUT : XWAIT_CANCELLED);
    });
    sched.Settle();
    if (how != kDeadline) gate.AwaitWaiters(1);
    if (how == kGivenToken) xrtCancelRequest(token);
    if (how == kOwnToken) xrtCoCancel(caller);
    sched.Run();
    EXPECT_TRUE(how == kDeadline || job.abandoned == 0);
    gate.Open();
    WaitUntil([&] { return job.abandoned == 1; });
  }
}

TEST(Offload, ACallThatComesTooLateOrFailsRunsNothing) {
  Job job;
  Token token;
  xrtCancelRequest(token);
  EXPECT_EQ(job.Offload(false, 0), XWAIT_TIMEOUT);
  EXPECT_EQ(job.Offload(true, 0), XWAIT_TIMEOUT);
  EXPECT_EQ(job.Offload(true, 0, token), XWAIT_CANCELLED);
  EXPECT_EQ(job.abandoned, 2);
  EXPECT_FAILS(xrtOffload(nullptr, &job, nullptr, Job::Abandon, kNever, nullptr), XWAIT_ERROR,
               XERR_ARGUMENT);
  FailAllocation failure;
  EXPECT_FAILS(job.Offload(true), XWAIT_ERROR, XERR_MEMORY);
  EXPECT_TRUE(job.abandoned == 2 && job.thread == 0);
}

TEST(Offload, AShieldedCoroutineIgnoresItsTokenAndASimulationRunsItInPlace) {
  Scheduler sched(xrtCoSchedCreateSim(1));
  xrtCoCancel(sched.Spawn([] {
    Job job;
    EXPECT_EQ(job.Offload(false), XWAIT_CANCELLED);
    xrtCoShield(true);
    EXPECT_EQ(job.Offload(true), XWAIT_OK);
    EXPECT_EQ(job.thread, ThreadId());
  }));
  sched.Run();
}

TEST(Offload, Beyond512CallsQueueAndMayBeWithdrawn) {
  static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;  // So many would poll too much.
  static std::atomic<int> started;
  xcoroproc block = [](void* data) {
    started++;
    pthread_rwlock_rdlock(&gate);
    pthread_rwlock_unlock(&gate);
    return data;
  };
  started = 0;
  pthread_rwlock_wrlock(&gate);
  Scheduler sched;
  for (int i = 0; i < 520; i++) {
    sched.Spawn([&] {
      EXPECT_EQ(xrtOffload(block, nullptr, nullptr, nullptr, kNever, nullptr), XWAIT_OK);
    });
  }
  sched.Settle();
  WaitUntil([] { return started == 512; });
  for (bool abandons : {false, true}) {
    Job job;
    EXPECT_EQ(job.Offload(abandons, xrtDeadlineAfter(10)), XWAIT_TIMEOUT);
    EXPECT_TRUE(job.thread == 0 && job.abandoned == abandons);
  }
  EXPECT_EQ(started, 512);
  pthread_rwlock_unlock(&gate);
  sched.Run();
  EXPECT_EQ(started, 520);
}

}  // namespace
}  // namespace xrt_testing
