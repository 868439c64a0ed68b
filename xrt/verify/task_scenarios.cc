// The explorer's scenarios for pools, groups, offloads and causes, and for cooperative schedulers.

#include "xrt/verify/search.h"
#include "xrt/xrt.h"

namespace xrt_verify {
namespace {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

// A task's body, which has to outlive the task, and how often it has run.
struct Task {
  std::function<void*()> body = [] { return nullptr; };
  int runs = 0;
  Note before = {}, after = {};  // Written by its maker and read by it, and the reverse.

  static void* Run(void* data) {
    auto* self = static_cast<Task*>(data);
    self->before.Read();
    self->runs++;
    void* result = self->body();
    self->after.Write();
    return result;
  }

  bool Go(xpool* pool) {
    before.Write();
    return xrtPoolGo(pool, Run, this, nullptr);
  }

  bool Go(xgroup* group) {
    before.Write();
    return xrtGroupGo(group, Run, this, nullptr);
  }

  void RequireRanOnce() const {
    after.Read();
    Require(runs == 1, "a task did not run exactly once");
  }
};

xgroup* GroupIn(xpool* pool, size_t limit = 0) {
  xgroupargs args = {};
  args.Pool = pool;
  args.Limit = limit;
  return xrtGroupCreate(&args);
}

// Keeps a task's thread from running anything else, as a long computation would. It orders no
// memory.
class Gate {
 public:
  void Hold() { xrt_verify_sleep_until_changed(&is_open_, 0); }
  void Open() { is_open_ = 1; }

