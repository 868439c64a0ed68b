// The explorer's heap, and its checks of every access. A run fails for a touch of freed memory or
// of a frame that has returned, and for a data race: two accesses, of which one writes and one is
// not atomic, and neither happens before the other.

#ifndef XRT_VERIFY_EXPLORER_MEMORY_H_
#define XRT_VERIFY_EXPLORER_MEMORY_H_

#include <cstddef>

namespace xrt_verify {

// `caller` is as in a Step.
void CheckPlainAccess(const void* address, size_t size, bool writes, const void* caller);
void CheckAtomicAccess(const volatile void* address, size_t size, bool writes, const void* caller);

// Fails unless all that others have done to the running party's stack below `below` is over.
void CheckFramesUnused(const void* below);

void ResetMemory();

}  // namespace xrt_verify

#endif  // XRT_VERIFY_EXPLORER_MEMORY_H_
