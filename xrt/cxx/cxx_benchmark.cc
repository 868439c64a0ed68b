// The C++ calls against the C calls that a program would make in their place, for an item that is
// as large as a pointer and for one that is not. `ratio` is the first's time over the second's.

#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "xrt/bench/bench.h"
#include "xrt/cxx/cxx.h"
#include "xrt/xrt.h"

namespace {

constexpr int kRounds = 100000;
constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

using Word = uintptr_t;
struct Point {
  int64_t x, y, z;
};

void Check(bool succeeded) {
  if (!succeeded) abort();
}

template <typename T>
void Use(const T& value) {
  int64_t first = 0;
  memcpy(&first, &value, sizeof(Word));
  benchmark::DoNotOptimize(first);
}

// The quickest C call for each item and each kind of caller.
template <bool in_task>
struct C {
  static bool Send(xchannel* to, Word word) {
    void* item = reinterpret_cast<void*>(word);
    return (in_task ? xrtChannelSendAwait(to, item) : xrtChannelSend(to, item)) == XWAIT_OK;
  }
  static bool Recv(xchannel* from, Word* word) {
    void** out = reinterpret_cast<void**>(word);
    return (in_task ? xrtChannelRecvAwait(from, out) : xrtChannelRecv(from, out)) == XWAIT_OK;
  }
  static bool Send(xchannel* to, const Point& point) {
    return (in_task ? xrtChannelSendValueAwait(to, &point, kNever)
                    : xrtChannelSendValue(to, &point, kNever, nullptr)) == XWAIT_OK;
  }
  static bool Recv(xchannel* from, Point* point) {
    return (in_task ? xrtChannelRecvValueAwait(from, point, kNever)
                    : xrtChannelRecvValue(from, point, kNever, nullptr)) == XWAIT_OK;
  }
  static bool TrySend(xchannel* to, Word word) {
    return xrtChannelTrySend(to, reinterpret_cast<void*>(word)) == XCHANNEL_OK;
  }
  static bool TryRecv(xchannel* from, Word* word) {
    return xrtChannelTryRecv(from, reinterpret_cast<void**>(word)) == XCHANNEL_OK;
  }
  static bool TrySend(xchannel* to, const Point& point) {
    return xrtChannelSendValue(to, &point, 0, nullptr) == XWAIT_OK;
  }
  static bool TryRecv(xchannel* from, Point* point) {
    return xrtChannelRecvValue(from, point, 0, nullptr) == XWAIT_OK;
  }
  static xchannelcase RecvCase(xchannel* from, Word* word) {
    return xrtChannelCaseRecv(from, reinterpret_cast<void**>(word));
  }
  static xchannelcase RecvCase(xchannel* from, Point* point) {
    return xrtChannelCaseRecvValue(from, point);
  }
  static xchannelselectresult Select(const xchannelcase* cases, size_t count) {
    return in_task ? xrtChannelSelectAwait(cases, count) : xrtChannelSelect(cases, count);
  }
};

// Each workload has a function for each side, so that callgrind can count their instructions.

template <typename T, bool in_task>
struct SendAndReceive {
  static constexpr bool kInTask = in_task;
  xrt::Channel<T> channel{64};

  [[gnu::noinline]] void InCxx() {
    for (int i = 0; i < kRounds; i++) {
      Check(channel.send(T{}) == xrt::Status::ok);
      xrt::Result<T> value = channel.recv();
      Check(static_cast<bool>(value));
      Use(*value);
    }
  }
  [[gnu::noinline]] void InC() {
    xchannel* native = channel.native_handle();
    for (int i = 0; i < kRounds; i++) {
      T value;
      Check(C<in_task>::Send(native, T{}) && C<in_task>::Recv(native, &value));
      Use(value);
    }
  }
};

template <bool in_task>
struct WithToken {
  static constexpr bool kInTask = in_task;
  xrt::Channel<Point> channel{64};
  xrt::Token token;

