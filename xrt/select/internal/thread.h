// A select by a thread.

#ifndef XRT_SELECT_INTERNAL_THREAD_H_
#define XRT_SELECT_INTERNAL_THREAD_H_

#include "xrt/select/internal/engine.h"

xchannelselectresult xrt_select_on_thread(xrt_cases set, xrt_limit limit, xrt_cancel_flag* cancel,
                                          const xrt_policy* policy);

#endif  // XRT_SELECT_INTERNAL_THREAD_H_
