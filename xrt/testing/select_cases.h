// The rules of select, as cases that each layer instantiates with its own spelling.

#ifndef XRT_TESTING_SELECT_CASES_H_
#define XRT_TESTING_SELECT_CASES_H_

#include "xrt/select/case.h"
#include "xrt/testing/channel_cases.h"

namespace xrt_testing {

using Cases = std::vector<xchannelcase>;
using SelectCall = xchannelselectresult (*)(const xchannelcase*, size_t, Limit);

struct SelectSpelling {
  const char* name;
  std::unique_ptr<Context> (*make_context)();
  SelectCall select;
};

inline void PrintTo(const SelectSpelling& spelling, std::ostream* out) { *out << spelling.name; }

// Whether case `index` was chosen, with `expected`.
testing::AssertionResult Chose(xchannelselectresult result, size_t index,
                               xchannelresult expected = XCHANNEL_OK);

// Whether no case was chosen, because of `wait`.
testing::AssertionResult Ended(xchannelselectresult result, xwaitresult wait);

// A select of one case has to be a send or a receive in every respect.
template <SelectCall select>
ChannelSpelling AsChannelCalls(const char* name, std::unique_ptr<Context> (*make_context)(),
                               bool takes_timeouts = true) {
  static constexpr auto kOne = [](xchannelcase only, Limit limit) {
    xchannelselectresult result = select(&only, 1, limit);
    return result.Result == XCHANNEL_CLOSED ? XWAIT_CLOSED : result.Wait;
  };
  return {name, make_context,
          [](xchannel* channel, void* item, Limit limit) {
            return kOne(xrtChannelCaseSend(channel, item), limit);
          },
          [](xchannel* channel, void** out, Limit limit) {
            return kOne(xrtChannelCaseRecv(channel, out), limit);
          },
          takes_timeouts};
}

class SelectCases : public SpellingTest<SelectSpelling> {
 protected:
  xchannelselectresult Select(const Cases& cases, Limit limit = {}) {
    return GetParam().select(cases.data(), cases.size(), limit);
  }
};

// Those for a spelling that chooses at random, for one that goes by order, and for one that can be
// cancelled.
class FairSelectCases : public SelectCases {};
class PrioritySelectCases : public SelectCases {};
class SelectCancelCases : public SelectCases {};

}  // namespace xrt_testing

#endif  // XRT_TESTING_SELECT_CASES_H_
