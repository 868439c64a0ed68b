// The explorer's view of memory: the hooks that the instrumented library calls, and its heap.
//
// It fails a run for a touch of freed memory or of a frame that has returned, and for a data race.
// Races are found with vector clocks that follow the memory orders in the source, so an order that
// is too weak is caught even though the run itself is sequentially consistent.

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "xrt/cancel/cancel.h"
#include "xrt/verify/explorer.h"
#include "xrt/verify/runtime.h"

namespace xrt_verify {
namespace {

using Clock = std::array<uint32_t, kMaxParties>;

struct Access {
  uint32_t time;
  uint8_t party, bytes;  // A mask.
  bool writes, atomic;
};

// What is known of eight aligned bytes.
struct Word {
  uintptr_t address;
  uint64_t run;
  int count;
  Access accesses[14];
  Clock released[2];  // By half: no half of a word holds two atomics that publish something.
};

// An access to another party's stack.
struct Visit {
  const void* address;
  int owner;
  Access access;
};

constexpr size_t kWords = 1 << 13, kGranule = 16, kHeapSize = 1 << 18, kMapSize = 9 << 20;
constexpr int kMaps = 12;
constexpr size_t kLargestChecked = 1024;  // Longer ranges only ever clear a new block.

Word words[kWords];
size_t words_used;
uint64_t run;
Clock clocks[kMaxParties];
std::vector<Visit> visits;

// Blocks are never reused within a run. Each begins with a granule that holds its size.
alignas(64) char heap[kHeapSize];
bool freed[kHeapSize / kGranule];
size_t heap_used;
int live_blocks, maps_used;
alignas(XRT_VERIFY_PAGE_SIZE) char maps[kMaps][kMapSize];

void Merge(Clock* into, const Clock& from) {
  for (int i = 0; i < kMaxParties; i++) (*into)[i] = std::max((*into)[i], from[i]);
}

bool IsOrdered(const Access& earlier) { return earlier.time <= clocks[running][earlier.party]; }

Word* Find(uintptr_t address, bool add) {
  for (size_t i = address / 8 * 0x9e3779b1U / 64;; i++) {
    Word* word = &words[i % kWords];
    if (word->run == run && word->address == address) return word;
    if (word->run == run) continue;
    if (!add) return nullptr;
    Require(++words_used < kWords, "the scenario touches too much memory");
    word->address = address;
    word->run = run;
    word->count = 0;
    word->released[0] = word->released[1] = {};
    return word;
  }
}

void Record(Word* word, Access access) {
  int kept = 0;
  for (int i = 0; i < word->count; i++) {
    Access old = word->accesses[i];
    bool ordered = IsOrdered(old);
    if (!ordered && (old.bytes & access.bytes) && (old.writes || access.writes) &&
        !(old.atomic && access.atomic)) {
      Fail("data race");
    }
    bool superseded = ordered && !(old.bytes & ~access.bytes) && access.writes >= old.writes &&
                      access.atomic <= old.atomic;
    if (!superseded) word->accesses[kept++] = old;
  }
  word->count = std::min<int>(kept + 1, std::size(word->accesses));
  word->accesses[word->count - 1] = access;
}

// The parties share a thread, but each would have these to itself.
bool IsThreadLocal(uintptr_t address) {
  static auto exceptions = reinterpret_cast<uintptr_t>(abi::__cxa_get_globals());
  return IsAmongThreadLocals(address) || address - exceptions < 2 * sizeof(void*);
}

// Without `add`, the access is checked against the known words but leaves no new ones.
void Touch(const volatile void* pointer, size_t size, bool writes, bool atomic = false,
           bool add = true) {
  auto address = reinterpret_cast<uintptr_t>(pointer);
  if (running < 0 || size == 0 || IsThreadLocal(address)) return;
  uintptr_t in_heap = address - reinterpret_cast<uintptr_t>(heap);
  Require(in_heap >= kHeapSize || !freed[in_heap / kGranule], "touch of freed memory");
  Access access = {clocks[running][running], static_cast<uint8_t>(running), 0, writes, atomic};
  bool dead = false;
  const void* plain = const_cast<const void*>(pointer);
  int owner = StackOwner(plain, &dead);
  Require(!dead, "touch of a frame that has returned");
  if (owner >= 0 && owner != running) visits.push_back({plain, owner, access});

  for (uintptr_t end = address + std::min(size, kLargestChecked); address < end;
       address = (address | 7) + 1) {
    access.bytes = ((1U << std::min<uintptr_t>(end - address, 8)) - 1) << address % 8;
    Word* word = Find(address & ~uintptr_t{7}, add);
    if (word) Record(word, access);
  }
}

bool Acquires(int order) { return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE; }
bool Releases(int order) { return order >= __ATOMIC_RELEASE; }

// Checks and orders an atomic operation that is about to be carried out.
void Synchronize(const volatile void* address, size_t size, bool reads, bool writes, int order) {
  if (running < 0) return;
  auto number = reinterpret_cast<uintptr_t>(address);
  Clock& released = Find(number & ~uintptr_t{7}, true)->released[number / 4 % 2];
  if (reads && Acquires(order)) Merge(&clocks[running], released);
  Touch(address, size, writes, true);
  if (writes && !reads && size >= 4) released = {};  // An update, unlike a store, passes it on.
  if (writes && Releases(order)) {
    Merge(&released, clocks[running]);
    clocks[running][running]++;
  }
}

template <typename T>
T Load(const volatile T* object, int order) {
  MaybePreempt();
  Synchronize(object, sizeof(T), true, false, order);
  return *object;
}

template <typename T, typename Function>
T Update(volatile T* object, int order, bool reads, Function function) {
  MaybePreempt();
  Synchronize(object, sizeof(T), reads, true, order);
  T old = *object;
  *object = function(old);
  return old;
}

template <typename T>
T CompareAndSwap(volatile T* object, T expected, T desired, int order, int failure_order) {
  MaybePreempt();
  T old = *object;
  Synchronize(object, sizeof(T), true, old == expected, old == expected ? order : failure_order);
  if (old == expected) *object = desired;
  return old;
}

size_t& SizeOf(void* block) {
  return *reinterpret_cast<size_t*>(static_cast<char*>(block) - kGranule);
}

void* Allocate(void* /*context*/, size_t size) {
  char* block = heap + heap_used + kGranule;
  heap_used += kGranule + (size + kGranule - 1) / kGranule * kGranule;
  Require(heap_used <= kHeapSize, "the scenario allocates too much");
  SizeOf(block) = size;
  live_blocks++;
  return block;
}

void Free(void* /*context*/, void* block) {
  Touch(block, SizeOf(block), true, false, false);
  std::fill_n(&freed[(static_cast<char*>(block) - heap) / kGranule],
              (SizeOf(block) + kGranule - 1) / kGranule, true);
  live_blocks--;
}

void* Reallocate(void* context, void* block, size_t size) {
  void* larger = memcpy(Allocate(context, size), block, SizeOf(block));
  Free(context, block);
  return larger;
}

// The library's first allocation takes steps that no later one does: get it over with.
void InstallAllocator() {
  xallocator allocator = {nullptr, Allocate, Reallocate, Free};
  if (!xrtSetAllocator(&allocator)) abort();
  xrtCancelDestroy(xrtCancelCreate());
}

}  // namespace

void ResetMemory() {
  if (run++ == 0) InstallAllocator();
  std::fill_n(freed, heap_used / kGranule, false);
  words_used = heap_used = 0;
  live_blocks = maps_used = 0;
  visits.clear();
  for (int i = 0; i < kMaxParties; i++) {
    clocks[i] = {};
    clocks[i][i] = 1;
  }
}

void Order(int from, int to) {
  Merge(&clocks[to], clocks[from]);
  clocks[from][from]++;
}

void CheckFramesUnused(const void* below) {
  for (const Visit& visit : visits) {
    Require(visit.owner != running || visit.address >= below || IsOrdered(visit.access),
            "a call returned while another party was using its frame");
  }
}

void RequireNoLeak() { Require(live_blocks == 0, "a block was not freed"); }

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the compilers' names.
extern "C" {

char* xrt_verify_map(size_t size) {
  Require(size <= kMapSize && maps_used < kMaps, "the scenario maps too many stacks");
  return maps[maps_used++];
}

void xrt_verify_add(void* word, uint32_t amount) {
  Update(static_cast<uint32_t*>(word), __ATOMIC_SEQ_CST, true,
         [=](uint32_t old) { return old + amount; });
}

// The build renames the library's uses of libc to these.

char xrt_verify_single_threaded = 0;  // The parties stand for threads.

void* xrt_verify_memmove(void* to, const void* from, size_t size) {
  Touch(from, size, false);
  Touch(to, size, true);
  return memmove(to, from, size);
}

void* xrt_verify_memset(void* to, int byte, size_t size) {
  Touch(to, size, true);
  return memset(to, byte, size);
}

void* __tsan_memcpy(void* to, const void* from, size_t size) {
  return xrt_verify_memmove(to, from, size);
}
void* __tsan_memmove(void* to, const void* from, size_t size) {
  return xrt_verify_memmove(to, from, size);
}
void* __tsan_memset(void* to, int byte, size_t size) { return xrt_verify_memset(to, byte, size); }
void __tsan_read_range(void* address, size_t size) { Touch(address, size, false); }
void __tsan_write_range(void* address, size_t size) { Touch(address, size, true); }

#define PLAIN_HOOKS(size)                                                          \
  void __tsan_read##size(void* address) { Touch(address, size, false); }           \
  void __tsan_write##size(void* address) { Touch(address, size, true); }           \
  void __tsan_unaligned_read##size(void* address) { Touch(address, size, false); } \
  void __tsan_unaligned_write##size(void* address) { Touch(address, size, true); }

PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)
PLAIN_HOOKS(16)

#define UPDATE_HOOK(bits, T, name, reads, result)                                               \
  T __tsan_atomic##bits##_##name(volatile T* object, T value, int order) {                      \
    return Update(object, order, reads, [value]([[maybe_unused]] T old) { return T(result); }); \
  }

