#include "xrt/select/internal/check.h"

enum { MAX_CROSS_CHECKED = 64 };

static bool check_case(const xchannelcase* option) {
  if (case_is_source(option)) {
    return !case_source(option)->check || case_source(option)->check(case_operands(option));
  }
  switch (option->Operation) {
    case XCHANNEL_OP_RECV:
      return xrt_check_pointer_channel(option->Channel) && xrt_check_pointer_output(option->Output);
    case XCHANNEL_OP_SEND:
      return xrt_check_pointer_channel(option->Channel);
    case XCHANNEL_OP_NONE:
      return true;
    case XCHANNEL_OP_RECV_VALUE:
    case XCHANNEL_OP_SEND_VALUE:
      return xrt_check_channel(option->Channel) &&
             check_items(option->Channel, case_direction(option), option->Value,
                         case_channel(option)->item_size);
  }
  return fail(XERR_ARGUMENT, "a case has an unknown operation");
}

// Where a valid case writes; its `data` is NULL if it does not.
static xrt_transfer output_of(const xchannelcase* option) {
  bool writes = case_is_channel(option) && case_direction(option) == XRT_RECV;
  return writes ? case_transfer(option) : (xrt_transfer){0};
}

static bool check_outputs_avoid(xchannel* channel, xrt_cases writers) {
  for (size_t i = 0; i < writers.count; i++) {
    xrt_transfer output = output_of(&writers.cases[i]);
    if (output.data && !xrt_check_apart(channel, output.data, output.size)) return false;
  }
  return true;
}

static XRT_NOINLINE bool check_thoroughly(xrt_cases set) {
  if (!set.cases || set.count == 0) return fail(XERR_ARGUMENT, "a select needs a case");
  if (set.count > XRT_MAX_CASES) return fail(XERR_RANGE, "a select takes at most 65,536 cases");
  const xchannelcase* end = set.cases + set.count;
  span outputs = EMPTY_SPAN;
  for (const xchannelcase* option = set.cases; option < end; option++) {
    if (!check_case(option)) return false;
    xrt_transfer output = output_of(option);
    if (!output.data) continue;
    if (ranges_overlap(output.data, output.size, set.cases, set.count * sizeof *set.cases)) {
      return fail(XERR_ARGUMENT, "an output lies inside the array of cases");
    }
    widen(&outputs, (uintptr_t)output.data, (uintptr_t)output.data + output.size);
  }
  // Outputs usually lie side by side, so few channels have to be compared with each of them.
  for (const xchannelcase* option = set.cases; option < end; option++) {
    if (!case_is_channel(option)) continue;
    const xrt_channel* channel = case_channel(option);
    if ((meets(outputs, option->Channel, sizeof(xchannel)) ||
         meets(outputs, channel->buffer, channel->buffer_size)) &&
        !check_outputs_avoid(option->Channel,
                             set.count <= MAX_CROSS_CHECKED ? set : (xrt_cases){option, 1})) {
      return false;
    }
  }
  return true;
}

xrt_cases_kind xrt_check_cases(xrt_cases set) {
  if (likely(is_plainly_valid(set, NULL))) return XRT_CASES_WITHOUT_SOURCES;
  if (!check_thoroughly(set)) return XRT_CASES_INVALID;
  for (size_t i = 0; i < set.count; i++) {
    if (case_is_source(&set.cases[i])) return XRT_CASES_WITH_SOURCES;
  }
  return XRT_CASES_WITHOUT_SOURCES;
}
