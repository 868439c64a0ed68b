// What a select does differently when some of its cases are sources.

#ifndef XRT_SELECT_INTERNAL_SOURCES_H_
#define XRT_SELECT_INTERNAL_SOURCES_H_

#include "xrt/select/internal/policy.h"

// Sets the last error and returns false if a polled source is among the cases, and the caller is
// not one that may have those.
bool xrt_check_polling(xrt_cases set, xrt_limit limit, const xrt_waiter* waiter);

// As the policy's `choose`, but for all the cases. If `exact`, it gives XRT_NO_CHOICE only if at
// one instant none was ready, leaving aside the polled ones.
xrt_choice xrt_choose_with_sources(xrt_cases set, const xrt_policy* policy, bool exact);

// `deadline`, or the time at which a source becomes ready if that is earlier.
xdeadline xrt_earliest_deadline(xrt_cases set, xdeadline deadline);

#endif  // XRT_SELECT_INTERNAL_SOURCES_H_
