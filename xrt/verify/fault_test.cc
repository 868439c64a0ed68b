// Makes the allocator and the system fail. The build routes the library's calls through the
// __wrap_ functions here.

#include <sys/mman.h>

#include <fstream>

#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/overflow.h"
#include "xrt/testing/process.h"
#include "xrt/xrt.h"

namespace {

constexpr int kGuardInstall = 102;
thread_local int calls_until_failure = -1, failure_code = ENOMEM, guard_advice_error = 0;
thread_local size_t mapped_bytes, mapping_limit = SIZE_MAX;
thread_local time_t wall_clock_shift;

bool Fails() {
  if (calls_until_failure < 0 || calls_until_failure-- != 0) return false;
  errno = failure_code;
  return true;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {
decltype(mmap) __real_mmap;
decltype(munmap) __real_munmap;
decltype(mprotect) __real_mprotect;
decltype(madvise) __real_madvise;
decltype(clock_gettime) __real_clock_gettime;

void* __wrap_mmap(void* at, size_t size, int access, int flags, int fd, off_t offset) {
  if (Fails()) return MAP_FAILED;
  if (mapped_bytes + size > mapping_limit) return errno = ENOMEM, MAP_FAILED;
  mapped_bytes += size;
  return __real_mmap(at, size, access, flags, fd, offset);
}

int __wrap_munmap(void* at, size_t size) {
  mapped_bytes -= size;
  return __real_munmap(at, size);
}

int __wrap_mprotect(void* at, size_t size, int access) {
  return Fails() ? -1 : __real_mprotect(at, size, access);
}

int __wrap_madvise(void* at, size_t size, int advice) {
  if (advice != kGuardInstall || !guard_advice_error) return __real_madvise(at, size, advice);
  errno = guard_advice_error;
  return -1;
}

int __wrap_clock_gettime(clockid_t clock, timespec* now) {
  int result = __real_clock_gettime(clock, now);
  if (clock == CLOCK_REALTIME) now->tv_sec += wall_clock_shift;
  return result;
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace xrt_testing {
namespace {

class Fault : public testing::Test {
 protected:
  ~Fault() override {
    calls_until_failure = -1;
    failure_code = ENOMEM;
    mapping_limit = SIZE_MAX;
    wall_clock_shift = guard_advice_error = 0;
  }
};

// Makes one of everything, calling again whatever fails, and uses it. Returns how many calls
// failed.
int UseEverything(xerrkind expected) {
  int failures = 0;
  auto retry = [&](auto call) {
    auto made = call();
    if (made) return made;
    failures++;
    EXPECT_TRUE(FailedWith(expected));
    made = call();
    EXPECT_TRUE(made);
    return made;
  };
  xchannel local;
  retry([&] { return xrtChannelInit(&local, 2); });
  Channel sized(retry([] { return xrtChannelCreateSized(3, 2); }));
  Channel results(retry([] { return xrtChannelCreate(100); }));
  Token root(retry(xrtCancelCreate)), child(retry([&] { return xrtCancelChild(root); }));
  xrtCancelUnwatch(retry([&] {
    return xrtCancelWatch(
        child, [](void*) {}, nullptr);
  }));
  xrtEventDestroy(retry([] { return xrtEventCreate(false, false); }));
  Scheduler sim(retry([] { return xrtCoSchedCreateSim(1); })), sched(retry(xrtCoSchedCreate));
  auto report = [](void* channel) {
    return Item(xrtChannelSendAwait(static_cast<xchannel*>(channel), nullptr));
  };
  for (size_t i = 0; i < 67; i++) {  // Past the first slab of stacks, and with a second size.
    xcoroargs args = {i == 66 ? size_t{1} : 0, child, nullptr, {}};
    retry([&] { return xrtCoSpawn(sched, report, results, &args); });
  }
  sched.Run();
  EXPECT_EQ(xrtChannelCount(results), 67U);
  EXPECT_TRUE(xrtChannelUnit(&local));
  return failures;
}

TEST_F(Fault, EachAllocationMayFail) {
  int nth = 0;
  for (;; nth++) {
    FailAllocation failure(nth);
    int failures = UseEverything(XERR_MEMORY);
    ASSERT_EQ(failures, failure.happened()) << nth;
    if (!failure.happened()) break;
  }
  EXPECT_GT(nth, 67);
}

TEST_F(Fault, EachMappingAndEachGuardMayFail) {
  guard_advice_error = ENOMEM;
  size_t before = mapped_bytes;
  int nth = 0;
  for (;; nth++) {
    calls_until_failure = nth;
    failure_code = EACCES;
    int failures = UseEverything(XERR_IO);
    ASSERT_EQ(failures, calls_until_failure < 0) << nth;
    if (!failures) break;
    calls_until_failure = nth;
    failure_code = ENOMEM;  // A shortage gets a second try, with the least that would do.
    ASSERT_EQ(UseEverything(XERR_NONE), 0) << nth;
    ASSERT_EQ(xrtGetError(), nullptr);
  }
  EXPECT_EQ(nth, 67 + 9);  // The guards, and slabs of 1, 1, 2, 4 ... 64 and 1.
  EXPECT_EQ(mapped_bytes, before);
}

TEST_F(Fault, EveryStackThatFitsTheAddressSpaceCanBeHad) {
  constexpr size_t kSmall = 128 << 10, kLarge = 1 << 20;
  size_t page = getpagesize(), before = mapped_bytes;
  mapping_limit = before + 100 * (kSmall + page);
  {
    Scheduler sched;
    auto spawn_all = [&](size_t size) {
      auto park = [](void*) {
        int canary = 42;
        xrtCoPark();
        return Item(*static_cast<volatile int*>(&canary));
      };
      xcoroargs args = WithStack(size);
      std::vector<xcoro*> spawned;
      while (xcoro* next = xrtCoSpawn(sched, park, nullptr, &args)) spawned.push_back(next);
      EXPECT_TRUE(FailedWith(XERR_MEMORY));
      sched.Settle();
      return spawned;
    };
    std::vector<xcoro*> small = spawn_all(kSmall);
    ASSERT_EQ(small.size(), 100U);
    // Every other one ends, which leaves no slab of more than one stack empty.
    for (size_t i = 0; i < small.size(); i += 2) xrtCoWake(small[i]);
    sched.Settle();
    EXPECT_EQ(spawn_all(kLarge).size(), 50 * (kSmall + page) / (kLarge + page));
    xrtCoSchedClose(sched);
    sched.Run();
    for (xcoro* each : small) EXPECT_EQ(xrtCoResult(each), Item(42));
  }
  EXPECT_EQ(mapped_bytes, before);  // No hole was unmapped twice.
}

TEST_F(Fault, ASpawnThatFindsTheHeapFullUnmapsTheUnusedStacks) {
  for (int nth : {0, 1, 2}) {  // A pool for the new size, its slab, and a record.
    Scheduler sched;
    size_t before = mapped_bytes;
    for (int i = 0; i < 8; i++) sched.Spawn([] {});
    sched.Run();
    ASSERT_GT(mapped_bytes, before);
    xcoroargs args = WithStack(1 << 20);
    FailAllocation failure(nth);
    EXPECT_FAILS(xrtCoSpawn(sched, Return, nullptr, &args), nullptr, XERR_MEMORY);
    EXPECT_EQ(mapped_bytes, before);
  }
}

TEST_F(Fault, AFewCoroutinesTakeLittleAddressSpace) {
  Scheduler sched;
  size_t before = mapped_bytes;
  for (size_t count = 1; count <= 100; count++) {
    sched.Spawn([] {});
    EXPECT_LE(mapped_bytes - before, 2 * count * ((128 << 10) + getpagesize()));
  }
  sched.Run();
}

TEST_F(Fault, AKernelWithoutGuardAdviceStillGetsGuards) {
  guard_advice_error = EINVAL;
  size_t room = RoomAboveGuard(64 << 10);
  EXPECT_TRUE(room > 56 << 10 && room <= 64 << 10) << room;
}

TEST_F(Fault, TheMappingLimitIsNamedAndHarmsNoCoroutine) {
  size_t limit = 0, page = getpagesize();
  std::ifstream("/proc/sys/vm/max_map_count") >> limit;
  if (limit > 2000000 || getenv("XRT_RUNNER"))
    GTEST_SKIP() << "out of reach, or fatal to the runner";
  guard_advice_error = EINVAL;
  Scheduler sched;
  // Use up all but a few hundred mappings, cheaply.
  auto* filler = static_cast<char*>(mmap(nullptr, (limit + 2) * page, PROT_NONE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  for (size_t i = 1; mprotect(filler + i * page, page, PROT_READ) == 0;) i += 2;
  munmap(filler, 400 * page);
  std::vector<xcoro*> spawned;
  while (xcoro* next = xrtCoSpawn(sched, Return, Item(spawned.size()), nullptr))
    spawned.push_back(next);
  EXPECT_TRUE(Contains(xrtErrorMessage(xrtGetError()), "vm.max_map_count"));
  EXPECT_TRUE(FailedWith(XERR_MEMORY));
  sched.Run();
  munmap(filler + 400 * page, (limit - 398) * page);
  EXPECT_GT(spawned.size(), 100U);
  for (size_t i = 0; i < spawned.size(); i++) EXPECT_EQ(xrtCoResult(spawned[i]), Item(i));
}

// A deadline taken from a wall clock that is a day off would end at once, or not for a day.
TEST_F(Fault, TheWallClockHasNoSayInATimeout) {
  for (time_t shift : {-86400, 86400}) {
    wall_clock_shift = shift;
    void* out;
    timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    EXPECT_EQ(xrtChannelRecvFor(Channel(), &out, 3), XWAIT_TIMEOUT);
    CoroutineContext().Run([] { EXPECT_EQ(xrtCoParkFor(3), XWAIT_TIMEOUT); });
    clock_gettime(CLOCK_MONOTONIC, &after);
    EXPECT_GE((after.tv_sec - before.tv_sec) * 1000 * kMillisecond + after.tv_nsec - before.tv_nsec,
              6 * kMillisecond);
  }
}

}  // namespace
}  // namespace xrt_testing
