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
  static constexpr size_t kSize = 4096, kCount = 1000;  // Four blocks' worth.

  struct Object {
    void* memory;
    xrt_arena_block* block;
  };

  Arena() { discarded = 0; }
  ~Arena() override { xrt_arena_leave(&arena_); }

  Object Take(bool has_many = true) {
    Object object = {};
    object.memory = xrt_arena_alloc(&arena_, kSize, has_many, &object.block, "no memory");
    return object;
  }

  std::vector<Object> TakeAll() {
    std::vector<Object> objects(kCount);
    for (Object& each : objects) each = Take();
    return objects;
  }

  static void Free(const Object& object) { xrt_arena_free(object.block, object.memory); }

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

}  // namespace
}  // namespace xrt_testing
