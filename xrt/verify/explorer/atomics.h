// The C11 memory model: what each atomic operation may read, and what it then happens after.
//
// An object keeps all its stores, in their modification order. Each operation has a *place* there:
// the store that it reads, or that its own store follows. The place that is free of charge is the
// last store, as under sequential consistency. Any other that the model allows is *stale*, and is
// one more choice for the search. The memory itself always holds the value of the last store.

#ifndef XRT_VERIFY_EXPLORER_ATOMICS_H_
#define XRT_VERIFY_EXPLORER_ATOMICS_H_

#include <cstddef>
#include <vector>

#include "xrt/verify/explorer/vector_clock.h"

namespace xrt_verify {

// A load, a store, or a read-modify-write, which is called an update here.
struct Operation {
  enum Kind { kLoad, kStore, kUpdate, kCompareAndSwap } kind;
  volatile void* address;
  size_t size;
  int order;  // One of __ATOMIC_RELAXED and so on.
  uint64_t operand = 0;
  // What it stores, unless that is just the operand.
  uint64_t (*combine)(uint64_t old, uint64_t operand) = nullptr;
  uint64_t expected = 0;  // These two are for kCompareAndSwap.
  int failure_order = __ATOMIC_RELAXED;
  bool is_in_kernel = false;     // A futex's comparison: see PublishToKernel().
  const void* caller = nullptr;  // As in a Step.
};

struct Outcome {
  uint64_t before;  // The value at its place.
  uint64_t after;
  bool is_stale;
};

// These are for the running party.

Outcome Perform(const Operation& operation);
void Fence(int order);

// A futex's wake and a later comparison of that word are ordered by a lock in the kernel. So from
// now on a comparison sees what the waker has seen of the word. Nothing else is ordered by it.
void PublishToKernel(const volatile void* word);

// The value of the last store.
uint64_t Newest(const volatile void* address, size_t size);

// All that happens before the party's next access, and that access.
const VectorClock& ClockOf(int party);

// What `from` has done so far happens before what `to` does from now on.
void Order(int from, int to);

void ResetAtomics();

// ---- What has been done to one object in this run.

struct Store {
  uint64_t value;
  Moment moment;
  bool is_update;        // Nothing may come between it and the store that it has read.
  VectorClock released;  // What an acquire that reads it happens after.
};

struct Access {
  Moment moment;
  // Its position in the object's coherence order: 2n for store number n, and 2n + 1 for its loads.
  int rank;
  bool is_seq_cst;
  bool is_published;        // By PublishToKernel().
  VectorClock fences;       // The seq_cst ones that happen before it.
  VectorClock with_fences;  // Those, and the access itself if it is seq_cst.

  bool stores() const { return rank % 2 == 0; }
  int store_number() const { return rank / 2; }
};

struct Object {
  std::vector<Store> stores;     // The first is the value that it had before any atomic access.
  std::vector<Access> accesses;  // In the order in which they ran.
};

// For an address that has had an atomic access.
const Object& ObjectAt(const volatile void* address);

}  // namespace xrt_verify

#endif  // XRT_VERIFY_EXPLORER_ATOMICS_H_
