// The rules of values and batches, as cases that threads and coroutines each instantiate.

#ifndef XRT_TESTING_VALUE_CASES_H_
#define XRT_TESTING_VALUE_CASES_H_

#include "xrt/testing/channel_cases.h"

namespace xrt_testing {

struct ValueSpelling {
  const char* name;
  std::unique_ptr<Context> (*make_context)();
  xwaitresult (*send)(xchannel*, const void*, xdeadline);
  xwaitresult (*recv)(xchannel*, void*, xdeadline);
  xwaitresult (*send_many)(xchannel*, const void*, size_t, size_t*, xdeadline);
  xwaitresult (*recv_many)(xchannel*, void*, size_t, size_t*, xdeadline);
};

inline void PrintTo(const ValueSpelling& spelling, std::ostream* out) { *out << spelling.name; }

// Values of a pointer's size have to be pointers in every respect.
template <const ValueSpelling& spelling>
ChannelSpelling AsPointerCalls() {
  return {spelling.name,
          spelling.make_context,
          [](xchannel* channel, void* item, Limit limit) {
            return spelling.send(channel, &item, limit.Deadline());
          },
          [](xchannel* channel, void** out, Limit limit) {
            return spelling.recv(channel, out, limit.Deadline());
          },
          false,
          false};
}

class ValueCases : public SpellingTest<ValueSpelling> {};

}  // namespace xrt_testing

#endif  // XRT_TESTING_VALUE_CASES_H_
