// A point in time as a select's case.

#include <inttypes.h>

#include "xrt/select/internal/cases.h"

// A pointer may have only 32 bits, so each operand carries half of the deadline.
static xdeadline deadline_of(xrt_operands operands) {
  return (xdeadline)((uint64_t)(uintptr_t)operands.object << XRT_HALF_OF_64_BITS |
                     operands.argument);
}

static bool has_passed(xrt_operands operands) {
  return limit_passed(&(xrt_limit){deadline_of(operands)});
}

static void describe(xrt_operands operands, xrt_writer* out) {
  xdeadline deadline = deadline_of(operands);
  if (deadline == XRT_DEADLINE_NEVER) {
    out->print(out, "a deadline that never passes");
  } else {
    out->print(out, "a deadline in %" PRId64 " ms", (deadline - out->now) / XRT_MILLISECOND);
  }
}

xchannelcase xrtChannelCaseDeadline(xdeadline deadline) {
  static const xrt_source source = {
      .describe = describe, .looks_ready = has_passed, .deadline = deadline_of};
  uint64_t bits = (uint64_t)limit_until(deadline).value;
  return source_case(
      &source, (xrt_operands){(void*)(uintptr_t)(bits >> XRT_HALF_OF_64_BITS), (uint32_t)bits});
}
