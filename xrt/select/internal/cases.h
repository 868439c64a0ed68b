// Reading a select's cases, once they have been checked. Each is a channel's, a source's or None.

#ifndef XRT_SELECT_INTERNAL_CASES_H_
#define XRT_SELECT_INTERNAL_CASES_H_

#include "xrt/channel/internal/flavour.h"
#include "xrt/select/case.h"
#include "xrt/wait/internal/source.h"

typedef struct {
  const xchannelcase* cases;
  size_t count;
} xrt_cases;

// XWAIT_OK and XWAIT_CLOSED are those of case `index`; anything else is the select's own result.
typedef struct {
  xwaitresult outcome;
  uint32_t index;
} xrt_choice;

#define XRT_NO_CHOICE ((xrt_choice){XWAIT_TIMEOUT, 0})

XRT_INLINE bool is_chosen(xrt_choice choice) { return outcome_is_from_node(choice.outcome); }

// The operation of a source's case. It is far from the public ones, so that a wrong number in a
// user's case is still an unknown operation.
#define XRT_OP_SOURCE ((xchannelop)0x78737263)  // "xsrc"

// The layout of a case is frozen, so its three pointers carry the operands and the table.
XRT_INLINE xchannelcase source_case(const xrt_source* source, xrt_operands operands) {
  return (xchannelcase){.Channel = operands.object,
                        .Operation = XRT_OP_SOURCE,
                        .Value = (void*)operands.argument,
                        .Output = (void**)source};
}

XRT_INLINE bool case_is_source(const xchannelcase* option) {
  return unlikely(option->Operation == XRT_OP_SOURCE);
}

XRT_INLINE const xrt_source* case_source(const xchannelcase* option) {
  return (const xrt_source*)option->Output;
}

XRT_INLINE xrt_operands case_operands(const xchannelcase* option) {
  return (xrt_operands){option->Channel, (uintptr_t)option->Value};
}

XRT_INLINE bool case_is_none(const xchannelcase* option) {
  return option->Operation == XCHANNEL_OP_NONE;
}

XRT_INLINE bool case_is_channel(const xchannelcase* option) {
  return likely(!case_is_none(option) && !case_is_source(option));
}

XRT_INLINE xrt_channel* case_channel(const xchannelcase* option) {
  return channel_in(option->Channel);
}

XRT_INLINE xrt_direction case_direction(const xchannelcase* option) {
  return option->Operation == XCHANNEL_OP_SEND || option->Operation == XCHANNEL_OP_SEND_VALUE
             ? XRT_SEND
             : XRT_RECV;
}

XRT_INLINE xrt_transfer case_transfer(const xchannelcase* option) {
  void* data = option->Operation == XCHANNEL_OP_RECV   ? (void*)option->Output
               : option->Operation == XCHANNEL_OP_SEND ? (void*)&option->Value
                                                       : option->Value;
  return transfer_of(case_direction(option), data, case_channel(option)->item_size, 1);
}

// The policies take such a case for one that is never ready: sources.c polls it.
XRT_INLINE bool case_is_polled(const xchannelcase* option) {
  return case_is_source(option) && case_source(option)->polling;
}

XRT_INLINE bool source_looks_ready(const xchannelcase* option) {
  return !case_is_polled(option) && case_source(option)->looks_ready(case_operands(option));
}

XRT_INLINE xrt_try_result source_try_commit(const xchannelcase* option) {
  const xrt_source* source = case_source(option);
  if (source->try_commit) return source->try_commit(case_operands(option));
  return source_looks_ready(option) ? XRT_TRY_OK : XRT_TRY_NOT_READY;
}

// For any case. A hint, unless it is a channel's and that is locked.
XRT_INLINE bool case_looks_ready(const xchannelcase* option) {
  if (likely(option->Operation == XCHANNEL_OP_RECV)) {
    return channel_looks_ready(case_channel(option), XRT_RECV);
  }
  if (case_is_channel(option)) {
    return channel_looks_ready(case_channel(option), case_direction(option));
  }
  return case_is_source(option) && source_looks_ready(option);
}

// For any case but None, with no lock held: commits it if it is ready, or gives XWAIT_TIMEOUT.
xwaitresult xrt_try_case(const xchannelcase* option);

// For any case, with its channel locked if it has one: commits case `index`, if it is ready.
XRT_INLINE xrt_choice case_commit_locked(xrt_cases set, size_t index, xrt_wakes* wakes) {
  const xchannelcase* option = &set.cases[index];
  xrt_try_result result = XRT_TRY_NOT_READY;
  if (case_is_channel(option)) {
    xrt_transfer transfer = case_transfer(option);
    result = channel_exchange(case_channel(option), &transfer, wakes);
  } else if (case_is_source(option)) {
    result = source_try_commit(option);
  }
  return (xrt_choice){as_wait_result(result), (uint32_t)index};
}

#endif  // XRT_SELECT_INTERNAL_CASES_H_
