// Threads and coroutines make every kind of call, with random deadlines and cancels, and keep a
// ledger. Each round has new channels.

#include <algorithm>
#include <map>
#include <random>

#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/verify/soak/soak.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

constexpr int kThreads = 3, kSchedulers = 2, kCoroutinesEach = 4, kCalls = 400;
constexpr int kParties = kThreads + kSchedulers * kCoroutinesEach;
constexpr int kCapacities[] = {0, 0, 1, 3, 5, 200};
constexpr size_t kChannels = std::size(kCapacities);

struct Round {
  Round() {
    for (int capacity : kCapacities) channels.emplace_back(capacity);
  }
  std::vector<Channel> channels;
  Token root, half{xrtCancelChild(root)};
};

// An item is its sender's number, and then a count of that sender's items.
constexpr int kSenderShift = 32;

class Party {
 public:
  Party(Round* round, uintptr_t number, uint64_t seed)
      : round_(round), random_(seed), next_(number << kSenderShift) {}

  void Run(xcancel* token) {
    token_ = token;
    awaits_ = xrtCoCurrent() != nullptr;
    for (int i = 0; i < kCalls; i++) {
      size_t what = Below(1000);
      if (what < 450)
        One(what % 2, what % 3 == 0);
      else if (what < 600)
        Batch(what % 2);
      else if (what < 950)
        Select(what % 3 == 0);
      else
        Meddle(i);
    }
  }

  Numbers sent[kChannels], received[kChannels];

 private:
  size_t Below(size_t bound) { return random_() % bound; }
  xdeadline Deadline() { return Below(4) ? xrtMonotonicNow() + int64_t(Below(200)) * 1000 : 0; }
  void Record(size_t channel, bool sends, uintptr_t item) {
    (sends ? sent : received)[channel].push_back(item);
  }

  void One(bool sends, bool by_value) {
    size_t which = Below(kChannels);
    xchannel* channel = round_->channels[which];
    void* item = Item(next_++);
    xdeadline until = Deadline();
    xwaitresult result;
    if (by_value && sends) {
      result = awaits_ ? xrtChannelSendValueAwait(channel, &item, until)
                       : xrtChannelSendValue(channel, &item, until, token_);
    } else if (by_value) {
      result = awaits_ ? xrtChannelRecvValueAwait(channel, &item, until)
                       : xrtChannelRecvValue(channel, &item, until, token_);
    } else if (sends) {
      result = awaits_ ? xrtChannelSendAwaitUntil(channel, item, until)
                       : xrtChannelSendUntilCancel(channel, item, until, token_);
    } else {
      result = awaits_ ? xrtChannelRecvAwaitUntil(channel, &item, until)
                       : xrtChannelRecvUntilCancel(channel, &item, until, token_);
    }
    EXPECT_NE(result, XWAIT_ERROR);
    if (result == XWAIT_OK) Record(which, sends, Number(item));
  }

  void Batch(bool sends) {
    size_t which = Below(kChannels), count = 1 + Below(9), done;
    xchannel* channel = round_->channels[which];
    uintptr_t items[9];
    for (uintptr_t& item : items) item = next_++;
    xwaitresult result =
        sends ? (awaits_ ? xrtChannelSendManyAwait(channel, items, count, &done, Deadline())
                         : xrtChannelSendMany(channel, items, count, &done, Deadline(), token_))
              : (awaits_ ? xrtChannelRecvManyAwait(channel, items, count, &done, Deadline())
                         : xrtChannelRecvMany(channel, items, count, &done, Deadline(), token_));
    EXPECT_NE(result, XWAIT_ERROR);
    for (size_t i = 0; i < done; i++) Record(which, sends, items[i]);
  }

  void Select(bool in_order) {
    size_t count = 1 + Below(Below(8) ? 3 : 12), which[12];
    xchannelcase cases[12];
    void* out;
    for (size_t i = 0; i < count; i++) {
      xchannel* channel = round_->channels[which[i] = Below(kChannels)];
      cases[i] =
          Below(2) ? xrtChannelCaseSend(channel, Item(next_++)) : xrtChannelCaseRecv(channel, &out);
    }
    xchannelselectresult result =
        awaits_ ? (in_order ? xrtChannelSelectPriorityAwait : xrtChannelSelectAwaitUntil)(
                      cases, count, Deadline())
                : (in_order ? xrtChannelSelectPriority : xrtChannelSelectUntilCancel)(
                      cases, count, Deadline(), token_);
    EXPECT_NE(result.Wait, XWAIT_ERROR);
    if (result.Result != XCHANNEL_OK) return;
    bool sends = cases[result.Index].Operation == XCHANNEL_OP_SEND;
    Record(which[result.Index], sends, Number(sends ? cases[result.Index].Value : out));
  }

  void Meddle(int call) {
    size_t which = Below(kChannels), what = Below(100);
    xchannel* channel = round_->channels[which];
    EXPECT_LE(xrtChannelCount(channel), size_t(kCapacities[which]));
    if (what < 30)
      xrtChannelDrain(channel, Collect, &received[which]);
    else if (what < 33)
      xrtChannelClose(channel);
    else if (what < 80)
      xrtChannelReset(channel);
    else if (what < 83 && call > kCalls / 2)
      xrtCancelRequest(what == 80 ? round_->root : round_->half);
    else if (awaits_)
      what % 2 ? xrtCoShield(Below(2)) : xrtCoYield() == XWAIT_OK;
  }

  Round* round_;
  std::mt19937_64 random_;
  uintptr_t next_;
  xcancel* token_ = nullptr;
  bool awaits_ = false;
};

// Returns how many items went through.
size_t CheckLedger(const Round& round, const std::vector<Party>& parties) {
  size_t total = 0;
  for (size_t channel = 0; channel < kChannels; channel++) {
    Numbers sent, received = round.channels[channel].Drain();
    for (const Party& party : parties) {
      std::map<uintptr_t, uintptr_t> least;  // By sender.
      for (uintptr_t item : party.received[channel]) {
        EXPECT_GE(item, least[item >> kSenderShift]) << "out of order";
        least[item >> kSenderShift] = item + 1;
        received.push_back(item);
      }
      sent.insert(sent.end(), party.sent[channel].begin(), party.sent[channel].end());
    }
    std::sort(received.begin(), received.end());
    EXPECT_EQ(sent, received);
    total += sent.size();
  }
  return total;
}

size_t PlayRound(uint64_t seed) {
  Round round;
  std::vector<Party> parties;
  parties.reserve(kParties);
  for (int i = 0; i < kParties; i++) parties.emplace_back(&round, i, seed * kParties + i);
  auto token = [&](int party) -> xcancel* { return party % 2 ? round.half : round.root; };
  std::vector<Thread> threads;
  threads.reserve(kThreads + kSchedulers);
  for (int i = 0; i < kThreads; i++) threads.emplace_back([&, i] { parties[i].Run(token(i)); });
  for (int first = kThreads; first < kParties; first += kCoroutinesEach) {
    threads.emplace_back([&, first] {
      Scheduler sched;
      for (int i = first; i < first + kCoroutinesEach; i++)
        sched.Spawn([&, i] { parties[i].Run(nullptr); }, ChildOf(token(i)));
      sched.Run();
    });
  }
  threads.clear();
  return CheckLedger(round, parties);
}

TEST(WithDeadlines, WhatWasSentIsWhatWasReceivedInOrderForEachSender) { Soak(PlayRound); }

}  // namespace
}  // namespace xrt_testing
