// Times, tokens, tasks, locks, offloads and sockets, and what throws.

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <limits>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <string>
#include <thread>

#include "xrt/cxx/cxx.h"
#include "xrt/cxx/testing/testing.h"
#include "xrt/testing/testing.h"

// NOLINTBEGIN(bugprone-use-after-move): what a move leaves behind is the subject.

namespace xrt_testing {
namespace {

using namespace std::chrono_literals;
using xrt::Channel;
using xrt::Deadline;
using xrt::Group;
using xrt::Pool;
using xrt::Socket;
using xrt::Status;

class TaskTest : public CxxTest {
 protected:
  // The library's own threads may be the last to let go of something.
  void TearDown() override {
    WaitUntil([this] { return HasFailure() || (LiveBlocks() == before_ && Tracked::alive == 0); });
  }

 private:
  int64_t before_ = LiveBlocks();
};

using TokenTest = TaskTest;
using SyncTest = TaskTest;
using OffloadTest = TaskTest;
using SocketTest = TaskTest;
using ExceptionTest = TaskTest;

// A clock whose epoch is far from the library's, and which stands still.
struct OddClock {
  using duration = std::chrono::duration<int64_t, std::ratio<1, 10000000>>;
  using time_point = std::chrono::time_point<OddClock>;
  static time_point now() { return time_point(400 * 365 * 24h); }
};

TEST(DeadlineTest, Saturates) {
  using Days = std::chrono::duration<uint64_t, std::ratio<86400>>;
  using Seconds = std::chrono::duration<double>;
  using FarTime = std::chrono::time_point<std::chrono::system_clock, std::chrono::hours>;
  for (Deadline never :
       {Deadline(), Deadline((Days::max)()), Deadline((std::chrono::nanoseconds::max)()),
        Deadline(Seconds(std::numeric_limits<double>::infinity())), Deadline((FarTime::max)()),
        Deadline((std::chrono::steady_clock::time_point::max)()), Deadline::from_native(-1)}) {
    EXPECT_EQ(never.native(), XRT_DEADLINE_NEVER);
    EXPECT_FALSE(never.passed());
  }
  for (Deadline past :
       {Deadline(0s), Deadline(-1ns), Deadline((std::chrono::hours::min)()),
        Deadline(Seconds(std::numeric_limits<double>::quiet_NaN())), Deadline((FarTime::min)()),
        Deadline(xrt::Clock::time_point(-1ns)), Deadline(OddClock::now())}) {
    EXPECT_EQ(past.native(), 0);
    EXPECT_TRUE(past.passed());
  }
}

TEST(DeadlineTest, RoundsUpAndIgnoresEpochs) {
  using Thirds = std::chrono::duration<int64_t, std::ratio<1, 3>>;
  const Thirds late = std::chrono::ceil<Thirds>(xrt::Clock::now().time_since_epoch());
  const int64_t seconds = late.count() / 3 + 1;
  EXPECT_EQ(Deadline(std::chrono::time_point<xrt::Clock, Thirds>(Thirds(seconds * 3 + 1))).native(),
            seconds * 1000000000 + 333333334);

  const xrt::Clock::time_point before = xrt::Clock::now();
  const Deadline deadlines[] = {1h, 3600.0s, OddClock::now() + 1h};
  const xrt::Clock::time_point after = xrt::Clock::now();
  for (Deadline deadline : deadlines) {
    EXPECT_GE(deadline.native(), Deadline(before + 1h).native());
    EXPECT_LE(deadline.native(), Deadline(after + 1h).native());
  }
}

TEST_F(TokenTest, CancelsDescendantsAndRunsWatches) {
  const xrt::Token parent, child = parent.child(1h), none = nullptr;
  int calls = 0;
  const xrt::Watch watch(child, [&] { calls++; });
  const xrt::Watch idle(none, [&] { calls += 10; });
  none.cancel();
  EXPECT_FALSE(none.cancelled() || child.cancelled() || child.deadline().passed());
  parent.cancel();
  EXPECT_TRUE(child.cancelled());
  EXPECT_FALSE(child.timed_out());
  EXPECT_EQ(calls, 1);
}

TEST_F(TokenTest, SaysWhatCancelledIt) {
  const xrt::Token soon(1ms), interrupted = xrt::Token::on_signal({SIGINT});
  EXPECT_EQ(xrt::sleep(soon), Status::cancelled);
  EXPECT_TRUE(soon.timed_out());
  EXPECT_EQ(xrt::sleep({std::chrono::system_clock::now() + 1ms, interrupted}), Status::ok);
  std::raise(SIGINT);
  EXPECT_EQ(xrt::sleep(interrupted), Status::cancelled);
  EXPECT_EQ(interrupted.signal(), SIGINT);
}

TEST_F(TaskTest, AGroupRunsMoveOnlyFunctionsAndDestroysThem) {
  const Pool pool(2);
  const Group group(pool, 1);
  int sum = 0;
  for (int i = 1; i <= 10; i++) {
    EXPECT_TRUE(group.go([&sum, value = Tracked(i)]() mutable { sum += value.number(); }));
  }
  EXPECT_TRUE(xrt::select(xrt::on_done(group, [&] { sum *= 2; })));
  EXPECT_EQ(group.wait(), Status::ok);
  EXPECT_EQ(sum, 110);
  EXPECT_EQ(Tracked::alive, 0);
}

TEST_F(TaskTest, AFailureEndsEveryKindOfWaitInItsSiblings) {
  const Channel<int> small;
  const Channel<Tracked> unread, unwritten;
  const xrt::Token other;
  xrt::Semaphore permits;
  const Pool pool(2);
  const Group group(pool);
  const auto expect_cancelled = [&](auto wait) {
    group.go([wait] { EXPECT_EQ(wait(), Status::cancelled); });
  };
  expect_cancelled([&] { return small.recv().status(); });
  expect_cancelled([&] { return small.recv({1h, other}).status(); });
  expect_cancelled([&] { return unread.send(Tracked(1)); });
  expect_cancelled([&] { return unread.send(Tracked(1), 1h); });
  expect_cancelled([&] { return unwritten.recv(1h).status(); });
  expect_cancelled([&] { return xrt::select(xrt::on_send(unread, Tracked(1), [] {})); });
  expect_cancelled([&] { return xrt::select_priority(xrt::on_recv(small, [] {})); });
  expect_cancelled([&] { return permits.acquire(); });
  expect_cancelled([&] { return xrt::sleep(1h); });
  group.go([&] { EXPECT_TRUE(unwritten.begin() == unwritten.end()); });
  group.go([] { return false; });
  EXPECT_EQ(group.wait(), Status::error);
  EXPECT_EQ(group.wait(), Status::cancelled);
}

TEST_F(TaskTest, AChannelInATaskAlsoAnswersToItsOwnToken) {
  Pool(1).go([] {
    const Channel<Tracked> channel(1);
    const xrt::Token stop = CancelledToken();
    EXPECT_EQ(channel.recv(stop).status(), Status::cancelled);
    EXPECT_EQ(channel.recv({1us, xrt::Token()}).status(), Status::timeout);
    EXPECT_EQ(channel.send(Tracked(1), stop), Status::ok);
    EXPECT_EQ(channel.send(Tracked(2), stop), Status::cancelled);
    channel.close();
    EXPECT_EQ(channel.recv(stop)->number(), 1);
    EXPECT_EQ(channel.recv(stop).status(), Status::closed);
  });
}

TEST_F(TaskTest, TasksWithATokenPassEachValueOnce) {
  const Channel<Tracked> values;
  const Channel<char> answers;
  const xrt::Token stop;
  const Pool pool(2);
  const Group group(pool);
  group.go([&] {
    int count = 0;
    while (const auto value = values.recv(stop)) {
      EXPECT_EQ(value->number(), count);
      count++;
      answers.send('!', stop);
    }
    EXPECT_EQ(count, 500);
  });
  group.go([&] {
    for (int i = 0; i < 500; i++) EXPECT_TRUE(values.send(Tracked(i), stop) && answers.recv(stop));
    stop.cancel();
  });
  EXPECT_TRUE(group.wait());
}

TEST_F(TaskTest, ATaskWhoseChannelIsAlwaysReadyLetsOthersRun) {
  const Pool pool(1);
  const Group outer(pool);
  outer.go([] {
    const Channel<int> channel(1);
    const xrt::Token stop;
    const Group group;
    group.go([&] { stop.cancel(); });
    while (!stop.cancelled()) {
      if (!channel.send(1, stop) || !channel.recv(stop)) return false;
    }
    return true;
  });
  EXPECT_TRUE(outer.wait());
}

TEST_F(TaskTest, AShieldHoldsOffCancellation) {
  const Pool pool(1);
  const Group group(pool, CancelledToken());
  group.go([] {
    const Channel<int> channel;
    EXPECT_TRUE(xrt::this_task::cancelled() && xrt::this_task::token().cancelled());
    {
      const xrt::Shield outer;
      { const xrt::Shield inner; }
      EXPECT_EQ(channel.recv(1us).status(), Status::timeout);
    }
    return xrt::this_task::yield() == Status::cancelled ? Status(XERR_IO, 5) : Status::ok;
  });
  EXPECT_EQ(group.wait().error_number(), 5);
  EXPECT_FALSE(xrt::this_task::token());
}

TEST_F(TaskTest, ARefusedTaskIsDestroyedWithoutRunning) {
  const Pool pool(1);
  const Group group(pool);
  pool.close();
  EXPECT_EQ(pool.go([value = Tracked(1)] { ADD_FAILURE(); }), Status::closed);
  EXPECT_EQ(group.go([value = Tracked(1)] { ADD_FAILURE(); }), Status::closed);
  EXPECT_EQ(Tracked::alive, 0);
  EXPECT_EQ(group.wait(), Status::cancelled);
}

TEST_F(TaskTest, OwnersMoveWhileTheirTasksRun) {
  const Channel<int> gate;
  Pool first = Pool::adopt(xrtPoolCreate(1));
  Group group(first.native_handle());
  group.go([&] { return gate.recv().value() == 0; });
  const Pool second = std::move(first);
  Group moved = nullptr;
  moved = std::move(group);
  EXPECT_FALSE(first || group);
  EXPECT_EQ(group.wait(), Status::error);
  gate.send(1);
  EXPECT_EQ(moved.wait(), Status::error);
  EXPECT_EQ(second.threads(), 1u);
}

TEST_F(TaskTest, TasksAddTasksWhileTheirOwnerIsDestroyed) {
  std::atomic<int> runs{0};
  {
    const Pool pool(1);
    const Group group(pool);
    group.go([&] {
      xrt::sleep(1h);
      group.go([&] { pool.go([&] { runs++; }); });
    });
  }
  EXPECT_EQ(runs, 1);
}

TEST_F(TaskTest, AFailureOfACTaskCountsAsFalse) {
  const Pool pool(1);
  const Group group(pool);
  xrtGroupGo(
      group.native_handle(), [](void*) { return Item(1); }, nullptr, nullptr);
  EXPECT_EQ(group.wait(), Status::error);
}

TEST_F(TaskTest, AThreadUsesChannelsBetweenTheStepsOfItsTasks) {
  Channel<Tracked> channel(1);
  xcosched* sched = xrtCoSchedCreate();
  const auto parent = [](void* data) -> void* {
    const Group group;
    group.go([data] { return static_cast<Channel<Tracked>*>(data)->recv()->number() == 1; });
    EXPECT_TRUE(group.wait());
    return nullptr;
  };
  xrtCoGo(sched, parent, &channel, nullptr);
  while (xrtCoSchedStep(sched) == XWAIT_OK) {
  }
  EXPECT_TRUE(channel.send(Tracked(1)));
  EXPECT_TRUE(xrt::select(xrt::on_send(channel, Tracked(2), [] {})));
  EXPECT_EQ(channel.recv()->number(), 2);
  EXPECT_TRUE(xrtCoSchedRun(sched) && xrtCoSchedDestroy(sched));
}

TEST_F(SyncTest, ScopedLockExcludesThreadsAndTasks) {
  xrt::Mutex mutex;
  xrt::RWLock other;
  xrt::WaitGroup unfinished(5);
  int count = 0;
  const auto add = [&] {
    for (int i = 0; i < 100; i++) {
      const std::scoped_lock lock(mutex, other);
      const int before = count;
      xrt::this_task::yield();
      count = before + 1;
    }
    unfinished.done();
  };
  const Pool pool(2);
  for (int i = 0; i < 4; i++) pool.go(add);
  EXPECT_EQ(unfinished.wait(0s), Status::timeout);
  add();
  unfinished.wait();
  EXPECT_EQ(count, 500);
}

TEST_F(SyncTest, TimedAndSharedLocksGiveUp) {
  xrt::Mutex mutex;
  std::unique_lock held(mutex, 1h);
  EXPECT_TRUE(held);
  EXPECT_FALSE(std::unique_lock(mutex, 1us));
  EXPECT_FALSE(std::unique_lock(mutex, std::chrono::steady_clock::now()));
  EXPECT_EQ(mutex.lock(CancelledToken()), Status::cancelled);

  xrt::RWLock lock;
  {
    const std::shared_lock first(lock), second(lock, std::try_to_lock);
    EXPECT_TRUE(second);
    EXPECT_FALSE(std::unique_lock(lock, 1us));
  }
  const std::unique_lock writer(lock);
  EXPECT_FALSE(std::shared_lock(lock, 1us));

  xrt::Semaphore permits(3);
  EXPECT_TRUE(permits.acquire(2));
  EXPECT_EQ(permits.acquire(2, 1us), Status::timeout);
  EXPECT_TRUE(permits.try_acquire());
  EXPECT_FALSE(permits.try_acquire());
}

TEST_F(SyncTest, AConditionWaitsForItsPredicate) {
  xrt::Mutex mutex;
  xrt::Condition changed;
  bool ready = false;
  const auto is_ready = [&] { return ready; };
  const Pool pool(1);
  std::unique_lock lock(mutex);
  pool.go([&] {
    const std::scoped_lock inner(mutex);
    ready = true;
    changed.notify_all();
  });
  EXPECT_EQ(changed.wait(lock, is_ready), Status::ok);
  ready = false;
  EXPECT_EQ(changed.wait(lock, is_ready, 1us), Status::timeout);
  lock.unlock();
  EXPECT_EQ(changed.wait(lock).error_kind(), XERR_STATE);
}

TEST_F(OffloadTest, PassesOnResultsAndExceptions) {
  const std::thread::id caller = std::this_thread::get_id();
  EXPECT_NE(xrt::offload([] { return std::this_thread::get_id(); }).value(), caller);
  EXPECT_EQ(xrt::offload_abandonable([] { return Tracked(2); })->number(), 2);
  EXPECT_EQ(xrt::offload([] { ADD_FAILURE(); }, CancelledToken()), Status::cancelled);
  EXPECT_THROW(xrt::offload([] { throw std::range_error(""); }), std::range_error);
}

TEST_F(OffloadTest, AnAbandonedCallIsDestroyedWithItsResult) {
  const xrt::Token stop;
  const Channel<int> gate;
  const auto call = [&] {
    return xrt::offload_abandonable(
        [stop, gate, value = Tracked(1)] {
          stop.cancel();
          return Tracked(gate.recv().value());
        },
        stop);
  };
  EXPECT_EQ(call().status(), Status::cancelled);
  EXPECT_EQ(call().status(), Status::cancelled);  // This one never starts.
  EXPECT_EQ(Tracked::alive, 1);
  gate.send(2);
  WaitUntil([] { return Tracked::alive == 0; });
}

TEST_F(SocketTest, ATaskServesAThread) {
  const Socket listener = Socket::listen("127.0.0.1:0").value();
  EXPECT_EQ(listener.accept(0s).status(), Status::timeout);
  const Pool pool(1);
  const Group group(pool);
  group.go([&] {
    const Socket client = listener.accept().value();
    EXPECT_TRUE(xrt::select(xrt::on_readable(client, [] {})));
    char request[8];
    size_t size = 0;
    EXPECT_EQ(client.read_exactly(request, sizeof request, {}, &size), Status::closed);
    EXPECT_TRUE(xrt::select(xrt::on_writable(client, [] {})));
    return client.write_buffers({"<", std::string(request, size), ">"});
  });
  const Socket server = Socket::dial(listener.local_address(), 1h).value();
  EXPECT_EQ(server.peer_address(), "127.0.0.1:" + std::to_string(listener.port()));
  EXPECT_TRUE(server.write("ab") && server.write("cd", 1) && server.shutdown());
  std::string answer(5, ' ');
  EXPECT_TRUE(server.read_exactly(answer.data(), answer.size()));
  EXPECT_EQ(answer, "<abc>");
  EXPECT_EQ(server.read(answer.data(), 1).status(), Status::closed);
  EXPECT_TRUE(group.wait());
  Socket(server).close();
  EXPECT_EQ(server.write("x").error_kind(), XERR_CLOSED);
}

TEST_F(SocketTest, ExchangesDatagrams) {
  const Socket server = Socket::listen_udp("127.0.0.1:0").value();
  const Socket client = Socket::dial_udp(server.local_address()).value();
  EXPECT_TRUE(client.write("too long"));
  char buffer[4];
  const xrt::Datagram request = server.recv_from(buffer, sizeof buffer).value();
  EXPECT_TRUE(request.size == 4 && request.truncated);
  EXPECT_TRUE(server.send_to("ok", 2, request.from));
  EXPECT_EQ(client.read(buffer, sizeof buffer).value(), 2u);
}

TEST_F(SocketTest, RefusesABadAddress) {
  for (const std::string& address :
       {std::string("no port"), std::string(600, '1'), std::string("127.0.0.1:0\0x", 13)}) {
    const Status status = Socket::listen(address).status();
    EXPECT_EQ(status.error_kind(), XERR_ARGUMENT);
    EXPECT_EQ(status.message(), xrtErrorMessage(xrtGetError()));
  }
}

TEST_F(ExceptionTest, WaitRethrowsTheFirstThroughNestedGroups) {
  const Channel<int> silent;
  const Pool pool(2);
  const Group outer(pool);
  outer.go([&] { silent.recv().value(); });  // Throws xrt::Error, but later.
  outer.go([] {
    const Group inner;
    inner.go([] { throw std::range_error("first"); });
    return inner.wait();
  });
  EXPECT_THROW(outer.wait(), std::range_error);
  EXPECT_EQ(outer.wait(), Status::cancelled);
}

TEST_F(ExceptionTest, UnwindingCancelsTasksAndWaitsForThem) {
  std::atomic<int> ended{0};
  const auto run = [&] {
    const Channel<int> silent;
    const Pool pool(2);
    const Group group(pool);
    pool.go([&] { ended += !silent.recv(); });
    group.go([&] {
      ended += !silent.recv();
      throw std::logic_error("dropped");
    });
    throw std::range_error("");
  };
  EXPECT_THROW(run(), std::range_error);
  EXPECT_EQ(ended, 2);
}

TEST_F(ExceptionTest, MakingSomethingThrowsIfItCannot) {
  EXPECT_THROW(Group(), xrt::Error);
  EXPECT_THROW(Pool(5000), xrt::Error);
  EXPECT_THROW(Pool(nullptr).go([value = Tracked(1)] {}), xrt::Error);
  EXPECT_THROW(Channel<char>::adopt(xrtChannelCreate(1)), xrt::Error);
  EXPECT_THROW(static_cast<void>(xrt::Topic<int>().subscribe(0)), xrt::Error);
  EXPECT_THROW(static_cast<void>(xrt::Topic<std::string>().subscribe(0)), xrt::Error);
  try {
    const FailAllocation failure;
    const Channel<int> channel;
    ADD_FAILURE();
  } catch (const xrt::Error& error) {
    EXPECT_EQ(error.status().error_kind(), XERR_MEMORY);
    EXPECT_STREQ(error.what(), xrtErrorMessage(xrtGetError()));
  }
}

// Its copies and moves throw once `left` has run out.
struct Brittle {
  static inline int left = 0;
  static int Pass(const Brittle& from) {
    if (left-- <= 0) throw std::range_error("");
    return from.value.number();
  }

