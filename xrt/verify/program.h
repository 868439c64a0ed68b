// A scenario written as data: channels, and for each party a list of calls. Any such program is a
// valid test. When nothing more can happen, the calls that still sleep are recorded as stuck and
// the channels are closed and emptied; the whole history then has to be linearizable.

#ifndef XRT_VERIFY_PROGRAM_H_
#define XRT_VERIFY_PROGRAM_H_

#include <functional>

#include "xrt/cancel/cancel.h"
#include "xrt/verify/explorer/shim.h"
#include "xrt/verify/history.h"

namespace xrt_verify {

// The spelling. Those up to kBatch have one case; a batch is of two items.
enum class Api { kPointer, kValue, kBatch, kSelect, kPriority, kClose, kCancel, kCount };

// A token cancels calls that are made kWithToken or kAwait.
enum class Who { kThread, kWithToken, kAwait };

enum class Timeout { kForever, kTry, kDeadline };

struct Call {
  Api api;
  std::vector<Case> cases = {};  // The values to send are filled in when it runs.
  Who who = Who::kThread;
  Timeout timeout = Timeout::kForever;
};

struct Program {
  std::vector<Model> channels;
  std::vector<std::vector<Call>> parties;
  int seeds = 1;  // How many of select's random sequences to try.

  // Inside the explorer.
  void Run() const;

  // As in "[1/2] | select+await:s0:r0 | close:r0": the items and the capacity of each channel, and
  // then each party's calls, whose cases send to or receive from a channel.
  std::string Name() const;
};

// Inside the explorer: runs `body` in a coroutine of a new scheduler, under a child of `token`.
void InCoroutine(xcancel* token, const std::function<void()>& body);

// The same if `in_coroutine`, and otherwise on the party's own stack.
inline void InEither(bool in_coroutine, const std::function<void()>& body) {
  in_coroutine ? InCoroutine(nullptr, body) : body();
}

// Inside the explorer: a T that is all zeroes, in a block that xrt_verify_free() takes.
template <typename T>
T* NewZeroed() {
  return new (xrt_verify_realloc(nullptr, sizeof(T))) T();
}

}  // namespace xrt_verify

#endif  // XRT_VERIFY_PROGRAM_H_
