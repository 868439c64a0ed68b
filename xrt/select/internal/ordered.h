// The policy of a select by priority.

#ifndef XRT_SELECT_INTERNAL_ORDERED_H_
#define XRT_SELECT_INTERNAL_ORDERED_H_

#include "xrt/select/internal/policy.h"

// The first ready case wins.
extern const xrt_policy xrt_ordered;

#endif  // XRT_SELECT_INTERNAL_ORDERED_H_
