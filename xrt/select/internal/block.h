// How a select blocks.

#ifndef XRT_SELECT_INTERNAL_BLOCK_H_
#define XRT_SELECT_INTERNAL_BLOCK_H_

#include "xrt/select/internal/policy.h"

// Locks all the channels and looks once more. If no case is ready, it registers on them all, and
// waits. A source's deadline counts only as far as `limit` includes it.
xrt_choice xrt_select_block(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                            const xrt_policy* policy);

#endif  // XRT_SELECT_INTERNAL_BLOCK_H_
