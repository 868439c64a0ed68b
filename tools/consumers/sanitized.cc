// Programs for a sanitizer to judge: correct ones, and ones with a planted bug.
//
//   sanitized NAME [COROUTINES]    the number is for the programs that make many

#undef NDEBUG

#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <atomic>
#include <initializer_list>

#include "xrt/xrt.h"

namespace {

constexpr int kRounds = 200;
int crowd = 3000;

// Makes the compiler keep what `pointer` points to, and forget what it knows of that. Inline
// assembly would do too, but clang gives no fake frame to a function that has any.
template <typename T>
T* Escape(T* pointer) {
  T* (*volatile identity)(T*) = [](T* same) { return same; };
  return identity(pointer);
}

xdeadline InTime() { return xrtDeadlineAfter(60000); }

void Go(xcoroproc proc, void* data = nullptr) {
  assert(xrtCoGo(xrtCoSchedCurrent(), proc, data, nullptr));
}

void InCoroutines(int count, xcoroproc proc, void* data = nullptr) {
  xcosched* sched = xrtCoSchedCreate();
  for (int i = 0; i < count; i++) assert(xrtCoGo(sched, proc, data, nullptr));
  assert(xrtCoSchedRun(sched) && xrtCoSchedDestroy(sched));
}

void InThreads(xcoroproc first, xcoroproc second, void* data) {
  pthread_t threads[2];
  assert(pthread_create(&threads[0], nullptr, first, data) == 0);
  assert(pthread_create(&threads[1], nullptr, second, data) == 0);
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
}

void InTasks(xcoroproc first, xcoroproc second, void* data) {
  xgroupargs args = {};
  args.Pool = xrtPoolCreate(2);
  xgroup* group = xrtGroupCreate(&args);
  assert(xrtGroupGo(group, first, data, nullptr) && xrtGroupGo(group, second, data, nullptr));
  assert(xrtGroupWait(group, nullptr) == XWAIT_OK);
  assert(xrtGroupDestroy(group) && xrtPoolDestroy(args.Pool));
}

// ---- Plain memory that only xrt orders, between two threads and between two tasks.

struct Shared {
  xchannel *channel, *subscription;
  xtopic* topic;
  xsocket* listener;
  xmutex mutex;
  xrwlock rwlock;
  int under_mutex, under_rwlock;
};

void* Produce(void* data) {
  auto* shared = static_cast<Shared*>(data);
  for (int i = 0; i < kRounds; i++) {
    int *sent = new int(i), *published = new int(i);
    assert(xrtTopicPublish(shared->topic, &published));
    assert((xrtCoCurrent() ? xrtChannelSendAwait : xrtChannelSend)(shared->channel, sent) ==
           XWAIT_OK);
    assert(xrtMutexLock(&shared->mutex));
    shared->under_mutex++;
    assert(xrtMutexUnlock(&shared->mutex) && xrtRwLockWrite(&shared->rwlock));
    shared->under_rwlock++;
    assert(xrtRwLockUnlockWrite(&shared->rwlock));
  }
  xsocket* client;
  size_t done;
  assert(xrtNetDial(xrtNetLocalAddress(shared->listener), &client, InTime(), nullptr) == XWAIT_OK);
  assert(xrtNetWrite(client, "x", 1, &done, InTime(), nullptr) == XWAIT_OK &&
         xrtNetDestroy(client));
  return nullptr;
}

void* Consume(void* data) {
  auto* shared = static_cast<Shared*>(data);
  for (int i = 0; i < 2 * kRounds; i++) {
    void* item;
    xchannelcase cases[] = {xrtChannelCaseRecv(shared->channel, &item),
                            xrtChannelCaseRecvValue(shared->subscription, &item)};
    assert((xrtCoCurrent() ? xrtChannelSelectAwait : xrtChannelSelect)(cases, 2).Wait == XWAIT_OK);
    assert(*static_cast<int*>(item) < kRounds);
    delete static_cast<int*>(item);
    assert(xrtMutexLock(&shared->mutex));
    shared->under_mutex++;
    assert(xrtMutexUnlock(&shared->mutex) && xrtRwLockRead(&shared->rwlock));
    assert(shared->under_rwlock <= kRounds && xrtRwLockUnlockRead(&shared->rwlock));
  }
  xsocket* server;
  size_t done;
  char byte;
  assert(xrtNetAccept(shared->listener, &server, InTime(), nullptr) == XWAIT_OK);
  assert(xrtNetRead(server, &byte, 1, &done, InTime(), nullptr) == XWAIT_OK &&
         xrtNetDestroy(server));
  return nullptr;
}

void Share() {
  for (auto run : {InThreads, InTasks}) {
    for (size_t capacity : {0, 4}) {
      Shared shared = {};
      shared.channel = xrtChannelCreate(capacity);
      shared.topic = xrtTopicCreate(sizeof(int*), false);
      shared.subscription = xrtTopicSubscribe(shared.topic, kRounds, XTOPIC_DISCONNECT);
      shared.listener = xrtNetListen("127.0.0.1:0");
      run(Produce, Consume, &shared);
      assert(shared.under_mutex == 3 * kRounds);
      assert(xrtChannelDestroy(shared.channel) && xrtChannelDestroy(shared.subscription));
      assert(xrtTopicDestroy(shared.topic) && xrtNetDestroy(shared.listener));
    }
  }
}

void* Increment(void* number) {
  ++*static_cast<int*>(number);
  return nullptr;
}

// Both of these run the program's code on a thread of the library's.
void* OffloadAndExpire(void*) {
  int number = 0;
  void* result;
  assert(xrtOffload(Increment, &number, &result, nullptr, InTime(), nullptr) == XWAIT_OK);
  xcancel* token = xrtCancelChildUntil(nullptr, xrtDeadlineAfter(2));
  xcancelwatch* watch = xrtCancelWatch(
      token, [](void* data) { Increment(data); }, &number);
  while (!xrtCancelTriggered(watch)) xrtCoSleep(1);
  xrtCancelUnwatch(watch);
  assert(number == 1 || number == 2);
  xrtCancelDestroy(token);
  return nullptr;
}

// ---- Stacks that are left by a jump, and then used again.

// Calls `leave` from below many red zones.
[[gnu::noinline]] void Descend(int depth, void (*leave)(void*), void* data) {
  char small[24];
  memset(Escape(small), 0, sizeof small);
  depth ? Descend(depth - 1, leave, data) : leave(data);
  Escape(small);
}

// Has the sanitizer check the stack that those frames had. This frame has no red zones itself.
[[gnu::noinline, gnu::no_sanitize_address]] void Overwrite() {
  char large[8192];
  void* (*volatile set)(void*, int, size_t) = memset;
  set(large, 0, sizeof large);
}

void* Jump(void*) {
  try {
    Descend(
        20, [](void*) { throw xrtCoYield(); }, nullptr);
  } catch (xwaitresult) {
    xrtCoYield();
  }
  Overwrite();
  jmp_buf target;
  if (!setjmp(target)) {
    Descend(
        20, [](void* to) { xrtCoYield(), longjmp(*static_cast<jmp_buf*>(to), 1); }, &target);
  }
  Overwrite();
  return nullptr;
}

void* JumpInWaves(void*) {
  for (int wave = 0; wave < 3; wave++) {
    for (int i = 0; i < 10; i++) Go(Jump);
    while (xrtCoSchedAlive(xrtCoSchedCurrent()) > 1) xrtCoYield();
  }
  return nullptr;
}

void JumpEverywhere() {
  InCoroutines(1, JumpInWaves);
  Jump(nullptr);  // The thread's own stack is known again.
}

void* Yield(void*) {
  Descend(
      2, [](void*) { xrtCoYield(); }, nullptr);
  return nullptr;
}

// ---- Exits, while only stacks point to some blocks.

void Hold(void (*then)()) {
  void *in_register = Escape(malloc(11)), *in_frame = malloc(12);
  Escape(&in_frame);
  Escape(then)();
  free(in_register);
  free(in_frame);
}

void* HoldAndPark(void*) {
  Hold([] { xrtCoPark(); });
  return nullptr;
}

void* HoldAndExit(void*) {
  for (int i = 0; i < 10; i++) Go(HoldAndPark);
  xrtCoYield();
  Hold([] { exit(0); });
  return nullptr;
}

void ExitInCoroutine() {
  Hold([] { InCoroutines(1, HoldAndExit); });
}

void ExitWhileSuspended() {
  static xcosched* sched = xrtCoSchedCreate();
  for (int i = 0; i < crowd; i++) assert(xrtCoGo(sched, HoldAndPark, nullptr, nullptr));
  while (xrtCoSchedStep(sched) == XWAIT_OK) continue;
}

void ExitWhileTasksRun() {
  static xpool* pool = xrtPoolCreate(2);
  static std::atomic<int> turns;
  auto churn = [](void*) -> void* {
    for (;; turns++) Hold([] { xrtCoYield(); });
  };
  for (int i = 0; i < 10; i++) assert(xrtPoolGo(pool, churn, nullptr, nullptr));
  while (turns < kRounds) continue;
}

// ---- The planted bugs.

// Each party waits for the other without a switch, so the two are on different threads. Relaxed
// operations order nothing.
void* Race(void* number) {
  static std::atomic<int> arrived, finished;
  int turn = arrived.fetch_add(1, std::memory_order_relaxed);
  while (arrived.load(std::memory_order_relaxed) < 2) continue;
  while (finished.load(std::memory_order_relaxed) < turn) continue;
  Increment(number);
  finished.fetch_add(1, std::memory_order_relaxed);
  while (finished.load(std::memory_order_relaxed) < 2) continue;
  return nullptr;
}

void* UseAfterFree(void*) {
  int* number = new int(0);
  int* stale = Escape(number);
  Go([](void* data) -> void* { return delete static_cast<int*>(data), nullptr; }, number);
  xrtCoYield();
  return Increment(stale);
}

void* Overflow(void*) {
  int numbers[2] = {};
  xrtCoYield();
  return Increment(Escape(numbers) + 2);
}

[[gnu::noinline]] int* AddressOfLocal() {
  int local = 0;
  return Escape(&local);
}

void* UseAfterReturn(void*) {
  int* stale = AddressOfLocal();
  xrtCoYield();
  return Increment(stale);
}

// The pointer is left far down the stack, where no live frame will cover it.
void* LeakAndPark(void*) {
  Descend(
      50,
      [](void*) {
        void* lost = malloc(77);
        Escape(&lost);
      },
      nullptr);
  Descend(
      0, [](void*) { free(Escape(malloc(1))); }, nullptr);  // Clears the registers.
  return HoldAndPark(nullptr);
}

void Leak() {
  static xcosched* sched = xrtCoSchedCreate();
  assert(xrtCoGo(sched, LeakAndPark, nullptr, nullptr) && xrtCoSchedStep(sched) == XWAIT_OK);
}

int contested;

const struct {
  const char* name;
  void (*run)();
} kPrograms[] = {
    {"share", Share},
    {"library_threads", [] { InCoroutines(4, OffloadAndExpire); }},
    {"jump", JumpEverywhere},
    {"crowd", [] { InCoroutines(crowd, Yield); }},
    {"exit_in_coroutine", ExitInCoroutine},
    {"exit_while_suspended", ExitWhileSuspended},
    {"exit_while_tasks_run", ExitWhileTasksRun},
    {"race_of_threads", [] { InThreads(Race, Race, &contested); }},
    {"race_of_tasks", [] { InTasks(Race, Race, &contested); }},
    {"use_after_free", [] { InCoroutines(1, UseAfterFree); }},
    {"use_after_return", [] { InCoroutines(2, UseAfterReturn); }},
    {"overflow", [] { InCoroutines(2, Overflow); }},
    {"leak", Leak},
};

}  // namespace

int main(int argc, char** argv) {
  if (argc == 3) crowd = static_cast<int>(strtol(argv[2], nullptr, 10));
  for (const auto& program : kPrograms) {
    if (argc >= 2 && strcmp(argv[1], program.name) == 0) return program.run(), 0;
  }
  fputs("usage: sanitized NAME [COROUTINES]\n", stderr);
  return 2;
}
