// What explorer.cc gives the explorer's other parts.

#ifndef XRT_VERIFY_EXPLORER_PARTIES_H_
#define XRT_VERIFY_EXPLORER_PARTIES_H_

#include "xrt/verify/explorer/explorer.h"

namespace xrt_verify {

extern int running;  // The party, or -1.

// Lets any party go next.
void MaybePreempt();

// Lets the others run until `is_over` holds or the deadline has passed, and perhaps for longer.
void Block(const std::function<bool()>& is_over, int64_t deadline);

bool HasPassed(int64_t deadline);

// Whether the running party may take an option that costs a deviation.
bool MayDeviate();

// A number below `count`, of which any but 0 costs a deviation.
int ChooseDeviation(int count);

bool IsInAssertion();

// A replay keeps a trace.
bool IsTracing();
void RecordStep(Step step);

bool IsAmongThreadLocals(uintptr_t address);

// The party on whose own stack `address` lies, or -1. `*dead` says that no frame is there.
int StackOwner(const void* address, bool* dead);

}  // namespace xrt_verify

#endif  // XRT_VERIFY_EXPLORER_PARTIES_H_
