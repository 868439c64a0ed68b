// A soak with no deadlines, in which senders and receivers have exact quotas on a few channels.
//
// The quotas add up, and one side always selects over all the channels on which it has some left.
// So whatever the other side waits for, a peer comes: a round can only hang if a wake-up is lost.

#include <algorithm>
#include <numeric>

#include "xrt/verify/soak/round.h"
#include "xrt/verify/soak/soak.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;
constexpr int kCapacities[] = {0, 0, 1, 2, 4, 5, 16};
constexpr size_t kMaxChannels = 3, kMaxPerSide = 3, kMaxItems = 24, kMaxBatch = 5;

class Worker {
 public:
  Worker(const Round* round, bool sends, bool selects_over_all)
      : round_(*round), sends_(sends), selects_over_all_(selects_over_all) {}

  // A receiver's item only holds the place of one.
  void Assign(size_t channel, uintptr_t item) { items_[channel].push_back(sends_ ? item : 0); }
  const Numbers& items(size_t channel) const { return items_[channel]; }

  // `token` is never cancelled meanwhile.
  void Run(Round::Party& self, xcancel* token) {
    for (;;) {
      std::vector<size_t> open;
      for (size_t channel = 0; channel < kMaxChannels; channel++) {
        if (Left(channel)) open.push_back(channel);
      }
      if (open.empty()) return;
      if ((selects_over_all_ && open.size() > 1) || self.Below(4) == 0) {
        Select(self, open, self.Below(2) ? token : nullptr);
      } else {
        Transfer(self, open[self.Below(open.size())], self.Below(2) ? token : nullptr);
      }
    }
  }

 private:
  size_t Left(size_t channel) const { return items_[channel].size() - done_[channel]; }
  uintptr_t* Next(size_t channel) { return &items_[channel][done_[channel]]; }

  void Transfer(Round::Party& self, size_t number, xcancel* token) {
    xchannel* channel = round_.channel(number);
    size_t count = self.Below(3) ? 1 : 1 + self.Below(std::min(kMaxBatch, Left(number))), done = 1;
    uintptr_t* items = Next(number);
    void* item = Item(*items);
    xwaitresult result;
    if (count > 1 && sends_) {
      self.Begin("a send of a batch", 1U << number);
      result = self.awaits() ? xrtChannelSendManyAwait(channel, items, count, &done, kNever)
                             : xrtChannelSendMany(channel, items, count, &done, kNever, token);
    } else if (count > 1) {
      self.Begin("a receive of a batch", 1U << number);
      result = self.awaits() ? xrtChannelRecvManyAwait(channel, items, count, &done, kNever)
                             : xrtChannelRecvMany(channel, items, count, &done, kNever, token);
    } else if (sends_) {
      self.Begin("a send", 1U << number);
      result = self.awaits() ? xrtChannelSendAwait(channel, item)
                             : xrtChannelSendCancel(channel, item, token);
    } else {
      self.Begin("a receive", 1U << number);
      result = self.awaits() ? xrtChannelRecvAwait(channel, &item)
                             : xrtChannelRecvCancel(channel, &item, token);
      *items = Number(item);
    }
    EXPECT_EQ(result, XWAIT_OK);
    done_[number] += done;
  }

  void Select(Round::Party& self, const std::vector<size_t>& numbers, xcancel* token) {
    std::vector<xchannelcase> cases;
    uint32_t bits = 0;
    for (size_t number : numbers) {
      xchannel* channel = round_.channel(number);
      cases.push_back(sends_ ? xrtChannelCaseSendValue(channel, Next(number))
                             : xrtChannelCaseRecvValue(channel, Next(number)));
      bits |= 1U << number;
    }
    bool in_order = self.Below(3) == 0;
    self.Begin(sends_ ? "a select to send" : "a select to receive", bits);
    xchannelselectresult result =
        self.awaits() ? (in_order ? xrtChannelSelectPriorityAwait : xrtChannelSelectAwaitUntil)(
                            cases.data(), cases.size(), kNever)
                      : (in_order ? xrtChannelSelectPriority : xrtChannelSelectUntilCancel)(
                            cases.data(), cases.size(), kNever, token);
    ASSERT_EQ(result.Result, XCHANNEL_OK);
    done_[numbers[result.Index]]++;
  }

