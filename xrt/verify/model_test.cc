// Random sequences of calls that do not wait, bad ones among them, compared with the reference.

#include "xrt/verify/model.h"

#include <random>

#include "xrt/testing/channel.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

class Sequence {
 public:
  explicit Sequence(unsigned seed)
      : random_(seed),
        model_{Below(2) ? Below(8) : Below(200)},
        channel_(static_cast<int>(model_.capacity)) {}

  void Step() {
    switch (Below(16)) {
      case 0:
        Control();
        break;
      case 1:
        BadCall();
        break;
      case 2:
        SendMany();
        break;
      case 3:
        RecvMany();
        break;
      default:
        Below(2) ? Send() : Recv();
    }
    ASSERT_EQ(xrtChannelCount(channel_), model_.items.size());
    ASSERT_EQ(xrtChannelIsClosed(channel_), model_.closed);
    ASSERT_EQ(xrtChannelIsDrained(channel_), model_.closed && model_.items.empty());
    ASSERT_EQ(xrtGetError(), nullptr);
  }

 private:
  size_t Below(size_t bound) { return random_() % bound; }

  xwaitresult SelectOne(xchannelcase only) {
    xchannelcase cases[] = {xrtChannelCaseNone(), only};
    xchannelselectresult result =
        Below(2) ? xrtChannelSelectTry(cases, 2) : xrtChannelSelectPriority(cases, 2, 0, nullptr);
    return result.Result == XCHANNEL_CLOSED ? XWAIT_CLOSED : result.Wait;
  }

  void Send() {
    void* item = Item(Below(4) ? random_() : 0);
    size_t how = Below(4);
    xwaitresult result = how == 0 ? xrtChannelSendFor(channel_, item, 0)
                         : how == 1
                             ? xrtChannelSendValue(channel_, &item, 0, nullptr)
                             : SelectOne(how == 2 ? xrtChannelCaseSend(channel_, item)
                                                  : xrtChannelCaseSendValue(channel_, &item));
    ASSERT_EQ(result, model_.Send(Number(item)));
  }

  void Recv() {
    void* out = kUntouched;
    uintptr_t expected = Number(out);
    size_t how = Below(4);
    xwaitresult result = how == 0   ? xrtChannelRecvFor(channel_, &out, 0)
                         : how == 1 ? xrtChannelRecvValue(channel_, &out, 0, nullptr)
                                    : SelectOne(how == 2 ? xrtChannelCaseRecv(channel_, &out)
                                                         : xrtChannelCaseRecvValue(channel_, &out));
    ASSERT_EQ(result, model_.Recv(&expected));
    ASSERT_EQ(Number(out), expected);
  }

  void SendMany() {
    Numbers items(Below(90));
    for (uintptr_t& item : items) item = random_();
    size_t done, expected_done = 0;
    xwaitresult expected = XWAIT_OK;
    while (expected_done < items.size() &&
           (expected = model_.Send(items[expected_done])) == XWAIT_OK)
      expected_done++;
    ASSERT_EQ(xrtChannelSendMany(channel_, items.data(), items.size(), &done, 0, nullptr),
              expected);
    ASSERT_EQ(done, expected_done);
  }

  void RecvMany() {
    Numbers out(1 + Below(90)), expected(out.size());
    size_t done, expected_done = std::min(out.size(), model_.items.size());
    xwaitresult result = model_.Recv(expected.data());
    for (size_t i = 1; i < expected_done; i++) model_.Recv(&expected[i]);
    ASSERT_EQ(xrtChannelRecvMany(channel_, out.data(), out.size(), &done, 0, nullptr), result);
    ASSERT_EQ(done, expected_done);
    ASSERT_EQ(out, expected);
  }

  void Control() {
    size_t what = Below(8);
    if (what == 0) {
      xrtChannelClose(channel_);
      model_.closed = true;
    } else if (what == 1) {
      ASSERT_EQ(channel_.Drain(), model_.items);
      model_.items.clear();
    } else if (model_.Reset()) {
      ASSERT_TRUE(xrtChannelReset(channel_));
    } else {
      EXPECT_FAILS(xrtChannelReset(channel_), false, XERR_AGAIN);
    }
  }

  void BadCall() {
    void* out[2];
    auto* misaligned = reinterpret_cast<void**>(reinterpret_cast<char*>(out) + 1 + Below(7));
    auto* inside = reinterpret_cast<void**>(static_cast<xchannel*>(channel_)) + Below(48);
    void** bad = std::vector<void**>{nullptr, misaligned, inside}[Below(3)];
    size_t how = Below(4);
    xwaitresult result = how == 0   ? xrtChannelRecv(channel_, bad)
                         : how == 1 ? SelectOne(xrtChannelCaseRecv(channel_, bad))
                         : how == 2 ? xrtChannelSendFor(channel_, nullptr, -2 - int64_t(Below(99)))
                                    : xrtChannelSendValue(channel_, nullptr, 0, nullptr);
    ASSERT_EQ(result, XWAIT_ERROR);
    ASSERT_TRUE(FailedWith(XERR_ARGUMENT));
  }

  std::mt19937 random_;
  xrt_verify::Model model_;
  Channel channel_;
};

TEST(Model, AgreesOnRandomCallSequences) {
  for (unsigned seed = 0; seed < 100; seed++) {
    Sequence sequence(seed);
    for (int step = 0; step < 500; step++) {
      sequence.Step();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace xrt_testing