 private:
  uint32_t is_open_ = 0;
};

void Finish(xpool* pool) {
  Require(xrtPoolDestroy(pool), "the pool was not destroyed");
  Join();
  RequireNoLeak();
}

TEST_F(Explorer, ATaskRacesItsWorkerGoingToSleep) {
  for (size_t threads : {1, 2}) {
    Exhaust(std::to_string(threads) + " threads", threads == 1 ? 2 : 1, [=] {
      xpool* pool = xrtPoolCreate(threads);
      Task tasks[2];
      for (Task& task : tasks) task.Go(pool);
      AwaitQuiet();
      for (Task& task : tasks) task.RequireRanOnce();
      Finish(pool);
    });
  }
}

TEST_F(Explorer, DestroyingAPoolWaitsForTasksThatTasksMake) {
  for (size_t threads : {1, 2}) {
    Exhaust(std::to_string(threads) + " threads", threads == 1 ? 2 : 1, [=] {
      xpool* pool = xrtPoolCreate(threads);
      Task parent, children[2];
      parent.body = [&] {
        xgroup* group = xrtGroupCreate(nullptr);
        children[0].Go(group);
        children[1].Go(pool);
        return xrtGroupDestroy(group), nullptr;
      };
      parent.Go(pool);
      Require(xrtPoolDestroy(pool), "the pool was not destroyed");
      for (Task& child : children) child.RequireRanOnce();
    });
  }
}

TEST_F(Explorer, APoolOfThreeRunsItsTasksAndEnds) {
  AtRandom("two tasks", 1, 1000, [] {
    xpool* pool = xrtPoolCreate(3);
    Task tasks[2];
    for (Task& task : tasks) task.Go(pool);
    Finish(pool);
    for (Task& task : tasks) task.RequireRanOnce();
  });
}

TEST_F(Explorer, WhoeverSeesATaskRunMayDestroyThePool) {
  Exhaust("from outside", 1, [] {
    xpool* pool = xrtPoolCreate(2);
    auto* permit = NewZeroed<xsemaphore>();
    Task task;
    task.body = [=] { return xrtSemaphoreRelease(permit, 1) ? nullptr : permit; };
    AwaitQuiet();
    Start([&] { task.Go(pool); });
    Require(xrtSemaphoreAcquire(permit, 1, kNever, nullptr) == XWAIT_OK, "no permit");
    Require(xrtPoolDestroy(pool), "the pool was not destroyed");
    Join();
  });
}

// The maker keeps its thread until its tasks have run, so only a thief can run them.
TEST_F(Explorer, AnIdleWorkerStealsFromOneThatIsBusy) {
  for (int count : {1, 2}) {
    Exhaust(std::to_string(count) + " tasks", 1, [=] {
      xpool* pool = xrtPoolCreate(2);
      Task maker, tasks[2];
      Gate gates[2], other_rests;
      bool waits_for_rest = Choose(2);
      maker.body = [&] {
        if (waits_for_rest) other_rests.Hold();
        for (int i = 0; i < count; i++) {
          tasks[i].body = [&, i] { return gates[i].Open(), nullptr; };
          tasks[i].Go(pool);
        }
        for (int i = 0; i < count; i++) gates[i].Hold();
        return nullptr;
      };
      maker.Go(pool);
      if (waits_for_rest) AwaitQuiet();
      other_rests.Open();
      Finish(pool);
      for (int i = 0; i < count; i++) tasks[i].RequireRanOnce();
    });
  }
}

TEST_F(Explorer, APoolIsDumpedWhileATaskStartsAndHoldsItsThread) {
  Exhaust("with or without its help", 1, [] {
    xpool* pool = xrtPoolCreate(1);
    Gate gate;
    Task task = {[&] { return gate.Hold(), nullptr; }};
    task.Go(pool);
    static FILE* nowhere = fopen("/dev/null", "w");
    Require(xrtPoolDump(pool, nowhere), "the dump failed");
    gate.Open();
    Finish(pool);
  });
}

// Ends only if it is cancelled.
void* ParkForEver() {
  Require(xrtCoPark() == XWAIT_CANCELLED, "a park ended for no reason");
  return nullptr;
}

TEST_F(Explorer, ClosingRacesANewTask) {
  for (bool in_group : {false, true}) {
    Exhaust(in_group ? "in a group" : "in none", 2, [=] {
      xpool* pool = nullptr;
      Task first, task = {ParkForEver};
      Quietly([&] { pool = xrtPoolCreate(1); });
      if (Choose(2)) first.Go(pool);  // This leaves a spare record.
      AwaitQuiet();
      Start([=] { xrtPoolClose(pool); });
      xgroup* group = in_group ? GroupIn(pool) : nullptr;
      bool is_accepted = in_group ? task.Go(group) : task.Go(pool);
      Require(is_accepted || xrtErrorKind(xrtGetError()) == XERR_CLOSED, "the wrong error");
      AwaitQuiet();
      Require(task.runs == is_accepted, "a task ran although it was refused, or the reverse");
      Require(!group || xrtCancelRequested(xrtGroupToken(group)), "the group was not cancelled");
      xrtGroupDestroy(group);
      Finish(pool);
    });
  }
  Exhaust("whoever is refused destroys the pool", 2, [] {
    xpool* pool = xrtPoolCreate(1);
    Task task;
    AwaitQuiet();
    Start([=] { xrtPoolClose(pool); });
    if (task.Go(pool)) AwaitQuiet();
    Finish(pool);
  });
}

TEST_F(Explorer, AGroupsLastTaskRacesItsWaiter) {
  for (const char* waiter : {"thread", "coroutine", "select"}) {
    Exhaust(waiter, 2, [how = std::string_view(waiter)] {
      xpool* pool = xrtPoolCreate(1);
      AwaitQuiet();
      InEither(how == "coroutine", [&] {
        xgroup* group = GroupIn(pool, 1);
        Task tasks[2];
        tasks[1].body = [&] { return &tasks[1]; };
        for (Task& task : tasks) task.Go(group);
        if (how == "select") {
          xchannelcase done = xrtGroupCaseDone(group);
          Require(xrtChannelSelect(&done, 1).Wait == XWAIT_OK, "the select failed");
          for (Task& task : tasks) task.RequireRanOnce();
        }
        void* error = nullptr;
        Require(xrtGroupWait(group, &error) == XWAIT_CANCELLED && error == &tasks[1],
                "the failure was lost");
        for (Task& task : tasks) task.RequireRanOnce();
        xrtGroupDestroy(group);
      });
      Finish(pool);
    });
  }
}

TEST_F(Explorer, ACancelledWaiterStillWaitsForItsGroup) {
  Exhaust("with another parent", 1, [] {
    xpool* pool = xrtPoolCreate(1);
    xcancel* token = xrtCancelCreate();
    xgroup* group = GroupIn(pool);
    AwaitQuiet();
    Start([=] { xrtCancelRequestCause(token, pool); });
    InCoroutine(token, [&] {
      Task task = {ParkForEver};
      task.Go(group);
      Require(xrtGroupWait(group, nullptr) == XWAIT_CANCELLED, "the group was not cancelled");
      task.RequireRanOnce();
    });
    Require(xrtCancelCause(xrtGroupToken(group)) == pool, "the cause was lost");
    xrtGroupDestroy(group);
    AwaitQuiet();
    xrtCancelDestroy(token);
    Finish(pool);
  });
}

TEST_F(Explorer, AnotherThreadAddsToTheGroupOfAScheduler) {
  Exhaust("and waits for it", 2, [] {
    xcosched* sched = xrtCoSchedCreate();
    xgroup* group = nullptr;
    Task maker = {[&] { return group = xrtGroupCreate(nullptr); }}, task;
    Quietly([&] {
      xrtCoGo(sched, Task::Run, &maker, nullptr);
      xrtCoSchedRun(sched);
    });
    Start([&] {
      task.Go(group);
      xrtGroupWait(group, nullptr);
      task.RequireRanOnce();
      xrtGroupDestroy(group);
      xrtCoSchedClose(sched);
    });
    xrtCoSchedServe(sched);
    Require(xrtCoSchedDestroy(sched), "the scheduler was not destroyed");
    Join();
    RequireNoLeak();
  });
}

struct Job {
  int runs = 0, cleanups = 0;
  Note output;

