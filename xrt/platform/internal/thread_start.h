// Starting threads, and starting afresh after a fork. No call here changes errno or acts on a
// pthread_cancel().

#ifndef XRT_PLATFORM_INTERNAL_THREAD_START_H_
#define XRT_PLATFORM_INTERNAL_THREAD_START_H_

#include <stdint.h>

typedef uintptr_t xrt_thread_handle;

// Runs `body(data)` on a new thread, which inherits the caller's signal mask. With a null `handle`,
// nobody is to join it. Returns 0, or an errno value.
int xrt_thread_start(void* (*body)(void* data), void* data, xrt_thread_handle* handle);

// The same for a thread that nobody joins, and that blocks every signal but those of its own
// faults.
int xrt_thread_start_without_signals(void* (*body)(void* data));

void xrt_thread_join(xrt_thread_handle handle);

// Keeps a pthread_cancel() from acting on the calling thread, until the result is passed on.
int xrt_thread_defer_cancellation(void);
void xrt_thread_restore_cancellation(int state);

// Has the child of every later fork call `reset`, as its only thread. Returns 0, or an errno value.
int xrt_call_after_fork(void (*reset)(void));

#endif  // XRT_PLATFORM_INTERNAL_THREAD_START_H_
