// Checking a select's cases, in time proportional to their number.

#ifndef XRT_SELECT_INTERNAL_CHECK_H_
#define XRT_SELECT_INTERNAL_CHECK_H_

#include "xrt/channel/internal/check.h"
#include "xrt/select/internal/cases.h"

enum { XRT_MAX_CASES = 65536 };

typedef enum {
  XRT_CASES_INVALID,  // The last error says why.
  XRT_CASES_WITHOUT_SOURCES,
  XRT_CASES_WITH_SOURCES,
} xrt_cases_kind;

xrt_cases_kind xrt_check_cases(xrt_cases set);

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

// The cases that look ready, of a select with no more than these.
enum { XRT_FEW_CASES = 8 };
typedef struct {
  const xchannelcase* cases[XRT_FEW_CASES];
  size_t count;
} xrt_ready_cases;

// One pass for the usual select: pointer cases, with all the outputs to one side of all the
// channels. False says nothing. Unless `ready` is NULL, the same pass fills that in.
XRT_INLINE bool is_plainly_valid(xrt_cases set, xrt_ready_cases* ready) {
  if (!set.cases || set.count - 1 >= (ready ? XRT_FEW_CASES : XRT_MAX_CASES)) return false;
  span outputs = EMPTY_SPAN, channels = EMPTY_SPAN;
  uintptr_t output_bits = 0;
  size_t count = 0;
  for (const xchannelcase *option = set.cases, *end = option + set.count; option < end; option++) {
    xrt_channel* channel = case_channel(option);
    bool looks_ready;
    if (likely(option->Operation == XCHANNEL_OP_RECV)) {
      uintptr_t output = (uintptr_t)option->Output;
      output_bits |= output;
      widen(&outputs, output, output);
      if (!is_pointer_channel(option->Channel)) return false;
      looks_ready = ready && channel_looks_ready(channel, XRT_RECV);
    } else if (case_is_none(option)) {
      continue;
    } else {
      if (option->Operation != XCHANNEL_OP_SEND || !is_pointer_channel(option->Channel))
        return false;
      looks_ready = ready && channel_looks_ready(channel, XRT_SEND);
    }
    widen(&channels, channel->lowest, channel->highest);
    if (ready) ready->cases[count] = option;
    count += looks_ready;
  }
  if (ready) ready->count = count;
  outputs.end += sizeof(void*);
  return likely(outputs.begin != 0 && outputs.end != 0 && output_bits % sizeof(void*) == 0) &&
         (outputs.begin >= channels.end || channels.begin >= outputs.end) &&
         !meets(outputs, set.cases, set.count * sizeof *set.cases);
}

#endif  // XRT_SELECT_INTERNAL_CHECK_H_
