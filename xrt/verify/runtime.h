// What the parts of the explorer need of each other.

#ifndef XRT_VERIFY_RUNTIME_H_
#define XRT_VERIFY_RUNTIME_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { XRT_VERIFY_PAGE_SIZE = 4096 };

// From shim.c: gives the library the party's own number and random numbers.
void xrt_verify_become(uint64_t party, uint64_t seed);

// From explorer.cc.
int64_t xrt_verify_now(void);
bool xrt_verify_sleep(const void* word, uint32_t expected, int64_t deadline);
void xrt_verify_sleep_until_changed(const void* word, uint32_t expected);
void xrt_verify_wake(const void* word, int count);

// From memory.cc.
char* xrt_verify_map(size_t size);
void xrt_verify_add(void* word, uint32_t amount);

#ifdef __cplusplus
}

namespace xrt_verify {

// From explorer.cc.
extern int running;  // The party, or -1.
void MaybePreempt();
bool IsAmongThreadLocals(uintptr_t address);
// The party on whose own stack `address` lies, or -1. `*dead` says that no frame is there.
int StackOwner(const void* address, bool* dead);

// From memory.cc.
void ResetMemory();
// What `from` has done so far happens before what `to` does from now on.
void Order(int from, int to);
void CheckFramesUnused(const void* below);

}  // namespace xrt_verify
#endif

#endif  // XRT_VERIFY_RUNTIME_H_
