// How a select blocks.

#ifndef XRT_SELECT_INTERNAL_BLOCK_H_
#define XRT_SELECT_INTERNAL_BLOCK_H_

#include "xrt/select/internal/policy.h"

// Locks all the channels and looks once more. If no case is ready, it registers on them all, and
// waits.
xrt_choice xrt_select_block(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                            const xrt_policy* policy);

// The same if some cases are sources. Their deadlines count only as far as `limit` includes them.
// It may also end with none chosen because a polled source cannot be watched.
xrt_choice xrt_select_block_with_sources(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                         const xrt_policy* policy);

#endif  // XRT_SELECT_INTERNAL_BLOCK_H_
