// Channels, selects and topics. Nothing here throws.

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "xrt/cxx/cxx.h"
#include "xrt/cxx/testing/testing.h"

// NOLINTBEGIN(bugprone-use-after-move): what a move leaves behind is the subject.

namespace xrt_testing {
namespace {

using namespace std::chrono_literals;
using xrt::Channel;
using xrt::Status;

using ChannelTest = CxxTest;
using SelectTest = CxxTest;
using TopicTest = CxxTest;

struct Signal {};
const auto kNothing = [] {};

TEST_F(ChannelTest, RangeForReceivesInOrderUntilClosed) {
  Channel<std::string> words;
  std::thread sender([out = xrt::Sender<std::string>(words)] {
    const std::string first = "short";
    EXPECT_TRUE(out.send(first));
    EXPECT_TRUE(out.send(std::string(100, 'x')));
    out.close();
  });
  std::vector<std::string> got;
  for (std::string& word : words) got.push_back(std::move(word));
  sender.join();
  EXPECT_EQ(got, (std::vector<std::string>{"short", std::string(100, 'x')}));
  EXPECT_EQ(words.recv().status(), Status::closed);
}

TEST_F(ChannelTest, TriesAndQueries) {
  Channel<int> numbers(2);
  EXPECT_EQ(numbers.try_recv().status(), Status::timeout);
  EXPECT_TRUE(numbers.try_send(1));
  EXPECT_TRUE(numbers.try_send(2));
  EXPECT_EQ(numbers.try_send(3), Status::timeout);
  EXPECT_EQ(numbers.size(), 2u);
  EXPECT_EQ(numbers.capacity(), 2u);
  numbers.close();
  EXPECT_TRUE(numbers.closed());
  EXPECT_EQ(numbers.try_send(3), Status::closed);
  auto next = numbers.begin();
  EXPECT_EQ(*next++, 1);
  EXPECT_EQ(std::vector<int>(next, numbers.end()), std::vector<int>{2});
  EXPECT_EQ(numbers.try_recv().value_or(7), 7);
}

TEST_F(ChannelTest, ARefusedValueStaysWithTheSender) {
  Channel<Tracked> channel(0);
  Tracked value(5);
  EXPECT_EQ(channel.try_send(std::move(value)), Status::timeout);
  EXPECT_EQ(channel.send(std::move(value), 1us), Status::timeout);
  EXPECT_EQ(channel.send(std::move(value), CancelledToken()), Status::cancelled);
  EXPECT_EQ(channel.send_evict(std::move(value)).error_kind(), XERR_ARGUMENT);
  channel.close();
  EXPECT_EQ(channel.send(std::move(value)), Status::closed);
  EXPECT_EQ(value.number(), 5);
  EXPECT_EQ(Tracked::alive, 1);
}

TEST_F(ChannelTest, AValueThatCannotBeAssignedIsGivenBackToo) {
  auto function = [value = Tracked(3)] { return value.number(); };
  Channel<decltype(function)> channel(1);
  EXPECT_TRUE(channel.send(std::move(function)));
  auto received = channel.recv();
  channel.close();
  EXPECT_EQ(channel.send(std::move(*received)), Status::closed);
  EXPECT_EQ((*received)(), 3);
}

TEST_F(ChannelTest, TheLastHandleDestroysWhatIsLeft) {
  xrt::Receiver<Tracked> last;
  {
    Channel<Tracked> channel(2);
    for (int i = 0; i < 5; i++) EXPECT_TRUE(channel.send_evict(Tracked(i)));
    last = channel;
  }
  EXPECT_EQ(Tracked::alive, 2);
  EXPECT_EQ(last.recv()->number(), 3);
  EXPECT_EQ(Tracked::alive, 1);
  last = nullptr;
  EXPECT_EQ(Tracked::alive, 0);
}

TEST_F(ChannelTest, AHandleThatWasMovedFromIsEmpty) {
  Channel<Tracked> from(1);
  const Channel<Tracked> to = std::move(from);
  EXPECT_FALSE(from);
  EXPECT_TRUE(to);
  Tracked value(1);
  EXPECT_EQ(from.send(std::move(value)).error_kind(), XERR_ARGUMENT);
  EXPECT_EQ(value.number(), 1);
  EXPECT_EQ(from.recv().status(), Status::error);
  EXPECT_TRUE(from.begin() == from.end());
  from = to;
  EXPECT_EQ(from.native_handle(), to.native_handle());
}

// Through a receive, and through a select.
template <typename T, typename Check>
void ExpectToArrive(const T& value, Check check) {
  Channel<T> channel(2);
  EXPECT_TRUE(channel.send(value));
  EXPECT_TRUE(xrt::select(xrt::on_send(channel, value, kNothing)));
  const auto inspect = [&](const T& got) {
    EXPECT_EQ(reinterpret_cast<uintptr_t>(&got) % alignof(T), 0u);
    EXPECT_TRUE(check(got));
  };
  inspect(channel.recv().value());
  EXPECT_TRUE(xrt::select(xrt::on_recv(channel, inspect)));
}

TEST_F(ChannelTest, CarriesAwkwardTypes) {
  struct alignas(128) Aligned {
    const int number;
  };
  struct alignas(128) AlignedText {
    std::string text;
  };
  using Bytes = std::array<char, sizeof(void*)>;
  ExpectToArrive(Aligned{1}, [](const Aligned& got) { return got.number == 1; });
  ExpectToArrive(AlignedText{"a"}, [](const AlignedText& got) { return got.text == "a"; });
  ExpectToArrive(Bytes{'a', 'b'}, [](const Bytes& got) { return got[1] == 'b'; });

  using Huge = std::array<char, XRT_CHANNEL_MAX_ITEM_SIZE + 1>;
  const auto huge = std::make_unique<Huge>();
  huge->back() = 'z';
  Channel<Huge> channel(1);
  EXPECT_TRUE(channel.send(*huge));
  EXPECT_EQ(channel.recv()->back(), 'z');
}

TEST_F(ChannelTest, CarriesAMessageWithAChannelOfItsOwnType) {
  struct Link {
    Channel<Link> next;
  };
  const Channel<Link> first(1), second(1);
  EXPECT_TRUE(first.send({second}));
  EXPECT_EQ(first.recv()->next.native_handle(), second.native_handle());
}

TEST_F(ChannelTest, IsSharedWithC) {
  const auto pointers = Channel<const char*>::adopt(xrtChannelCreate(1));
  char text[] = "from C";
  EXPECT_EQ(xrtChannelSend(pointers.native_handle(), text), XWAIT_OK);
  EXPECT_STREQ(pointers.recv().value(), "from C");

  const Channel<Signal> signal(1);
  EXPECT_EQ(xrtChannelItemSize(signal.native_handle()), 0u);
  EXPECT_EQ(xrtChannelSendValue(signal.native_handle(), nullptr, 0, nullptr), XWAIT_OK);
  EXPECT_TRUE(signal.recv());
}

TEST_F(SelectTest, GivesWhatTheHandlerReturns) {
  const Channel<int> numbers(1);
  const Channel<Tracked> values(1);
  const auto next = [&] {
    return xrt::select(xrt::on_default([] { return 0; }),
                       xrt::on_recv(numbers, [](int number) { return number; }),
                       xrt::on_recv(values, [](Tracked value) { return value.number(); }));
  };
  EXPECT_EQ(next().value(), 0);
  numbers.send(1);
  EXPECT_EQ(next().value(), 1);
  values.send(Tracked(2));
  EXPECT_EQ(next().value(), 2);
  values.close();
  EXPECT_EQ(next().status(), Status::closed);
}

TEST_F(SelectTest, AClosedChannelRunsTheSecondHandler) {
  const Channel<Tracked> channel;
  channel.close();
  Tracked value(4);
  EXPECT_EQ(*xrt::select(xrt::on_recv(
                channel, [] { return 1; }, [] { return 2; })),
            2);
  EXPECT_EQ(*xrt::select(xrt::on_send(
                channel, std::move(value), [] { return 1; }, [&] { return value.number(); })),
            4);
}

TEST_F(SelectTest, AValueOfferedTwiceIsSentOnceOrGivenBackBeforeTheHandler) {
  const Channel<Tracked> unready, ready(1);
  Tracked value(6);
  const auto offer = [&] {
    return *xrt::select(xrt::on_send(unready, std::move(value), [] { return 1; }),
                        xrt::on_send(ready, std::move(value), [] { return 2; }),
                        xrt::on_default([&] { return value.number(); }));
  };
  EXPECT_EQ(offer(), 2);
  EXPECT_EQ(value.number(), Tracked::kMovedFrom);
  value = Tracked(7);
  EXPECT_EQ(offer(), 7);
  EXPECT_EQ(ready.recv()->number(), 6);
}

TEST_F(SelectTest, ByPriorityTakesTheFirstCaseThatIsOnAndReady) {
  const Channel<int> ready(1), none = nullptr;
  ready.send(1);
  xrt::Semaphore permits(2);
  const xrt::Token stop;
  const auto next = [&] {
    return *xrt::select_priority(
        xrt::on_recv(none, [] { return 'n'; }), xrt::on_recv(ready, [] { return 'x'; }).when(false),
        xrt::on_cancel(stop, [] { return 'c'; }), xrt::on_acquire(permits, 2, [] { return 's'; }),
        xrt::on_recv(ready, [] { return 'r'; }).when(true),
        xrt::on_deadline(1us, [] { return 'd'; }), xrt::on_default([] { return '-'; }).when(false));
  };
  EXPECT_EQ(next(), 's');
  EXPECT_EQ(next(), 'r');
  EXPECT_EQ(next(), 'd');
  stop.cancel();
  EXPECT_EQ(next(), 'c');
}

TEST_F(SelectTest, TakesAVectorOfCases) {
  const std::vector<Channel<std::string>> channels(20);
  const auto case_for = [&](size_t i) {
    return xrt::on_recv(channels[i], [i](const std::string& text) { return i + text.size(); });
  };
  std::vector<decltype(case_for(0))> cases;
  EXPECT_EQ(*xrt::select(cases, xrt::on_default([] { return size_t{1}; })), 1u);
  cases.reserve(channels.size());
  for (size_t i = 0; i < channels.size(); i++) cases.push_back(case_for(i));
  std::thread sender([&] { channels[17].send("abc"), channels[0].send("ab"); });
  const auto timeout = [] { return xrt::on_deadline(1h, [] { return size_t{0}; }); };
  EXPECT_EQ(*xrt::select(timeout(), cases), 20u);
  EXPECT_EQ(*xrt::select(cases, timeout()), 2u);
  sender.join();
}

// `make(n)` gives the nth value.
template <typename Make>
void ExpectTopicRules(Make make) {
  using T = decltype(make(0));
  xrt::Topic<T> topic(xrt::Replay::last);
  const xrt::Subscription<T> evicting = topic.subscribe(2);
  const xrt::Subscription<T> strict = topic.subscribe(2, xrt::Overflow::disconnect);
  const xrt::Subscription<T> leaver = topic.subscribe(2);
  const xrt::Receiver<T> patient = topic.subscribe(8);
  leaver.close();
  for (int i = 1; i <= 4; i++) EXPECT_TRUE(topic.publish(make(i)));
  EXPECT_EQ(evicting.missed(), 2u);
  EXPECT_EQ(evicting.recv().value(), make(3));
  EXPECT_EQ(strict.missed(), 1u);
  EXPECT_TRUE(strict.closed());
  EXPECT_EQ(strict.recv().value(), make(1));
  EXPECT_EQ(leaver.size() + leaver.missed(), 0u);
  EXPECT_EQ(patient.size(), 4u);
  EXPECT_EQ(topic.subscribe(1).recv().value(), make(4));
  topic.close();
  EXPECT_TRUE(patient.closed());
  EXPECT_EQ(topic.publish(make(5)), Status::closed);
  EXPECT_EQ(topic.subscribe(1).recv().status(), Status::closed);
  topic = nullptr;
  EXPECT_EQ(topic.publish(make(5)), Status::error);
  EXPECT_EQ(evicting.recv().value(), make(4));
}

TEST_F(TopicTest, HasTheSameRulesForEveryType) {
  ExpectTopicRules([](int number) { return number; });
  ExpectTopicRules([](int number) { return std::to_string(number); });
}

TEST_F(TopicTest, DestroysEachCopyOnce) {
  const auto value = std::make_shared<Tracked>(1);
  xrt::Topic<std::shared_ptr<Tracked>> topic(xrt::Replay::last);
  auto evicting = topic.subscribe(2), strict = topic.subscribe(1, xrt::Overflow::disconnect);
  for (int i = 0; i < 5; i++) topic.publish(value);
  EXPECT_EQ(value.use_count(), 5);
  evicting = nullptr;
  EXPECT_EQ(value.use_count(), 3);
  topic = nullptr;
  EXPECT_EQ(value.use_count(), 2);
  strict = nullptr;
  EXPECT_EQ(value.use_count(), 1);
}

TEST_F(TopicTest, CountsEachValueAsReceivedOrMissed) {
  constexpr size_t kValues = 2000;
  const xrt::Topic<std::string> topic;
  std::thread listener([values = topic.subscribe(2)] {
    size_t count = 0, last = 0;
    for (const std::string& value : values) {
      EXPECT_GT(value.size(), last);
      last = value.size();
      count++;
    }
    EXPECT_EQ(count + values.missed(), size_t{kValues});
  });
  std::thread visitor([&] {
    while (topic.subscribe(1).recv()) {
    }
  });
  for (size_t size = 1; size <= kValues; size++) topic.publish(std::string(size, 'x'));
  topic.close();
  listener.join();
  visitor.join();
}

TEST_F(ChannelTest, MovingItIntoOneEndEmptiesBoth) {
  Channel<int> first(1), second(1), third(1);
  xrt::Sender<int> sender = std::move(first);
  xrt::Receiver<int> receiver = std::move(second);
  EXPECT_TRUE(sender && receiver);
  sender = std::move(third);
  for (const Channel<int>* each : {&first, &second, &third}) {
    EXPECT_EQ(each->try_send(1), Status::error);
    EXPECT_EQ(each->try_recv().status(), Status::error);
  }
  EXPECT_EQ(sender.try_send(1), Status::ok);
}

TEST_F(ChannelTest, AResultIsTrueOnlyWithAValue) {
  using Large = std::array<char, XRT_CHANNEL_MAX_ITEM_SIZE + 1>;
  xrt::Result<Large> boxed(std::in_place), moved = std::move(boxed);
  EXPECT_TRUE(moved && !boxed);
  EXPECT_FALSE(xrt::Result<int>(Status::ok) || xrt::Result<int>(Status()));
}

TEST_F(SelectTest, OneCaseMayCopyWhatAnotherMoves) {
  Channel<std::string> never, ready(1);
  std::string text(40, 'x');
  EXPECT_EQ(
      xrt::select(xrt::on_send(never, std::move(text), [] {}), xrt::on_send(ready, text, [] {})),
      Status::ok);
  EXPECT_EQ(ready.recv().value(), std::string(40, 'x'));
  EXPECT_EQ(text, std::string(40, 'x'));
}

}  // namespace
}  // namespace xrt_testing

// NOLINTEND(bugprone-use-after-move)
