// Checking a select's cases, in time proportional to their number.

#include "xrt/select/internal/engine.h"

enum { MAX_CASES = 65536, MAX_CROSS_CHECKED = 64 };

// The smallest range of addresses around some others.
typedef struct {
  uintptr_t begin, end;
} span;

XRT_INLINE void widen(span* range, const void* data, size_t size) {
  uintptr_t begin = (uintptr_t)data;
  if (begin < range->begin) range->begin = begin;
  if (begin + size > range->end) range->end = begin + size;
}

XRT_INLINE bool meets(span range, const void* data, size_t size) {
  return (uintptr_t)data < range.end && range.begin < (uintptr_t)data + size;
}

// Checks the case on its own, and adds its output to `outputs`.
XRT_INLINE bool check_case(const xchannelcase* option, span* outputs) {
  if (likely(option->Operation == XCHANNEL_OP_RECV)) {
    widen(outputs, option->Output, sizeof(void*));
    return check_pointer_channel(option->Channel) && check_pointer_output(option->Output);
  }
  if (option->Operation == XCHANNEL_OP_SEND) return check_pointer_channel(option->Channel);
  if (option->Operation == XCHANNEL_OP_NONE) return true;
  if (option->Operation != XCHANNEL_OP_RECV_VALUE && option->Operation != XCHANNEL_OP_SEND_VALUE) {
    return fail(XERR_ARGUMENT, "a case has an unknown operation");
  }
  if (!check_channel(option->Channel)) return false;
  size_t size = case_channel(option)->item_size;
  if (option->Operation == XCHANNEL_OP_SEND_VALUE) {
    return check_items(option->Channel, XRT_SEND, option->Value, size);
  }
  if (option->Value) widen(outputs, option->Value, size);
  return true;
}

static XRT_NOINLINE bool check_each_output(xrt_cases set) {
  for (size_t i = 0; i < set.count; i++) {
    const xchannelcase* option = &set.cases[i];
    if (case_is_none(option) || case_direction(option) == XRT_SEND) continue;
    xrt_transfer output = case_transfer(option);
    if (!output.data) continue;
    if (ranges_overlap(output.data, output.size, set.cases, set.count * sizeof *set.cases)) {
      return fail(XERR_ARGUMENT, "an output lies inside the array of cases");
    }
    xrt_cases others = set.count <= MAX_CROSS_CHECKED ? set : (xrt_cases){option, 1};
    for (const xchannelcase* other = others.cases; other < others.cases + others.count; other++) {
      if (!case_is_none(other) && !check_apart(other->Channel, output.data, output.size)) {
        return false;
      }
    }
  }
  return true;
}

bool xrt_check_cases(xrt_cases set) {
  if (!set.cases || set.count == 0) return fail(XERR_ARGUMENT, "a select needs a case");
  if (set.count > MAX_CASES) return fail(XERR_RANGE, "a select takes at most 65,536 cases");
  const xchannelcase* end = set.cases + set.count;
  span outputs = {UINTPTR_MAX, 0};
  for (const xchannelcase* option = set.cases; option < end; option++) {
    if (!check_case(option, &outputs)) return false;
  }
  // Outputs usually lie side by side, with nothing between them that they must avoid.
  bool suspect = meets(outputs, set.cases, set.count * sizeof *set.cases);
  for (const xchannelcase* option = set.cases; option < end && !suspect; option++) {
    if (case_is_none(option)) continue;
    const xrt_channel* channel = case_channel(option);
    suspect = meets(outputs, option->Channel, sizeof(xchannel)) ||
              meets(outputs, channel->ring, channel->ring_size);
  }
  return !suspect || check_each_output(set);
}
