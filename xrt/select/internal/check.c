#include "xrt/select/internal/check.h"

#include "xrt/channel/internal/check.h"

enum { MAX_CASES = 65536, MAX_CROSS_CHECKED = 64 };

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

// The smallest range of addresses around some others.
typedef struct {
  uintptr_t begin, end;
} span;

#define EMPTY_SPAN ((span){UINTPTR_MAX, 0})

XRT_INLINE void widen(span* range, uintptr_t begin, uintptr_t end) {
  range->begin = begin < range->begin ? begin : range->begin;
  range->end = end > range->end ? end : range->end;
}

XRT_INLINE bool meets(span range, const void* data, size_t size) {
  return (uintptr_t)data < range.end && range.begin < (uintptr_t)data + size;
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
  if (set.count > MAX_CASES) return fail(XERR_RANGE, "a select takes at most 65,536 cases");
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

// One pass for the usual select: pointer cases, with all the outputs to one side of all the
// channels. False says nothing.
XRT_INLINE bool is_plainly_valid(xrt_cases set) {
  if (!set.cases || set.count - 1 >= MAX_CASES) return false;
  span outputs = EMPTY_SPAN, channels = EMPTY_SPAN;
  for (const xchannelcase* option = set.cases; option < set.cases + set.count; option++) {
    if (likely(option->Operation == XCHANNEL_OP_RECV)) {
      if (!is_word_address(option->Output)) return false;
      widen(&outputs, (uintptr_t)option->Output, (uintptr_t)(option->Output + 1));
    } else if (case_is_none(option)) {
      continue;
    } else if (option->Operation != XCHANNEL_OP_SEND) {
      return false;
    }
    if (!is_pointer_channel(option->Channel)) return false;
    widen(&channels, case_channel(option)->lowest, case_channel(option)->highest);
  }
  return (outputs.end <= channels.begin || channels.end <= outputs.begin) &&
         !meets(outputs, set.cases, set.count * sizeof *set.cases);
}

xrt_cases_kind xrt_check_cases(xrt_cases set) {
  if (likely(is_plainly_valid(set))) return XRT_CASES_WITHOUT_SOURCES;
  if (!check_thoroughly(set)) return XRT_CASES_INVALID;
  for (size_t i = 0; i < set.count; i++) {
    if (case_is_source(&set.cases[i])) return XRT_CASES_WITH_SOURCES;
  }
  return XRT_CASES_WITHOUT_SOURCES;
}
