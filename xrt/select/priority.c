#include "xrt/select/priority.h"

#include "xrt/cancel/internal/token.h"
#include "xrt/select/internal/ordered.h"
#include "xrt/select/internal/thread.h"

xchannelselectresult xrtChannelSelectPriority(const xchannelcase* cases, size_t count,
                                              xdeadline deadline, xcancel* token) {
  return xrt_select_on_thread((xrt_cases){cases, count}, limit_until(deadline), token_flag(token),
                              &xrt_ordered);
}
