#include "xrt/verify/explorer/memory.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <vector>

#include "xrt/verify/explorer/atomics.h"
#include "xrt/verify/explorer/parties.h"
#include "xrt/verify/explorer/shim.h"

namespace xrt_verify {
namespace {

// One access to a word.
struct Use {
  Time time;
  uint8_t bytes;  // A mask.
  uint8_t party : 3;
  bool writes : 1, atomic : 1;
};

// What is known of eight aligned bytes.
struct alignas(64) Word {
  uintptr_t address;
  uint32_t run;
  int count;
  Use uses[12];
};

// An access to another party's stack.
struct Visit {
  const void* address;
  int owner;
  Moment moment;
};

constexpr size_t kWords = 1 << 13, kGranule = 16, kHeapSize = 1 << 18, kMapSize = 9 << 20;
constexpr int kMaps = 12;
constexpr size_t kLargestChecked = 1024;  // Longer ranges only ever clear a new block.

Word words[kWords];
size_t words_used;
uint32_t run;
std::vector<Visit> visits;
bool is_tracing;

// Blocks are never reused within a run. Each begins with a granule that holds its size.
alignas(64) char heap[kHeapSize];
bool freed[kHeapSize / kGranule];
size_t heap_used;
int live_blocks, maps_used;
alignas(XRT_VERIFY_PAGE_SIZE) char maps[kMaps][kMapSize];

Word* Find(uintptr_t address, bool add) {
  for (size_t i = (address * 0x9e3779b97f4a7c15U) >> 48;; i++) {
    Word* word = &words[i % kWords];
    if (word->run == run && word->address == address) return word;
    if (word->run == run) continue;
    if (!add) return nullptr;
    Require(++words_used < kWords, "the scenario touches too much memory");
    word->address = address;
    word->run = run;
    word->count = 0;
    return word;
  }
}

// For a replay: where each use of a word was made.
using UseKey = std::tuple<uintptr_t, int, Time, int, bool>;
std::map<UseKey, const void*> callers;

const void*& CallerOf(const Word& word, Use use) {
  return callers[{word.address, int{use.party}, use.time, use.bytes, bool{use.writes}}];
}

[[noreturn]] void FailForRace(const Word& word, Use earlier, Use later) {
  auto describe = [&](Use use, const char* when) {
    std::string text =
        std::string(use.atomic ? "atomic " : "plain ") + (use.writes ? "write" : "read");
    if (is_tracing) RecordStep({use.party, "RACES, by " + (when + text), CallerOf(word, use)});
    return "party " + std::to_string(use.party) + "'s " + text;
  };
  std::string first = describe(earlier, "an earlier ");
  Fail("data race: " + first + " does not happen before " + describe(later, "this "));
}

void Record(Word* word, Use use, const VectorClock& clock) {
  int kept = 0;
  for (int i = 0; i < word->count; i++) {
    Use old = word->uses[i];
    bool ordered = clock.Includes({old.party, old.time});
    if (!ordered && (old.bytes & use.bytes) && (old.writes || use.writes) &&
        !(old.atomic && use.atomic)) {
      FailForRace(*word, old, use);
    }
    bool superseded = ordered && !(old.bytes & ~use.bytes) && use.writes >= old.writes &&
                      use.atomic <= old.atomic;
    if (!superseded) word->uses[kept++] = old;
  }
  word->count = std::min<int>(kept + 1, std::size(word->uses));
  word->uses[word->count - 1] = use;
}

// The parties share a thread, but each would have these to itself.
bool IsThreadLocal(uintptr_t address) {
  static auto exceptions = reinterpret_cast<uintptr_t>(abi::__cxa_get_globals());
  return IsAmongThreadLocals(address) || address - exceptions < 2 * sizeof(void*);
}

// Without `add`, the access is checked against the known words but leaves no new ones.
void Touch(const volatile void* pointer, size_t size, bool writes, bool atomic, bool add,
           const void* caller) {
  auto address = reinterpret_cast<uintptr_t>(pointer);
  if (running < 0 || size == 0 || IsThreadLocal(address)) return;
  uintptr_t in_heap = address - reinterpret_cast<uintptr_t>(heap);
  Require(in_heap >= kHeapSize || !freed[in_heap / kGranule], "touch of freed memory");
  const VectorClock& clock = ClockOf(running);
  Moment now = {running, clock[running]};
  bool dead = false;
  const void* plain = const_cast<const void*>(pointer);
  int owner = StackOwner(plain, &dead);
  Require(!dead, "touch of a frame that has returned");
  if (owner >= 0 && owner != running) visits.push_back({plain, owner, now});

  for (uintptr_t end = address + std::min(size, kLargestChecked); address < end;
       address = (address | 7) + 1) {
    uint8_t bytes = ((1U << std::min<uintptr_t>(end - address, 8)) - 1) << address % 8;
    Word* word = Find(address & ~uintptr_t{7}, add);
    if (!word) continue;
    Use use = {now.time, bytes, static_cast<uint8_t>(now.party), writes, atomic};
    if (is_tracing) CallerOf(*word, use) = caller;
    Record(word, use, clock);
  }
}

size_t& SizeOf(void* block) {
  return *reinterpret_cast<size_t*>(static_cast<char*>(block) - kGranule);
}

void* Allocate(size_t size) {
  char* block = heap + heap_used + kGranule;
  heap_used += kGranule + (size + kGranule - 1) / kGranule * kGranule;
  Require(heap_used <= kHeapSize, "the scenario allocates too much");
  SizeOf(block) = size;
  live_blocks++;
  return block;
}

void Free(void* block, const void* caller) {
  Touch(block, SizeOf(block), true, false, false, caller);
  std::fill_n(&freed[(static_cast<char*>(block) - heap) / kGranule],
              (SizeOf(block) + kGranule - 1) / kGranule, true);
  live_blocks--;
}

}  // namespace

void ResetMemory() {
  run++;
  xrt_verify_reset_allocator(true);
  std::fill_n(freed, heap_used / kGranule, false);
  words_used = heap_used = 0;
  live_blocks = maps_used = 0;
  visits.clear();
  callers.clear();
  is_tracing = IsTracing();
}

void CheckPlainAccess(const void* address, size_t size, bool writes, const void* caller) {
  Touch(address, size, writes, false, true, caller);
}

void CheckAtomicAccess(const volatile void* address, size_t size, bool writes, const void* caller) {
  Touch(address, size, writes, true, true, caller);
}

void CheckFramesUnused(const void* below) {
  for (const Visit& visit : visits) {
    Require(
        visit.owner != running || visit.address >= below || ClockOf(running).Includes(visit.moment),
        "a call returned while another party was using its frame");
  }
}

void RequireNoLeak() { Require(live_blocks == 0, "a block was not freed"); }

void Note::Write() { CheckPlainAccess(this, sizeof *this, true, nullptr); }

void Note::Read() const { CheckPlainAccess(this, sizeof *this, false, nullptr); }

extern "C" void* xrt_verify_realloc(void* block, size_t size) {
  void* resized = Allocate(size);
  if (!block) return resized;
  memcpy(resized, block, std::min(size, SizeOf(block)));
  Free(block, __builtin_return_address(0));
  return resized;
}

extern "C" void xrt_verify_free(void* block) { Free(block, __builtin_return_address(0)); }

extern "C" char* xrt_verify_map(size_t size) {
  Require(size <= kMapSize && maps_used < kMaps, "the scenario maps too many stacks");
  return maps[maps_used++];
}

}  // namespace xrt_verify
