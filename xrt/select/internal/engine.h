// The one select. It knows neither events nor coroutines: the caller brings a waiter.
//
// It has three parts: checking the cases (check.c), choosing among those that are ready (fair.c, or
// another policy) and blocking when none is (block.c). To see all its cases at one instant, a
// select locks all their channels (lock_set.c).

#ifndef XRT_SELECT_INTERNAL_ENGINE_H_
#define XRT_SELECT_INTERNAL_ENGINE_H_

#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/flavour.h"
#include "xrt/select/case.h"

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

// Which of several ready cases wins.
typedef struct {
  // Commits a ready case, without waiting or allocating. If `exact`, it gives XRT_NO_CHOICE only if
  // at one instant no case was ready; otherwise it may go by appearances.
  xrt_choice (*choose)(xrt_cases set, bool exact);
  // The same, exactly, with all the cases' channels locked.
  xrt_choice (*choose_locked)(xrt_cases set, xrt_wakes* wakes);
  bool in_order;
} xrt_policy;

// Every ready case is equally likely.
extern const xrt_policy xrt_fair;

xchannelselectresult xrt_select(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                const xrt_policy* policy);

// Sets the last error if the cases are not valid.
bool xrt_check_cases(xrt_cases set);

XRT_INLINE bool case_is_none(const xchannelcase* option) {
  return option->Operation == XCHANNEL_OP_NONE;
}

XRT_INLINE xrt_direction case_direction(const xchannelcase* option) {
  return option->Operation == XCHANNEL_OP_SEND || option->Operation == XCHANNEL_OP_SEND_VALUE
             ? XRT_SEND
             : XRT_RECV;
}

XRT_INLINE xrt_channel* case_channel(const xchannelcase* option) {
  return channel_in(option->Channel);
}

XRT_INLINE bool case_looks_ready(const xchannelcase* option) {
  return !case_is_none(option) && channel_looks_ready(case_channel(option), case_direction(option));
}

XRT_INLINE xrt_transfer case_transfer(const xchannelcase* option) {
  void* data = option->Operation == XCHANNEL_OP_RECV   ? (void*)option->Output
               : option->Operation == XCHANNEL_OP_SEND ? (void*)&option->Value
                                                       : option->Value;
  return transfer_of(case_direction(option), data, case_channel(option)->item_size, 1);
}

// With its channel locked: commits case `index`, if it is ready.
XRT_INLINE xrt_choice case_exchange(xrt_cases set, size_t index, xrt_wakes* wakes) {
  const xchannelcase* option = &set.cases[index];
  xrt_transfer transfer = case_transfer(option);
  return (xrt_choice){as_wait_result(channel_exchange(case_channel(option), &transfer, wakes)),
                      (uint32_t)index};
}

XRT_INLINE xchannelselectresult select_result(xrt_choice choice) {
  if (!outcome_is_from_node(choice.outcome)) {
    return (xchannelselectresult){choice.outcome, XCHANNEL_SELECT_NONE, XCHANNEL_ERROR};
  }
  return (xchannelselectresult){XWAIT_OK, choice.index,
                                choice.outcome == XWAIT_OK ? XCHANNEL_OK : XCHANNEL_CLOSED};
}

#define XRT_SELECT_FAILED select_result((xrt_choice){XWAIT_ERROR, 0})

#endif  // XRT_SELECT_INTERNAL_ENGINE_H_
