// The library's own threads where things go wrong: with no memory, no mappings or no more threads,
// and at a fork or an exit. The build routes the library's calls through the __wrap_ functions
// here.

#include <sys/mman.h>

#include "xrt/testing/dump.h"
#include "xrt/testing/process.h"
#include "xrt/testing/task.h"
#include "xrt/xrt.h"

namespace {

// Lets so many calls succeed, on any thread, and fails the next `count`.
struct Fault {
  std::atomic<int64_t> until_failure = 0, count = 0;

  void Plan(int64_t nth, int64_t in_a_row) { until_failure = nth, count = in_a_row; }
  bool Fails() {
    int64_t left = count ? until_failure-- : 1;
    return left <= 0 && left > -count;
  }
  bool End() { return count = 0, until_failure < 0; }  // Returns whether it has happened.
} mapping, thread_start;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {
decltype(mmap) __real_mmap;
decltype(pthread_create) __real_pthread_create;

void* __wrap_mmap(void* at, size_t size, int access, int flags, int fd, off_t offset) {
  if (mapping.Fails()) return errno = ENOMEM, MAP_FAILED;
  return __real_mmap(at, size, access, flags, fd, offset);
}

int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* how, void* (*body)(void*),
                          void* data) {
  return thread_start.Fails() ? EAGAIN : __real_pthread_create(thread, how, body, data);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace xrt_testing {
namespace {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

// Runs a tree of tasks that all need a stack at once, and makes each call again until it succeeds.
class Job {
 public:
  explicit Job(xerrkind expected) : expected_(expected) {}

  void RunInPool() {
    xpool* pool = Insist([] { return xrtPoolCreate(2); });
    Insist([&] { return xrtPoolGo(pool, Root, this, nullptr); });
    EXPECT_TRUE(xrtPoolDestroy(pool));
    EXPECT_EQ(runs_, kLeaves);
  }

  void RunOnScheduler() {
    Scheduler sched(Insist(xrtCoSchedCreate));
    Insist([&] { return xrtCoGo(sched, Root, this, nullptr); });
    sched.Run();
    EXPECT_EQ(runs_, kLeaves);
    EXPECT_EQ(xrtGetError(), nullptr) << "a delay is no failure of the thread's";
  }

  int reported() const { return reported_; }

 private:
  static constexpr int kLeaves = 6;

  template <typename Call>
  std::invoke_result_t<Call> Insist(Call call) {
    for (;; reported_++) {
      if (auto made = call()) return made;
      EXPECT_TRUE(FailedWith(expected_));
    }
  }

  static void* Leaf(void* data) {
    auto* self = static_cast<Job*>(data);
    self->runs_++;
    EXPECT_TRUE(xrtWaitGroupDone(&self->all_) && xrtWaitGroupWait(&self->all_));
    return nullptr;
  }

  static void* Root(void* data) {
    auto* self = static_cast<Job*>(data);
    xrtWaitGroupAdd(&self->all_, kLeaves);
    xgroup* group = self->Insist([] { return xrtGroupCreate(nullptr); });
    for (int i = 0; i < kLeaves; i++)
      self->Insist([=] { return xrtGroupGo(group, Leaf, self, nullptr); });
    EXPECT_EQ(xrtGroupWait(group, nullptr), XWAIT_OK);
    EXPECT_TRUE(xrtGroupDestroy(group));
    return nullptr;
  }

  xerrkind expected_;
  xwaitgroup all_ = {};
  std::atomic<int> runs_ = 0, reported_ = 0;
};

TEST(TaskFault, EachAllocationIsReportedOrOnlyDelaysATask) {
  for (auto run : {&Job::RunInPool, &Job::RunOnScheduler}) {
    int reported = 0, unreported = 0;
    for (int nth = 0;; nth++) {
      FailAnyAllocation failure(nth, nth % 2 ? 1 : 3);
      Job job(XERR_MEMORY);
      (job.*run)();
      if (!failure.happened()) break;
      (job.reported() ? reported : unreported)++;
    }
    EXPECT_TRUE(reported > 8 && unreported > 6) << reported << ", " << unreported;
  }
}

TEST(TaskFault, EachMappingOnlyDelaysATask) {
  int nth = 0;
  for (bool happened = true; happened; nth++) {
    mapping.Plan(nth, 4);  // A shortage gets a second try at once.
    Job job(XERR_NONE);
    job.RunInPool();
    happened = mapping.End();
    EXPECT_EQ(job.reported(), 0);
  }
  EXPECT_GT(nth, 3);
}

TEST(TaskFault, ADumpShowsTasksWithoutAStackAndTheyRunOnceThereIsOne) {
  Pool pool(2);
  std::atomic<int> runs = 0;
  mapping.Plan(0, INT64_MAX);
  for (int i = 0; i < 300; i++) pool.Go([&] { runs++; }, Named("needy"));
  WaitUntil([&] {
    return Contains(Written([&](FILE* out) { return xrtPoolDump(pool, out); }),
                    "task \"needy\": not started, for want of a stack or of memory\n");
  });
  EXPECT_EQ(runs, 0);
  Thread relief([] { usleep(30000), mapping.End(); });
  pool.Finish();
  EXPECT_EQ(runs, 300);
}

size_t CountSleepyLeaves(int depth) {
  if (depth == 0) return xrtCoSleep(1) == XWAIT_OK;
  size_t leaves[3] = {};
  Group group;
  for (size_t& each : leaves) group.Go([&each, depth] { each = CountSleepyLeaves(depth - 1); });
  group.Wait();
  return leaves[0] + leaves[1] + leaves[2];
}

// There are 364 tasks that wait for others, and from the eighth mapping on, 64 stacks.
TEST(TaskFault, ATreeGetsThroughWithFewerStacksThanItHasInnerTasks) {
  Scheduler sched;
  mapping.Plan(7, INT64_MAX);
  sched.Spawn([] { EXPECT_EQ(CountSleepyLeaves(6), 729U); });
  sched.Run();
  EXPECT_TRUE(mapping.End());
}

TEST(TaskFault, APoolReportsEachThreadThatCannotStart) {
  for (int nth = 0; nth < 3; nth++) {
    thread_start.Plan(nth, 1);
    EXPECT_EQ(xrtPoolCreate(3), nullptr);
    EXPECT_EQ(xrtErrorCode(xrtGetError()), EAGAIN);
    EXPECT_TRUE(thread_start.End() && FailedWith(XERR_IO));
  }
}

// The child has none of the library's threads. It ends by `end` if `body` has not failed.
void InAChild(
    const std::function<void()>& body,
    void (*end)() = [] { execl("/bin/true", "true", nullptr); }) {
  fflush(stdout);
  pid_t child = fork();
  if (child == 0) {
    body();
    fflush(stdout);
    if (!testing::Test::HasFailure()) end();
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

xcancel* OnSignal(int number) { return xrtCancelOnSignal(nullptr, &number, 1); }

void UseEachKindOfThread() {
  Token timed(xrtCancelChildUntil(nullptr, xrtDeadlineAfter(2))), signalled(OnSignal(SIGUSR2));
  raise(SIGUSR2);
  WaitUntil([&] { return xrtCancelRequested(timed) && xrtCancelRequested(signalled); });
  EXPECT_EQ(xrtOffload(Return, nullptr, nullptr, nullptr, kNever, nullptr), XWAIT_OK);
  Job(XERR_NONE).RunInPool();
}

using Threads = LeavesNothingInTheEnd;

TEST_F(Threads, ATokenOrAnOffloadReportsAThreadThatCannotStart) {
  InAChild([] {
    int64_t before = LiveBlocks();
    thread_start.Plan(0, 3);
    EXPECT_FAILS(xrtCancelChildUntil(nullptr, xrtDeadlineAfter(kHour)), nullptr, XERR_IO);
    EXPECT_FAILS(OnSignal(SIGUSR1), nullptr, XERR_IO);
    xabandonproc never = [](void*, void*, bool) { ADD_FAILURE(); };
    EXPECT_FAILS(xrtOffload(Return, nullptr, nullptr, never, kNever, nullptr), XWAIT_ERROR,
                 XERR_IO);
    EXPECT_EQ(signal(SIGUSR1, SIG_DFL), SIG_DFL);
    EXPECT_EQ(LiveBlocks(), before);
    UseEachKindOfThread();
  });
}

TEST_F(Threads, NoneKeepsTheProcessFromExiting) {
  InAChild(
      [] {
        EXPECT_TRUE(xrtCancelChildUntil(nullptr, xrtDeadlineAfter(kHour)) && OnSignal(SIGUSR1));
        static Gate never_opened;
        xcoroproc task = [](void* data) {
          xcoroproc block = [](void* unused) { return never_opened.Wait(), unused; };
          return Item(xrtOffload(block, data, nullptr, nullptr, kNever, nullptr));
        };
        xrtPoolGo(xrtPoolCreate(2), task, nullptr, nullptr);
        never_opened.AwaitWaiters(1);
      },
      [] { exit(0); });
}

TEST_F(Threads, TheChildOfAForkStartsItsOwnAndMayReleaseWhatItInherits) {
  const char* runner = getenv("XRT_RUNNER");
  if (runner && Contains(runner, "qemu")) {
    GTEST_SKIP() << "qemu-user aborts when the child of a process with threads starts one";
  }
  xcancel* timed = xrtCancelChildUntil(nullptr, xrtDeadlineAfter(kHour));
  xcancel* signalled = OnSignal(SIGUSR1);
  UseEachKindOfThread();
  InAChild([&] {
    EXPECT_EQ(signal(SIGUSR1, SIG_DFL), SIG_DFL) << "or the child could not be stopped";
    Token own(xrtCancelChildUntil(timed, xrtDeadlineAfter(5)));
    xrtCancelDestroy(timed);
    xrtCancelDestroy(signalled);
    UseEachKindOfThread();
    WaitUntil([&] { return xrtCancelRequested(own); });
  });
  raise(SIGUSR1);
  WaitUntil([&] { return xrtCancelRequested(signalled); });
  xrtCancelDestroy(timed);
  xrtCancelDestroy(signalled);
}

}  // namespace
}  // namespace xrt_testing
