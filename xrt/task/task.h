// Pools, groups and offloads together.

#ifndef XRT_TASK_TASK_H_
#define XRT_TASK_TASK_H_

#include "xrt/task/group.h"
#include "xrt/task/offload.h"
#include "xrt/task/pool.h"

#define XRT_FEATURE_TASK 1

#endif  // XRT_TASK_TASK_H_
