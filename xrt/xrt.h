// All of xrt. To link less, include the header of one layer and depend on its target.

#ifndef XRT_XRT_H_
#define XRT_XRT_H_

#include "xrt/cancel/cancel.h"
#include "xrt/cancel/case.h"
#include "xrt/channel/batch.h"
#include "xrt/channel/cancel.h"
#include "xrt/channel/channel.h"
#include "xrt/channel/typed.h"
#include "xrt/channel/value.h"
#include "xrt/cosched/batch.h"
#include "xrt/cosched/case.h"
#include "xrt/cosched/channel.h"
#include "xrt/cosched/cosched.h"
#include "xrt/cosched/dump.h"
#include "xrt/cosched/embed.h"
#include "xrt/cosched/io.h"
#include "xrt/cosched/priority.h"
#include "xrt/cosched/select.h"
#include "xrt/cosched/sim.h"
#include "xrt/cosched/value.h"
#include "xrt/event/event.h"
#include "xrt/select/cancel.h"
#include "xrt/select/case.h"
#include "xrt/select/priority.h"
#include "xrt/select/select.h"
#include "xrt/select/value.h"
#include "xrt/sync/case.h"
#include "xrt/sync/sync.h"
#include "xrt/topic/topic.h"
#include "xrt/wait/wait.h"

#endif  // XRT_XRT_H_
