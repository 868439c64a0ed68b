// The one select. It knows neither events nor coroutines: the caller brings a waiter.
//
// It checks the cases (check.c), has a policy choose among those that are ready (fair.c or
// ordered.c), and blocks when none is (block.c). engine.c puts those together. To see all its
// channels at one instant, a select locks them all (lock_set.c). Cases that are no channels take
// some more steps (sources.c).

#ifndef XRT_SELECT_INTERNAL_ENGINE_H_
#define XRT_SELECT_INTERNAL_ENGINE_H_

#include "xrt/select/internal/policy.h"

xchannelselectresult xrt_select(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                const xrt_policy* policy);

// With the last error set.
#define XRT_SELECT_FAILED \
  ((xchannelselectresult){XWAIT_ERROR, XCHANNEL_SELECT_NONE, XCHANNEL_ERROR})

#endif  // XRT_SELECT_INTERNAL_ENGINE_H_
