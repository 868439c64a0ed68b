// Checking a select's cases, in time proportional to their number.

#ifndef XRT_SELECT_INTERNAL_CHECK_H_
#define XRT_SELECT_INTERNAL_CHECK_H_

#include "xrt/select/internal/cases.h"

typedef enum {
  XRT_CASES_INVALID,  // The last error says why.
  XRT_CASES_WITHOUT_SOURCES,
  XRT_CASES_WITH_SOURCES,
} xrt_cases_kind;

xrt_cases_kind xrt_check_cases(xrt_cases set);

#endif  // XRT_SELECT_INTERNAL_CHECK_H_
