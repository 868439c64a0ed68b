// The build puts this before each of the library's sources. An assertion that fails is then a
// finding with a schedule, and what it reads adds no choices and orders nothing.

#ifndef XRT_VERIFY_EXPLORER_ASSERTION_H_
#define XRT_VERIFY_EXPLORER_ASSERTION_H_

#ifndef __ASSEMBLER__

#ifdef __cplusplus
extern "C" {
#endif

void xrt_verify_begin_assertion(void);
void xrt_verify_end_assertion(int holds, const char* condition);

#ifdef __cplusplus
}
#endif

#define XRT_ASSERT(condition) \
  (xrt_verify_begin_assertion(), xrt_verify_end_assertion(!!(condition), #condition))

#endif  // __ASSEMBLER__

#endif  // XRT_VERIFY_EXPLORER_ASSERTION_H_
