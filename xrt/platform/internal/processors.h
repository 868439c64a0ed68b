// How many threads it pays to keep busy.

#ifndef XRT_PLATFORM_INTERNAL_PROCESSORS_H_
#define XRT_PLATFORM_INTERNAL_PROCESSORS_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// The processors that the calling thread may run on, or fewer if a quota allows less time than they
// have. At least 1. It reads files, each under `root`, which is "" except in tests.
size_t xrt_usable_processors(const char* root);

#ifdef __cplusplus
}
#endif

#endif  // XRT_PLATFORM_INTERNAL_PROCESSORS_H_