  explicit Brittle(int number) : value(number) {}
  Brittle(const Brittle& other) : value(Pass(other)) {}
  Brittle& operator=(const Brittle& other) {
    value = Tracked(Pass(other));
    return *this;
  }

  Tracked value;
};

TEST_F(ExceptionTest, AMoveThatThrowsLosesNothing) {
  const Channel<Brittle> channel(1);
  Brittle::left = 0;
  EXPECT_THROW(channel.send(Brittle(1)), std::range_error);
  EXPECT_EQ(channel.size(), 0u);
  Brittle::left = 1;
  EXPECT_TRUE(channel.send(Brittle(2)));
  Brittle::left = 1;
  EXPECT_THROW(channel.try_send(Brittle(3)), std::range_error);  // In giving it back.
  EXPECT_EQ(channel.recv()->value.number(), 2);
}

TEST_F(ExceptionTest, ASelectThatThrowsGivesValuesBack) {
  const Channel<Tracked> unready, ready(1);
  const Channel<Brittle> brittle;
  Tracked value(1);
  ready.send(Tracked(2));
  const auto run = [&] {
    xrt::select(xrt::on_send(unready, std::move(value), [] {}),
                xrt::on_send(brittle, Brittle(3), [] {}),
                xrt::on_recv(ready, [](const Tracked&) { throw std::logic_error(""); }));
  };
  Brittle::left = 0;
  EXPECT_THROW(run(), std::range_error);
  EXPECT_EQ(ready.size(), 1u);
  Brittle::left = 2;
  EXPECT_THROW(run(), std::logic_error);
  EXPECT_EQ(value.number(), 1);
  EXPECT_EQ(Tracked::alive, 1);
}

TEST_F(ExceptionTest, APublishThatThrowsReachesNobody) {
  const xrt::Topic<Brittle> topic;
  const auto first = topic.subscribe(1), second = topic.subscribe(1);
  Brittle::left = 1;
  EXPECT_THROW(topic.publish(Brittle(1)), std::range_error);
  EXPECT_EQ(first.size() + second.size(), 0u);
}

TEST_F(ExceptionTest, OneOutranksTheStatusThatItsUnwindingHasCaused) {
  Pool alone(1);
  Channel<int> numbers;
  Group outer(alone);
  outer.go([&] { return numbers.send(1); });
  outer.go([&] {
    const auto close = [&](const int* /*unused*/) {
      numbers.close();
      xrt::sleep(1h);  // Until the other task's failure cancels this one.
    };
    const int held = 0;
    const std::unique_ptr<const int, decltype(close)> closer(&held, close);
    throw std::domain_error("the cause");
  });
  EXPECT_THROW(outer.wait(), std::domain_error);
}

TEST_F(OffloadTest, AStatusIsPassedOn) {
  EXPECT_EQ(xrt::offload([] { return Status::closed; }), Status::closed);
}

}  // namespace
}  // namespace xrt_testing

// NOLINTEND(bugprone-use-after-move)
