// The build routes xrt_pages_discard() through the __wrap_ function here.

#include <cstring>

#include "xrt/cosched/cosched.h"
#include "xrt/testing/coroutine.h"

extern "C" {
#include "xrt/cosched/internal/arena.h"
}

namespace {
std::atomic<size_t> discarded;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {
void __real_xrt_pages_discard(char* pages, size_t size);

void __wrap_xrt_pages_discard(char* pages, size_t size) {
  discarded += size;
  __real_xrt_pages_discard(pages, size);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace xrt_testing {
namespace {

class Arena : public testing::Test {
 protected:
  static constexpr size_t kSize = 4096, kCount = 960;  // Four blocks' worth.

  struct Object {
    void* memory;
    xrt_arena_chunk* chunk;
  };

  Arena() { discarded = 0; }
  ~Arena() override { xrt_arena_leave(&arena_); }

  Object Take(bool has_many = true) {
    Object object = {};
    object.memory = xrt_arena_alloc(&arena_, kSize, has_many, &object.chunk, "no memory");
    return object;
  }

  std::vector<Object> TakeAll() {
    std::vector<Object> objects(kCount);
    for (Object& each : objects) each = Take();
    return objects;
  }

  static void Free(const Object& object) { xrt_arena_free(object.chunk, object.memory); }

  xrt_arena* arena_ = nullptr;
};

TEST_F(Arena, AFewObjectsComeStraightFromTheAllocator) {
  Allocations allocations;
  Free(Take(false));
  EXPECT_EQ(allocations.bytes(), kSize);
}

TEST_F(Arena, ManyShareBlocksAndDoNotOverlap) {
  Allocations allocations;
  std::vector<Object> objects = TakeAll();
  EXPECT_LE(allocations.count(), 5U);
  for (size_t i = 0; i < kCount; i++) memset(objects[i].memory, static_cast<int>(i), kSize);
  for (size_t i = 0; i < kCount; i++) {
    EXPECT_EQ(std::string(static_cast<char*>(objects[i].memory), kSize),
              std::string(kSize, char(i)));
    Free(objects[i]);
  }
}

TEST_F(Arena, ReusesWhatIsFreed) {
  std::vector<Object> objects = TakeAll();
  Allocations allocations;
  for (size_t i = 0; i < 10 * kCount; i++) {
    Object& object = objects[i * 7 % kCount];
    Free(object);
    object = Take();
  }
  EXPECT_EQ(allocations.count(), 0U);
  for (const Object& object : objects) Free(object);
}

TEST_F(Arena, OutlivesItsOwnerAndGivesItsPagesBack) {
  std::vector<Object> objects = TakeAll();
  xrt_arena_leave(&arena_);
  EXPECT_EQ(discarded, 0U);
  auto free_every_other = [&](size_t first) {
    return Thread([&, first] {
      for (size_t i = first; i < kCount; i += 2) Free(objects[i]);
    });
  };
  Thread even = free_every_other(0), odd = free_every_other(1);
  even.Join();
  odd.Join();
  EXPECT_GT(discarded, kCount * kSize * 9 / 10);
}

TEST_F(Arena, AFewThatLiveOnKeepFewPagesAndTheirContents) {
  constexpr size_t kOneIn = 100;
  std::vector<Object> objects = TakeAll();
  for (size_t i = 0; i < kCount; i++) {
    memset(objects[i].memory, 'x', kSize);
    if (i % kOneIn) Free(objects[i]);
  }
  if (PageSize() <= 4 * kSize) {  // Larger ones lie wholly in no chunk.
    EXPECT_GT(discarded, kCount * kSize * 9 / 10);
  }
  Allocations allocations;
  for (size_t i = 0; i < kCount; i++) {
    if (i % kOneIn) memset((objects[i] = Take()).memory, 'y', kSize);
  }
  EXPECT_EQ(allocations.count(), 0U);
  for (size_t i = 0; i < kCount; i++) {
    EXPECT_EQ(std::string(static_cast<char*>(objects[i].memory), kSize),
              std::string(kSize, i % kOneIn ? 'y' : 'x'));
    Free(objects[i]);
  }
}

TEST_F(Arena, OneThatComesAndGoesCostsNoSystemCallHoweverManyStay) {
  std::vector<Object> objects;
  objects.reserve(kCount);
  for (size_t i = 0; i < kCount; i++) {
    Free(Take());
    objects.push_back(Take());
  }
  EXPECT_EQ(discarded, 0U);
  for (const Object& object : objects) Free(object);
}

TEST_F(Arena, EachAllocationMayFail) {
  for (int nth : {0, 1}) {
    FailAllocation failure(nth);
    EXPECT_FAILS(Take().memory, nullptr, XERR_MEMORY);
  }
  Free(Take());
}

TEST(Spike, LeavesNothingAllocatedButTheTokensThatAreKept) {
  xcancel* token;
  int64_t before = LiveBlocks();
  {
    Scheduler sched;
    for (int i = 0; i < 3000; i++) ASSERT_TRUE(xrtCoGo(sched, Return, nullptr, nullptr));
    xcoro* last = xrtCoSpawn(sched, Return, nullptr, nullptr);
    token = xrtCoCancelToken(last);
    sched.Run();
    xrtCoDestroy(last);
    EXPECT_EQ(LiveBlocks() - before, 3);  // The scheduler, the arena and the token's block.
  }
  Thread([&] {
    EXPECT_TRUE(xrtCancelRequest(token));
    xrtCancelDestroy(token);
  }).Join();
}

TEST(Spike, HandlesThatAreDestroyedAfterwardsLeaveOneBlockAtMost) {
  Scheduler sched;
  std::vector<xcoro*> handles(9000);
  int64_t before = LiveBlocks();
  for (xcoro*& handle : handles) handle = xrtCoSpawn(sched, Return, nullptr, nullptr);
  sched.Run();
  for (; !handles.empty(); handles.pop_back()) xrtCoDestroy(handles.back());
  sched.Run();
  EXPECT_LE(LiveBlocks() - before, 64 + 2);  // The usual spares, the arena and its spare's block.
}

TEST(KeptHandles, CostLittleEachThoughTheSchedulerEmptiesInBetween) {
  constexpr size_t kHandles = 5000;
  Scheduler sched;
  Allocations allocations;
  for (size_t i = 0; i < kHandles; i++) {
    ASSERT_NE(xrtCoSpawn(sched, Return, nullptr, nullptr), nullptr);
    sched.Run();
  }
  EXPECT_LT(allocations.bytes(), kHandles * 1024);
}

}  // namespace
}  // namespace xrt_testing
