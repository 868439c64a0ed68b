// A group as a case of a select.

#ifndef XRT_TASK_CASE_H_
#define XRT_TASK_CASE_H_

#include "xrt/select/case.h"
#include "xrt/task/group.h"

#define XRT_FEATURE_TASK_CASE 1

#ifdef __cplusplus
extern "C" {
#endif

// Ready while `group` has no task. It takes nothing, and cancels nothing: xrtGroupWait() then gives
// the result. The group must outlive the select. A null one makes the select XERR_ARGUMENT.
xchannelcase xrtGroupCaseDone(xgroup* group);

#ifdef __cplusplus
}
#endif

#endif  // XRT_TASK_CASE_H_
