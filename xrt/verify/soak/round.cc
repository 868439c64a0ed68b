#include "xrt/verify/soak/round.h"

#include <algorithm>
#include <optional>

namespace xrt_testing {

constexpr int kSchedulers = 2;

void Round::Party::Begin(const char* call, uint32_t channels) {
  call_.store(call, std::memory_order_relaxed);
  channels_.store(channels, std::memory_order_relaxed);
  stalls_->MaybeSoon();
}

Round::Party& Round::AddParty(std::function<void(Party&)> body) {
  Party& party = parties_.emplace_back();
  party.body_ = std::move(body);
  party.random_.seed(random_());
  party.scheduler_ = Below(2) ? -1 : int(Below(kSchedulers));
  return party;
}

void Round::Start() {
  std::vector<std::vector<Party*>> by_thread(kSchedulers);
  for (Party& party : parties_) {
    (party.awaits() ? by_thread[party.scheduler_] : by_thread.emplace_back()).push_back(&party);
  }
  by_thread.erase(std::remove(by_thread.begin(), by_thread.end(), std::vector<Party*>()),
                  by_thread.end());
  starting_ = running_ = by_thread.size();
  for (const std::vector<Party*>& parties : by_thread) {
    threads_.emplace_back([this, parties] {
      RunThread(parties);
      std::lock_guard hold(mutex_);
      if (--running_ == 0) changed_.notify_all();
    });
  }
}

void Round::RunThread(const std::vector<Party*>& parties) {
  Stalls stalls(parties[0]->random_());
  auto run = [](Party* party) {
    party->body_(*party);
    party->call_.store(nullptr, std::memory_order_relaxed);
  };
  std::optional<Scheduler> sched;
  if (parties[0]->awaits()) sched.emplace();
  for (Party* party : parties) {
    party->stalls_ = &stalls;
    if (!sched) continue;
    party->sched_ = *sched;
    party->coroutine_ = sched->Spawn([=] { run(party); });
  }
  {
    std::unique_lock hold(mutex_);
    if (--starting_ == 0) changed_.notify_all();
    changed_.wait(hold, [&] { return starting_ == 0; });
  }
  sched ? sched->Run() : run(parties[0]);
}

void Round::Finish(std::chrono::seconds patience) {
  std::unique_lock hold(mutex_);
  if (!changed_.wait_for(hold, patience, [&] { return running_ == 0; })) {
    Report();
    abort();
  }
  hold.unlock();
  threads_.clear();
}

// The parties come first, since counting a channel's waiters takes its lock, which may never come.
void Round::Report() const {
  std::cerr << "round " << seed_ << " hangs\n";
  for (size_t number = 0; number < parties_.size(); number++) {
    const Party& party = parties_[number];
    const char* call = party.call_.load(std::memory_order_relaxed);
    std::cerr << "party " << number << ", a "
              << (party.awaits() ? "coroutine of scheduler " + std::to_string(party.scheduler_)
                                 : "thread")
              << (call ? std::string(", waits in ") + call : ", has finished");
    for (size_t channel = 0; call && channel < channels_.size(); channel++) {
      if (party.channels_.load(std::memory_order_relaxed) >> channel & 1) {
        std::cerr << ", on channel " << channel;
      }
    }
    std::cerr << "\n";
  }
  for (size_t number = 0; number < channels_.size(); number++) {
    const Channel& channel = channels_[number];
    std::cerr << "channel " << number << " holds " << xrtChannelCount(channel) << " of "
              << xrtChannelCapacity(channel) << (xrtChannelIsClosed(channel) ? ", is closed" : "")
              << ", and has " << channel.waiters() << " registered\n";
  }
}

}  // namespace xrt_testing
