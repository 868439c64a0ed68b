// Which of several ready cases wins.

#ifndef XRT_SELECT_INTERNAL_POLICY_H_
#define XRT_SELECT_INTERNAL_POLICY_H_

#include "xrt/select/internal/cases.h"

typedef struct {
  // Commits a ready case, without waiting or allocating. If `exact`, it gives XRT_NO_CHOICE only if
  // at one instant no channel's case was ready; otherwise it may go by appearances.
  xrt_choice (*choose)(xrt_cases set, bool exact);
  // The same, exactly, with all the cases' channels locked.
  xrt_choice (*choose_locked)(xrt_cases set, xrt_wakes* wakes);
  bool in_order;
} xrt_policy;

// Every ready case is equally likely.
extern const xrt_policy xrt_fair;

#endif  // XRT_SELECT_INTERNAL_POLICY_H_
