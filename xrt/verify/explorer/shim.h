// Between the explorer and its back ends for the library, which are in C.

#ifndef XRT_VERIFY_EXPLORER_SHIM_H_
#define XRT_VERIFY_EXPLORER_SHIM_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { XRT_VERIFY_PAGE_SIZE = 4096 };

// From shim.c: gives the library the party's own number and random numbers.
void xrt_verify_become(uint64_t party, uint64_t seed);

// From allocator_shim.c: takes back xrtSetAllocator(), which `has_allocated` then forbids.
void xrt_verify_reset_allocator(bool has_allocated);

// From explorer.cc.
int64_t xrt_verify_now(void);
int xrt_verify_start_thread(void* (*body)(void*), void* data);  // Returns its party.
void xrt_verify_join_thread(int party);

// From memory.cc.
void* xrt_verify_realloc(void* block, size_t size);
void xrt_verify_free(void* block);
char* xrt_verify_map(size_t size);

// From kernel.cc: the futex.
bool xrt_verify_sleep(void* word, uint32_t expected, int64_t deadline);
void xrt_verify_sleep_on_lock(void* state, uint32_t expected, const void* mark);
void xrt_verify_sleep_until_changed(const void* word, uint32_t value);
void xrt_verify_wake(const void* word, int count);

// From kernel.cc: each party's descriptor, which counts writes as an eventfd does. It orders no
// memory.
int xrt_verify_descriptor(void);
void xrt_verify_write(int fd);
uint32_t xrt_verify_read(int fd);
// Also ends for an event. Returns whether the party's descriptor is readable.
bool xrt_verify_poll(int64_t deadline);

// From sockets.cc: each party's poller. An event is what is ready, or 0 for none.
int xrt_verify_arm(int fd, unsigned interests, uintptr_t key);
void xrt_verify_disarm(int fd);
unsigned xrt_verify_event(int party);
unsigned xrt_verify_take_event(uintptr_t* key);

#ifdef __cplusplus
}
#endif

#endif  // XRT_VERIFY_EXPLORER_SHIM_H_