  static void* Run(void* data) {
    auto* self = static_cast<Job*>(data);
    self->runs++;
    self->output.Write();
    return self;
  }

  static void Abandon(void* data, void* result, bool ran) {
    auto* self = static_cast<Job*>(data);
    self->output.Write();
    self->cleanups++;
    Require(ran == (self->runs == 1) && result == (ran ? data : nullptr),
            "abandon was misinformed");
  }
};

TEST_F(Explorer, AnOffloadRacesItsCallerLeaving) {
  for (bool abandons : {false, true}) {
    Exhaust(abandons ? "abandoned" : "waited for", 2, [=] {
      Job job;
      bool is_late = Choose(2);
      xcancel* token = xrtCancelCreate();
      if (!is_late) Start([=] { xrtCancelRequest(token); });
      void* result = nullptr;
      xwaitresult outcome = xrtOffload(Job::Run, &job, &result, abandons ? Job::Abandon : nullptr,
                                       is_late ? kDeadline : kNever, token);
      if (outcome == XWAIT_OK) job.output.Read();
      Join();
      Require(outcome != XWAIT_OK || (job.runs == 1 && result == &job), "the result was lost");
      Require(job.cleanups == (abandons && outcome != XWAIT_OK), "not cleaned up exactly once");
      Require(abandons || job.runs == (outcome == XWAIT_OK), "it ran, and nobody waited");
      xrtCancelDestroy(token);
      RequireNoLeak();
    });
  }
}

TEST_F(Explorer, AnOffloadRacesAnIdleThreadEnding) {
  Exhaust("two in a row", 2, [] {
    for (Job job : {Job{}, Job{}}) {
      Require(xrtOffload(Job::Run, &job, nullptr, nullptr, kNever, nullptr) == XWAIT_OK, "failed");
      job.output.Read();
    }
  });
}

TEST_F(Explorer, ACauseIsTheFirstAndNeverChanges) {
  Exhaust("a parent against its child", 2, [] {
    xcancel* tokens[3] = {xrtCancelCreate()};
    for (int i : {1, 2}) tokens[i] = xrtCancelChild(tokens[i - 1]);
    Note causes[2];
    bool has_won[2] = {};
    for (int i : {0, 1}) {
      Start([&, i] {
        causes[i].Write();
        has_won[i] = xrtCancelRequestCause(tokens[i], &causes[i]);
      });
    }
    Note* early = nullptr;
    if (xrtCancelRequested(tokens[2])) {
      early = static_cast<Note*>(xrtCancelCause(tokens[2]));
      Require(early, "a cancelled token had no cause");
      early->Read();
    }
    Join();
    Note* expected = &causes[has_won[1]];
    Require(has_won[0] && xrtCancelCause(tokens[0]) == &causes[0], "the root lost its cause");
    Require(xrtCancelCause(tokens[1]) == expected && xrtCancelCause(tokens[2]) == expected &&
                (!early || early == expected),
            "a cause changed");
  });
  Exhaust("two who ask", 2, [] {
    xcancel* tokens[3] = {xrtCancelCreate()};
    for (int i : {1, 2}) tokens[i] = xrtCancelChild(tokens[i - 1]);
    Note cause;
    auto ask = [&] {
      if (xrtCancelCause(tokens[2])) cause.Read();
    };
    Start([&] {
      cause.Write();
      xrtCancelRequestCause(tokens[1], &cause);
    });
    Start([&] { xrtCancelRequest(tokens[0]); });
    Start(ask);
    ask();
    Join();
  });
}

TEST_F(Explorer, ARecordIsReusedWhileItsParentIsCancelled) {
  Exhaust("one coroutine after another", 2, [] {
    xcosched* sched = xrtCoSchedCreate();
    xcancel* token = xrtCancelCreate();
    xcoroargs args = {0, token, nullptr, {}};
    Task first, second = {ParkForEver};
    Task unrelated = {[] { return Require(!xrtCoStopping(), "cancelled by a stranger"), nullptr; }};
    Start([=] { xrtCancelRequest(token); });
    for (Task* task : {&first, &unrelated, &second}) {
      xrtCoGo(sched, Task::Run, task, task == &unrelated ? nullptr : &args);
      xrtCoSchedRun(sched);
    }
    xrtCoSchedDestroy(sched);
    Join();
    xrtCancelDestroy(token);
    RequireNoLeak();
  });
}

TEST_F(Explorer, ACooperativeReceiveAnswersOnlyToTheTokenGiven) {
  for (size_t capacity : {0, 8}) {
    Exhaust("capacity " + std::to_string(capacity), 1, [=] {
      xchannel* channel = xrtChannelCreate(capacity);
      xcancel *own = xrtCancelCreate(), *given = xrtCancelCreate();
      xcancel* cancelled = Choose(2) ? given : own;
      xwaitresult received;
      xchannelresult sent;
      Start([=] { xrtCancelRequest(cancelled); });
      Start([&] { sent = xrtChannelTrySend(channel, channel); });
      InCoroutine(own, [&] {
        xrtCoSchedSetCooperative(xrtCoSchedCurrent(), true);
        void* item = nullptr;
        received = xrtChannelRecvUntilCancel(channel, &item, kDeadline, given);
        Require((received == XWAIT_OK) == (item == channel), "the wrong item");
      });
      Join();
      Require(received != XWAIT_CANCELLED || cancelled == given, "it answered to its own token");
      Require((sent == XCHANNEL_OK) == (received == XWAIT_OK) + xrtChannelCount(channel),
              "an item was lost");
    });
  }
}

}  // namespace
}  // namespace xrt_verify
