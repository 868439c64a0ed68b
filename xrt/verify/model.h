// The reference: what a channel would be with one party at a time.

#ifndef XRT_VERIFY_MODEL_H_
#define XRT_VERIFY_MODEL_H_

#include <cstdint>
#include <vector>

#include "xrt/wait/wait.h"

namespace xrt_verify {

// XWAIT_TIMEOUT means "not now".
struct Model {
  size_t capacity = 0;
  std::vector<uintptr_t> items = {};
  bool closed = false;

  bool IsReady(bool sends) const {
    return closed || (sends ? items.size() < capacity : !items.empty());
  }

  xwaitresult Send(uintptr_t value) {
    if (closed) return XWAIT_CLOSED;
    if (items.size() == capacity) return XWAIT_TIMEOUT;
    items.push_back(value);
    return XWAIT_OK;
  }

  xwaitresult Recv(uintptr_t* out) {
    if (items.empty() && !closed) return XWAIT_TIMEOUT;
    *out = items.empty() ? 0 : items.front();
    if (items.empty()) return XWAIT_CLOSED;
    items.erase(items.begin());
    return XWAIT_OK;
  }

  bool Reset() {
    if (items.empty()) closed = false;
    return items.empty();
  }
};

}  // namespace xrt_verify

#endif  // XRT_VERIFY_MODEL_H_