#define SWAP_HOOK(bits, T, name)                                                                  \
  int __tsan_atomic##bits##_##name(volatile T* object, T* expected, T desired, int order,         \
                                   int failure_order) {                                           \
    T wanted = *expected;                                                                         \
    return (*expected = CompareAndSwap(object, wanted, desired, order, failure_order)) == wanted; \
  }

#define ATOMIC_HOOKS(bits, T)                                                             \
  T __tsan_atomic##bits##_load(const volatile T* object, int order) {                     \
    return Load(object, order);                                                           \
  }                                                                                       \
  T __tsan_atomic##bits##_compare_exchange_val(volatile T* object, T expected, T desired, \
                                               int order, int failure_order) {            \
    return CompareAndSwap(object, expected, desired, order, failure_order);               \
  }                                                                                       \
  UPDATE_HOOK(bits, T, store, false, value)                                               \
  UPDATE_HOOK(bits, T, exchange, true, value)                                             \
  UPDATE_HOOK(bits, T, fetch_add, true, old + value)                                      \
  UPDATE_HOOK(bits, T, fetch_sub, true, old - value)                                      \
  UPDATE_HOOK(bits, T, fetch_and, true, old& value)                                       \
  UPDATE_HOOK(bits, T, fetch_or, true, old | value)                                       \
  SWAP_HOOK(bits, T, compare_exchange_strong)                                             \
  SWAP_HOOK(bits, T, compare_exchange_weak)

ATOMIC_HOOKS(8, uint8_t)
ATOMIC_HOOKS(32, uint32_t)
ATOMIC_HOOKS(64, uint64_t)

// A party's coroutines are all that party, and calls are of no interest.
void __tsan_init() {}
void __tsan_func_entry(void* /*caller*/) {}
void __tsan_func_exit() {}
void* __tsan_get_current_fiber() { return nullptr; }
void* __tsan_create_fiber(unsigned /*flags*/) { return nullptr; }
void __tsan_destroy_fiber(void* /*fiber*/) {}
void __tsan_switch_to_fiber(void* /*fiber*/, unsigned /*flags*/) {}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

}  // namespace xrt_verify
