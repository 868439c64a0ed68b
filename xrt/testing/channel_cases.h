// The rules of sending and receiving, as cases that each layer instantiates with its own spelling.

#ifndef XRT_TESTING_CHANNEL_CASES_H_
#define XRT_TESTING_CHANNEL_CASES_H_

#include <ostream>

#include "xrt/channel/channel.h"
#include "xrt/testing/testing.h"

namespace xrt_testing {

struct ChannelSpelling {
  const char* name;
  std::unique_ptr<Context> (*make_context)();
  xwaitresult (*send)(xchannel*, void*, Limit);
  xwaitresult (*recv)(xchannel*, void**, Limit);
  bool takes_timeouts = true;  // And not only deadlines.
  bool takes_pointers = true;  // So that an output may be neither null nor misaligned.
};

inline void PrintTo(const ChannelSpelling& spelling, std::ostream* out) { *out << spelling.name; }

// Makes one function of a call's three forms. `last` give the arguments after the limit.
template <auto plain, auto timed, auto until, auto... last, typename A, typename B>
auto Spell(A first, B second, Limit limit) {
  if (limit.form == Limit::kNone) return plain(first, second, last()...);
  return (limit.form == Limit::kFor ? timed : until)(first, second, limit.value, last()...);
}

class ChannelCases : public SpellingTest<ChannelSpelling> {
 protected:
  xwaitresult Send(xchannel* channel, uintptr_t number, Limit limit = {}) {
    return GetParam().send(channel, Item(number), limit);
  }
  xwaitresult Recv(xchannel* channel, void** out, Limit limit = {}) {
    return GetParam().recv(channel, out, limit);
  }
  // Expects to receive a value, and returns it.
  uintptr_t Take(xchannel* channel, Limit limit = {});
  // Expects a receive to give `result` and leave `output`.
  void ExpectRecv(xchannel* channel, Limit limit, xwaitresult result, void* output);
};

// Those for a spelling that can be cancelled.
class ChannelCancelCases : public ChannelCases {};

}  // namespace xrt_testing

#endif  // XRT_TESTING_CHANNEL_CASES_H_
