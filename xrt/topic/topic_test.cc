#include <algorithm>
#include <numeric>

#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

// Owns a topic of numbers.
class Topic {
 public:
  explicit Topic(bool replay_last = false)
      : topic_(xrtTopicCreate(sizeof(uintptr_t), replay_last), xrtTopicDestroy) {}
  operator xtopic*() const { return topic_.get(); }
  void Destroy() { topic_.reset(); }

  Channel Subscribe(size_t capacity, xtopicpolicy policy = XTOPIC_EVICT) const {
    return Channel(xrtTopicSubscribe(*this, capacity, policy));
  }
  void Publish(const Numbers& values) const {
    for (uintptr_t value : values) EXPECT_TRUE(xrtTopicPublish(*this, &value));
  }

 private:
  std::unique_ptr<xtopic, bool (*)(xtopic*)> topic_;
};

Numbers Range(uintptr_t first, uintptr_t end) {
  Numbers numbers(end - first);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Numbers ReceiveAll(xchannel* channel) {
  Numbers numbers;
  auto receive = xrtCoCurrent() ? xrtChannelRecvAwait : xrtChannelRecv;
  for (void* item; receive(channel, &item) == XWAIT_OK;) numbers.push_back(Number(item));
  return numbers;
}

using Topics = SpellingTest<Where>;

INSTANTIATE_TEST_SUITE_P(, Topics, testing::ValuesIn(kBothPlaces), ByName());

TEST_P(Topics, AFullSubscriberLosesItsOldestValueOrItsSubscription) {
  Run([] {
    for (uintptr_t capacity : {1, 4, 5, 20}) {
      Topic topic;
      topic.Publish({99});
      Channel roomy = topic.Subscribe(30), evicted = topic.Subscribe(capacity);
      Channel cut_off = topic.Subscribe(capacity, XTOPIC_DISCONNECT);
      Numbers values = Range(0, capacity + 7), dropped;
      xrtChannelSetDrop(evicted, Collect, &dropped);
      Allocations allocations;
      topic.Publish(values);
      EXPECT_EQ(allocations.count(), 0U);
      EXPECT_EQ(roomy.Drain(), values);
      EXPECT_EQ(xrtTopicMissed(roomy), 0U);
      EXPECT_EQ(evicted.Drain(), Range(7, capacity + 7));
      EXPECT_EQ(xrtTopicMissed(evicted), 7U);
      EXPECT_EQ(dropped, Numbers{});
      EXPECT_EQ(ReceiveAll(cut_off), Range(0, capacity));
      EXPECT_EQ(xrtTopicMissed(cut_off), 1U);
    }
  });
}

TEST_P(Topics, AllSubscribersSeeOneOrderOfAllPublishers) {
  constexpr uintptr_t kEach = 500;
  Topic topic;
  Channel channels[] = {topic.Subscribe(3 * kEach), topic.Subscribe(3 * kEach),
                        topic.Subscribe(3 * kEach, XTOPIC_DISCONNECT)};
  Numbers seen[3];
  auto listen = [&](int i) { return Start([&, i] { seen[i] = ReceiveAll(channels[i]); }); };
  auto publish = [&](int i) {
    return Start([&, i] { topic.Publish(Range(i * kEach, (i + 1) * kEach)); });
  };
  {
    Thread listeners[] = {listen(0), listen(1), listen(2)};
    { Thread publishers[] = {publish(0), publish(1), publish(2)}; }
    EXPECT_TRUE(xrtTopicClose(topic));
  }
  EXPECT_EQ(seen[1], seen[0]);
  EXPECT_EQ(seen[2], seen[0]);
  std::stable_sort(seen[0].begin(), seen[0].end(),
                   [](uintptr_t a, uintptr_t b) { return a / kEach < b / kEach; });
  EXPECT_EQ(seen[0], Range(0, 3 * kEach));
}

TEST_P(Topics, ANewSubscriberStartsWithTheLastValueWithNoGapOrRepeat) {
  constexpr uintptr_t kValues = 2000;
  Topic topic(true);
  EXPECT_EQ(topic.Subscribe(1).Drain(), Numbers{});
  topic.Publish({0});
  Thread publisher = Start([&] { topic.Publish(Range(1, kValues)); });
  Run([&] {
    for (Numbers got; got != Numbers{kValues - 1}; std::this_thread::yield()) {
      Channel channel = topic.Subscribe(kValues);
      std::this_thread::yield();
      got = channel.Drain();
      ASSERT_FALSE(got.empty());
      ASSERT_EQ(got, Range(got.front(), got.back() + 1));
    }
  });
}

TEST_P(Topics, ClosingOrTheLastDestroyUnsubscribesForGood) {
  Run([] {
    Topic topic;
    int64_t blocks = LiveBlocks();
    {
      Channel closed = topic.Subscribe(1), shared = topic.Subscribe(1);
      xrtChannelClose(closed);
      xrtChannelClose(closed);
      EXPECT_TRUE(xrtChannelReset(closed));
      EXPECT_TRUE(xrtChannelDestroy(xrtChannelRef(shared)));
      topic.Publish({1, 2});
      EXPECT_EQ(closed.Drain(), Numbers{});
      EXPECT_EQ(xrtTopicMissed(closed), 0U);
      EXPECT_EQ(shared.Drain(), Numbers{2});
    }
    EXPECT_EQ(LiveBlocks(), blocks);
    topic.Publish({3});
  });
}

TEST_P(Topics, ADestroyThatIsRefusedLeavesItSubscribed) {
  Topic topic;
  Channel channel = topic.Subscribe(1);
  Thread listener = Start([&] { EXPECT_EQ(ReceiveAll(channel), Numbers{1}); });
  channel.AwaitWaiters(1);
  EXPECT_FAILS(xrtChannelDestroy(channel), false, XERR_STATE);
  topic.Publish({1});
  topic.Destroy();
}

TEST_P(Topics, AClosedTopicRefusesAndItsSubscriptionsOutliveIt) {
  Run([] {
    Numbers dropped;
    {
      Topic topic(true);
      Channel channel = topic.Subscribe(2);
      xrtChannelSetDrop(channel, Collect, &dropped);
      topic.Publish({1, 2, 3});
      EXPECT_TRUE(xrtTopicClose(topic) && xrtTopicClose(topic));
      EXPECT_TRUE(xrtChannelIsClosed(channel));
      EXPECT_FAILS(xrtTopicPublish(topic, &kUntouched), false, XERR_CLOSED);
      EXPECT_FAILS(xrtTopicSubscribe(topic, 1, XTOPIC_EVICT), nullptr, XERR_CLOSED);
      topic.Destroy();
      EXPECT_EQ(xrtTopicMissed(channel), 1U);
    }
    EXPECT_EQ(dropped, (Numbers{2, 3}));
  });
}

TEST_P(Topics, ATopicAndASubscriptionMayBeFreedOnArrival) {
  for (int round = 0; round < 50; round++) {
    Topic topic;
    xchannel* channel = xrtTopicSubscribe(topic, 1 + round % 8, XTOPIC_EVICT);
    Thread peer([round, to = static_cast<xtopic*>(topic)] {
      round % 2 ? xrtTopicPublish(to, &kUntouched) : xrtTopicClose(to);
    });
    Run([&] {
      void* out;
      EXPECT_EQ((xrtCoCurrent() ? xrtChannelRecvAwait : xrtChannelRecv)(channel, &out),
                round % 2 ? XWAIT_OK : XWAIT_CLOSED);
      EXPECT_TRUE(xrtChannelDestroy(channel));
      topic.Destroy();
    });
  }
}

TEST(Topic, SelectBatchesAndAwaitWorkOnASubscriptionInASimulation) {
  xtopic* topic = xrtTopicCreate(3, false);
  Channel channel(xrtTopicSubscribe(topic, 8, XTOPIC_EVICT));
  Scheduler sched(xrtCoSchedCreateSim(1));
  sched.Spawn([&] {
    char text[10] = {};
    size_t done;
    xchannelcase only = xrtChannelCaseRecvValue(channel, text);
    EXPECT_EQ(xrtChannelSelectAwait(&only, 1).Result, XCHANNEL_OK);
    EXPECT_EQ(xrtChannelRecvManyAwait(channel, text + 3, 2, &done, kNever), XWAIT_OK);
    EXPECT_STREQ(text, "onetwosix");
    EXPECT_EQ(xrtChannelRecvValueAwait(channel, nullptr, kNever), XWAIT_CLOSED);
  });
  sched.Spawn([&] {
    xrtCoSleep(kHour);
    for (const char* word : {"one", "two", "six"}) EXPECT_TRUE(xrtTopicPublish(topic, word));
    xrtCoSleep(kHour);
    EXPECT_TRUE(xrtTopicDestroy(topic));
  });
  sched.Run();
}

TEST(Topic, ItemsMayBeEmptyOrOfTheLargestSize) {
  for (size_t size : {0, XRT_CHANNEL_MAX_ITEM_SIZE}) {
    std::string value(size, 'v'), out(size, 0);
    xtopic* topic = xrtTopicCreate(size, true);
    EXPECT_TRUE(xrtTopicPublish(topic, size ? value.data() : nullptr));
    Channel channel(xrtTopicSubscribe(topic, 1, XTOPIC_EVICT));
    EXPECT_TRUE(xrtTopicPublish(topic, size ? value.data() : nullptr));
    EXPECT_EQ(xrtTopicMissed(channel), 1U);
    EXPECT_EQ(xrtChannelRecvValue(channel, out.data(), 0, nullptr), XWAIT_OK);
    EXPECT_EQ(out, value);
    EXPECT_TRUE(xrtTopicDestroy(topic));
  }
}

TEST(Topic, BadArgumentsAndFailedAllocationsChangeNothing) {
  Topic topic(true);
  topic.Publish({1});
  EXPECT_FAILS(xrtTopicCreate(XRT_CHANNEL_MAX_ITEM_SIZE + 1, false), nullptr, XERR_RANGE);
  EXPECT_FAILS(xrtTopicSubscribe(nullptr, 1, XTOPIC_EVICT), nullptr, XERR_ARGUMENT);
  EXPECT_FAILS(xrtTopicSubscribe(topic, 0, XTOPIC_EVICT), nullptr, XERR_ARGUMENT);
  EXPECT_FAILS(xrtTopicSubscribe(topic, SIZE_MAX, XTOPIC_EVICT), nullptr, XERR_RANGE);
  EXPECT_FAILS(xrtTopicPublish(nullptr, &kUntouched), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtTopicPublish(topic, nullptr), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtTopicClose(nullptr), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtTopicMissed(nullptr), 0U, XERR_ARGUMENT);
  EXPECT_FAILS(xrtTopicMissed(Channel(1)), 0U, XERR_ARGUMENT);
  EXPECT_TRUE(xrtTopicDestroy(nullptr));
  for (int nth = 0; nth < 2; nth++) {
    FailAllocation failure(nth);
    EXPECT_FAILS(xrtTopicSubscribe(topic, 1, XTOPIC_EVICT), nullptr, XERR_MEMORY);
  }
  EXPECT_EQ(topic.Subscribe(2).Drain(), Numbers{1});
  FailAllocation failure;
  EXPECT_FAILS(xrtTopicCreate(1, false), nullptr, XERR_MEMORY);
}

}  // namespace
}  // namespace xrt_testing