  const Round& round_;
  bool sends_, selects_over_all_;
  Numbers items_[kMaxChannels];
  size_t done_[kMaxChannels] = {};
};

// The last party to finish releases all the others at once, by a close or by a cancellation.
class Gate {
 public:
  Gate(Round* round, size_t number, size_t parties)
      : channel_(round->AddChannel(kCapacities[round->Below(std::size(kCapacities))])),
        number_(number),
        left_(parties) {}

  xcancel* token() const { return token_; }

  void Pass(Round::Party& self) {
    void* out;
    if (left_.fetch_sub(1, std::memory_order_relaxed) == 1) {
      self.Begin("the last cancellation and close");
      xrtCancelRequest(token_);
      xrtChannelClose(channel_);
    } else if (self.awaits() || self.Below(2)) {
      self.Begin("a receive, for the close", 1U << number_);
      EXPECT_EQ((self.awaits() ? xrtChannelRecvAwait : xrtChannelRecv)(channel_, &out),
                XWAIT_CLOSED);
    } else {
      xchannelcase none = xrtChannelCaseNone();
      self.Begin("an empty select, for the cancellation");
      EXPECT_EQ(xrtChannelSelectCancel(&none, 1, token_).Wait, XWAIT_CANCELLED);
    }
  }

 private:
  const Channel& channel_;
  size_t number_;
  std::atomic<size_t> left_;
  Token token_;
};

size_t PlayRound(uint64_t seed) {
  Round round(seed);
  bool senders_select = round.Below(2);
  std::vector<Worker> senders(1 + round.Below(kMaxPerSide), {&round, true, senders_select});
  std::vector<Worker> receivers(1 + round.Below(kMaxPerSide), {&round, false, !senders_select});
  std::vector<Numbers> sent(1 + round.Below(kMaxChannels));
  for (size_t channel = 0; channel < sent.size(); channel++) {
    round.AddChannel(kCapacities[round.Below(std::size(kCapacities))]);
    sent[channel].resize(1 + round.Below(kMaxItems));
    std::iota(sent[channel].begin(), sent[channel].end(), 1 + channel * kMaxItems);
    for (uintptr_t item : sent[channel]) {
      senders[round.Below(senders.size())].Assign(channel, item);
      receivers[round.Below(receivers.size())].Assign(channel, item);
    }
  }
  Gate gate(&round, sent.size(), senders.size() + receivers.size());
  for (std::vector<Worker>* side : {&senders, &receivers}) {
    for (Worker& worker : *side) {
      round.AddParty([&](Round::Party& self) {
        worker.Run(self, gate.token());
        gate.Pass(self);
      });
    }
  }
  round.Start();
  round.Finish();

  size_t total = 0;
  for (size_t channel = 0; channel < sent.size(); channel++) {
    Numbers received;
    for (const Worker& each : receivers) {
      received.insert(received.end(), each.items(channel).begin(), each.items(channel).end());
    }
    std::sort(received.begin(), received.end());
    EXPECT_EQ(received, sent[channel]) << "in round " << seed;
    total += received.size();
  }
  return total;
}

TEST(WithoutDeadlines, EveryQuotaIsMet) { Soak(PlayRound); }

TEST(Stalls, Come) {
  uint64_t before = Stalls::Count();
  Stalls stalls(0);
  WaitUntil([&] {
    stalls.MaybeSoon();
    return Stalls::Count() > before;
  });
}

TEST(WatchdogDeathTest, SaysWhoWaitsForWhat) {
  auto receive_with_no_sender = [] {
    Round round(0);
    const Channel& channel = round.AddChannel(2);
    Worker receiver(&round, false, false);
    receiver.Assign(0, 1);
    round.AddParty([&](Round::Party& self) { receiver.Run(self, nullptr); });
    round.Start();
    channel.AwaitWaiters(1);
    round.Finish(std::chrono::seconds(0));
  };
  EXPECT_DEATH(receive_with_no_sender(),
               "round 0 hangs\nparty 0, a .*, waits in a .*receive, on channel 0\n"
               "channel 0 holds 0 of 2, and has 1 registered");
}

}  // namespace
}  // namespace xrt_testing
