// All of xrt for C++17. docs/cxx.md is its manual.

#ifndef XRT_CXX_CXX_H_
#define XRT_CXX_CXX_H_

#include "xrt/cxx/case.h"
#include "xrt/cxx/channel.h"
#include "xrt/cxx/deadline.h"
#include "xrt/cxx/group.h"
#include "xrt/cxx/offload.h"
#include "xrt/cxx/pool.h"
#include "xrt/cxx/select.h"
#include "xrt/cxx/socket.h"
#include "xrt/cxx/status.h"
#include "xrt/cxx/sync.h"
#include "xrt/cxx/this_task.h"
#include "xrt/cxx/token.h"
#include "xrt/cxx/topic.h"

#define XRT_FEATURE_CXX 1

#endif  // XRT_CXX_CXX_H_
