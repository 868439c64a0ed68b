#include "xrt/cosched/dump.h"

#include "xrt/cosched/internal/dump.h"
#include "xrt/cosched/internal/sched.h"

bool xrtCoSchedDump(xcosched* sched, FILE* out) {
  if (!check_owner(sched)) return false;
  if (!out) return fail(XERR_ARGUMENT, "the stream is null");
  xrt_dump dump;
  return xrt_dump_make(&dump, xrt_describe_sched, sched) && xrt_dump_write(&dump, out);
}
