// What the calling thread can ask of the system's scheduler. No call here changes errno.

#ifndef XRT_PLATFORM_INTERNAL_THREAD_H_
#define XRT_PLATFORM_INTERNAL_THREAD_H_

// Lets another thread have the processor, if one is waiting for it.
void xrt_thread_yield(void);

// How many processors the calling thread and its peers may run on. May be called with a lock held.
int xrt_thread_processors(void);

#endif  // XRT_PLATFORM_INTERNAL_THREAD_H_