  [[gnu::noinline]] void InCxx() {
    for (int i = 0; i < kRounds; i++) {
      Check(channel.send(Point{}, token) == xrt::Status::ok);
      Use(channel.recv(token).value());
    }
  }
  [[gnu::noinline]] void InC() {
    xchannel* native = channel.native_handle();
    for (int i = 0; i < kRounds; i++) {
      Point point = {};
      Check(xrtChannelSendValue(native, &point, kNever, token.native_handle()) == XWAIT_OK &&
            xrtChannelRecvValue(native, &point, kNever, token.native_handle()) == XWAIT_OK);
      Use(point);
    }
  }
};

template <typename T>
struct Try {
  static constexpr bool kInTask = false;
  xrt::Channel<T> channel{64};

  [[gnu::noinline]] void InCxx() {
    for (int i = 0; i < kRounds; i++) {
      Check(channel.try_send(T{}) == xrt::Status::ok);
      xrt::Result<T> value = channel.try_recv();
      Check(static_cast<bool>(value));
      Use(*value);
    }
  }
  [[gnu::noinline]] void InC() {
    xchannel* native = channel.native_handle();
    for (int i = 0; i < kRounds; i++) {
      T value;
      Check(C<false>::TrySend(native, T{}) && C<false>::TryRecv(native, &value));
      Use(value);
    }
  }
};

// One of three channels is ready.
template <typename T>
struct SelectInCxx {
  xrt::Channel<T> channels[3] = {xrt::Channel<T>(64), xrt::Channel<T>(64), xrt::Channel<T>(64)};

  [[gnu::noinline]] void InCxx() {
    const auto use = [](const T& value) { Use(value); };
    for (int i = 0; i < kRounds; i++) {
      Check(C<false>::TrySend(channels[i % 3].native_handle(), T{}));
      Check(xrt::select(xrt::on_recv(channels[0], use), xrt::on_recv(channels[1], use),
                        xrt::on_recv(channels[2], use)) == xrt::Status::ok);
    }
  }
};

template <typename T, bool in_task>
struct Select : SelectInCxx<T> {
  static constexpr bool kInTask = in_task;
  using SelectInCxx<T>::channels;

  [[gnu::noinline]] void InC() {
    for (int i = 0; i < kRounds; i++) {
      Check(C<false>::TrySend(channels[i % 3].native_handle(), T{}));
      T value;
      const xchannelcase cases[] = {C<in_task>::RecvCase(channels[0].native_handle(), &value),
                                    C<in_task>::RecvCase(channels[1].native_handle(), &value),
                                    C<in_task>::RecvCase(channels[2].native_handle(), &value)};
      Check(C<in_task>::Select(cases, 3).Result == XCHANNEL_OK);
      Use(value);
    }
  }
};

template <typename Workload>
void Compare(benchmark::State& state) {
  std::thread([] {}).join();  // A process with one thread takes short cuts.
  const auto compare = [&] {
    Workload workload;
    xrt_bench::Compare(
        state, "cxx_ns",
        [&] { return xrt_bench::Nanoseconds([&] { workload.InCxx(); }) / kRounds; }, "c_ns",
        [&] { return xrt_bench::Nanoseconds([&] { workload.InC(); }) / kRounds; });
  };
  if (Workload::kInTask) {
    xrt::Pool(1).go(compare);
  } else {
    compare();
  }
}

constexpr bool kThread = false, kTask = true;

BENCHMARK(Compare<SendAndReceive<Word, kThread>>)->Iterations(5);
BENCHMARK(Compare<SendAndReceive<Point, kThread>>)->Iterations(5);
BENCHMARK(Compare<SendAndReceive<Word, kTask>>)->Iterations(5);
BENCHMARK(Compare<SendAndReceive<Point, kTask>>)->Iterations(5);
BENCHMARK(Compare<WithToken<kThread>>)->Iterations(5);
BENCHMARK(Compare<WithToken<kTask>>)->Iterations(5);
BENCHMARK(Compare<Try<Word>>)->Iterations(5);
BENCHMARK(Compare<Try<Point>>)->Iterations(5);
BENCHMARK(Compare<Select<Word, kThread>>)->Iterations(5);
BENCHMARK(Compare<Select<Point, kThread>>)->Iterations(5);
BENCHMARK(Compare<Select<Word, kTask>>)->Iterations(5);
BENCHMARK(Compare<Select<Point, kTask>>)->Iterations(5);

}  // namespace
