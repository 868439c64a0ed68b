// Choosing between a thread's C call and a task's. Nothing here is public.
//
// Of the C calls for channels and selects, only the Await forms answer to a task's token. Naming
// those in Channel<T> would link coroutines into every program. So they are in a table that only
// the code which runs a task names, and that a thread can see while it has such a task.

#ifndef XRT_CXX_AWAIT_H_
#define XRT_CXX_AWAIT_H_

#include <cstddef>
#include <cstring>

#include "xrt/cancel/case.h"
#include "xrt/channel/cancel.h"
#include "xrt/channel/value.h"
#include "xrt/cosched/channel.h"
#include "xrt/cosched/priority.h"
#include "xrt/cosched/select.h"
#include "xrt/cosched/value.h"
#include "xrt/cxx/status.h"
#include "xrt/cxx/token.h"
#include "xrt/select/priority.h"
#include "xrt/select/select.h"

// For what a program and its shared libraries must have only one of, even if they hide the rest.
#if defined(__GNUC__) && !defined(_WIN32)
#define XRT_CXX_SHARED_ __attribute__((visibility("default")))
#else
#define XRT_CXX_SHARED_
#endif

namespace xrt::detail {

// ---- Items of `size` bytes. Those as large as a pointer have quicker calls of their own, for
// which `room` has to be a void*.

inline void* load_pointer(const void* item) noexcept {
  void* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer), item, sizeof pointer);
  return pointer;
}

template <std::size_t size>
inline xchannelcase send_case(xchannel* channel, const void* item) noexcept {
  if constexpr (size == sizeof(void*)) {
    return {channel, XCHANNEL_OP_SEND, load_pointer(item), nullptr};
  } else {
    return {channel, XCHANNEL_OP_SEND_VALUE, const_cast<void*>(item), nullptr};
  }
}

template <std::size_t size>
inline xchannelcase recv_case(xchannel* channel, void* room) noexcept {
  if constexpr (size == sizeof(void*)) {
    return {channel, XCHANNEL_OP_RECV, nullptr, static_cast<void**>(room)};
  } else {
    return {channel, XCHANNEL_OP_RECV_VALUE, room, nullptr};
  }
}

// ---- A task's send or receive with a token. An Await takes none besides the task's own.

// The token is the last case, since a ready operation beats it.
inline xwaitresult select_with_token(xchannelcase operation, Until until) noexcept {
  const xchannelcase cases[] = {operation, xrtChannelCaseCancel(until.native_token())};
  const xchannelselectresult chosen =
      xrtChannelSelectPriorityAwait(cases, 2, until.native_deadline());
  if (chosen.Wait != XWAIT_OK) return chosen.Wait;
  if (chosen.Index == 1) return XWAIT_CANCELLED;
  return chosen.Result == XCHANNEL_OK ? XWAIT_OK : XWAIT_CLOSED;
}

// A try is much quicker than that select, but never lets the thread's other tasks run. So now and
// then it is left out.
inline constexpr int calls_per_select = 251;  // A prime, so that no short loop keeps in step.
inline thread_local int thread_calls_until_select = calls_per_select;
inline bool may_try_first() noexcept {
  if (--thread_calls_until_select != 0) return true;
  thread_calls_until_select = calls_per_select;
  return false;
}

template <std::size_t size>
xwaitresult send_with_token(xchannel* channel, const void* item, Until until) noexcept {
  if (may_try_first()) {
    const xwaitresult result = size == sizeof(void*)
                                   ? xrtChannelSendAwaitUntil(channel, load_pointer(item), 0)
                                   : xrtChannelSendValueAwait(channel, item, 0);
    if (result != XWAIT_TIMEOUT) return result;
  }
  return select_with_token(send_case<size>(channel, item), until);
}

template <std::size_t size>
xwaitresult recv_with_token(xchannel* channel, void* room, Until until) noexcept {
  if (may_try_first()) {
    const xwaitresult result = size == sizeof(void*)
                                   ? xrtChannelRecvAwaitUntil(channel, static_cast<void**>(room), 0)
                                   : xrtChannelRecvValueAwait(channel, room, 0);
    if (result != XWAIT_TIMEOUT) return result;
  }
  return select_with_token(recv_case<size>(channel, room), until);
}

// ---- The table.

struct XRT_CXX_SHARED_ Awaits {
  decltype(&xrtCoCurrent) current;
  decltype(&xrtChannelSelectPriorityAwait) select_priority;
  decltype(&xrtChannelSendAwaitUntil) send_pointer;
  decltype(&xrtChannelRecvAwaitUntil) recv_pointer;
  decltype(&xrtChannelSendValueAwait) send_value;
  decltype(&xrtChannelRecvValueAwait) recv_value;
  // By whether the item is as large as a pointer.
  xwaitresult (*send_token[2])(xchannel* channel, const void* item, Until until);
  xwaitresult (*recv_token[2])(xchannel* channel, void* room, Until until);
};

XRT_CXX_SHARED_ inline thread_local const Awaits* thread_awaits = nullptr;
XRT_CXX_SHARED_ inline thread_local std::size_t thread_tasks = 0;

// The quickest calls are so short that a test of thread_awaits would show.
XRT_CXX_SHARED_ inline thread_local decltype(&xrtChannelSend) thread_send = xrtChannelSend;
XRT_CXX_SHARED_ inline thread_local decltype(&xrtChannelRecv) thread_recv = xrtChannelRecv;
XRT_CXX_SHARED_ inline thread_local decltype(&xrtChannelSelect) thread_select = xrtChannelSelect;

// Lives for as long as a task does, which never changes thread.
class TaskScope {
 public:
  TaskScope() noexcept {
    static const Awaits awaits = {
        xrtCoCurrent,
        xrtChannelSelectPriorityAwait,
        xrtChannelSendAwaitUntil,
        xrtChannelRecvAwaitUntil,
        xrtChannelSendValueAwait,
        xrtChannelRecvValueAwait,
        {send_with_token<0>, send_with_token<sizeof(void*)>},
        {recv_with_token<0>, recv_with_token<sizeof(void*)>},
    };
    if (thread_tasks++ != 0) return;
    thread_awaits = &awaits;
    thread_send = xrtChannelSendAwait;
    thread_recv = xrtChannelRecvAwait;
    thread_select = xrtChannelSelectAwait;
  }
  TaskScope(const TaskScope&) = delete;
  TaskScope& operator=(const TaskScope&) = delete;
  ~TaskScope() {
    if (--thread_tasks != 0) return;
    thread_awaits = nullptr;
    thread_send = xrtChannelSend;
    thread_recv = xrtChannelRecv;
    thread_select = xrtChannelSelect;
  }
};

// A thread that has tasks also runs code outside them, such as between two steps of its scheduler.
// An Await fails there and moves nothing, so that is found out afterwards, off the usual path.
inline bool was_outside_task() noexcept { return thread_awaits && !thread_awaits->current(); }

// ---- Sends and receives that may wait.

// Stands in for an Until that is not given. As a type of its own it makes the code for that call
// small, whatever the compiler chooses to inline.
struct Forever {
  static constexpr xdeadline native_deadline() noexcept { return XRT_DEADLINE_NEVER; }
  static constexpr xcancel* native_token() noexcept { return nullptr; }
  constexpr operator Until() const noexcept { return {}; }
};

template <std::size_t size, typename Limit>
inline xwaitresult call_send(xchannel* channel, const void* item, Limit until) noexcept {
  const xdeadline deadline = until.native_deadline();
  xcancel* const token = until.native_token();
  const Awaits* const awaits = thread_awaits;
  if (awaits && token) return awaits->send_token[size == sizeof(void*)](channel, item, until);
  if constexpr (size == sizeof(void*)) {
    void* const pointer = load_pointer(item);
    if (!token && deadline == XRT_DEADLINE_NEVER) return thread_send(channel, pointer);
    return awaits ? awaits->send_pointer(channel, pointer, deadline)
                  : xrtChannelSendUntilCancel(channel, pointer, deadline, token);
  } else {
    return awaits ? awaits->send_value(channel, item, deadline)
                  : xrtChannelSendValue(channel, item, deadline, token);
  }
}

template <std::size_t size, typename Limit>
inline xwaitresult call_recv(xchannel* channel, void* room, Limit until) noexcept {
  const xdeadline deadline = until.native_deadline();
  xcancel* const token = until.native_token();
  const Awaits* const awaits = thread_awaits;
  if (awaits && token) return awaits->recv_token[size == sizeof(void*)](channel, room, until);
  if constexpr (size == sizeof(void*)) {
    void** const out = static_cast<void**>(room);
    if (!token && deadline == XRT_DEADLINE_NEVER) return thread_recv(channel, out);
    return awaits ? awaits->recv_pointer(channel, out, deadline)
                  : xrtChannelRecvUntilCancel(channel, out, deadline, token);
  } else {
    return awaits ? awaits->recv_value(channel, room, deadline)
                  : xrtChannelRecvValue(channel, room, deadline, token);
  }
}

template <typename Item, xwaitresult (*blocking)(xchannel*, Item*, xdeadline, xcancel*),
          typename Limit>
Status finish_unsuccessful(xwaitresult result, xchannel* channel, Item* item,
                           Limit until) noexcept {
  if (result == XWAIT_ERROR && was_outside_task()) {
    result = blocking(channel, item, until.native_deadline(), until.native_token());
  }
  return Status(result);
}

template <std::size_t size, typename Limit>
inline Status send_item(xchannel* channel, const void* item, Limit until) noexcept {
  const xwaitresult result = call_send<size>(channel, item, until);
  if (result == XWAIT_OK) return Status::ok;
  return out_of_line<finish_unsuccessful<const void, xrtChannelSendValue, Limit>>(result, channel,
                                                                                  item, until);
}

template <std::size_t size, typename Limit>
inline Status recv_item(xchannel* channel, void* room, Limit until) noexcept {
  const xwaitresult result = call_recv<size>(channel, room, until);
  if (result == XWAIT_OK) return Status::ok;
  return out_of_line<finish_unsuccessful<void, xrtChannelRecvValue, Limit>>(result, channel, room,
                                                                            until);
}

// ---- Tries, which are the same on a thread and in a task.

inline Status status_of(xchannelresult result) noexcept {
  if (result == XCHANNEL_OK) return Status::ok;
  if (result == XCHANNEL_ERROR) return last_error();
  return result == XCHANNEL_CLOSED ? Status::closed : Status::timeout;
}

template <std::size_t size>
inline Status try_send_item(xchannel* channel, const void* item) noexcept {
  if constexpr (size == sizeof(void*)) {
    return status_of(xrtChannelTrySend(channel, load_pointer(item)));
  } else {
    return Status(xrtChannelSendValue(channel, item, 0, nullptr));
  }
}

template <std::size_t size>
inline Status try_recv_item(xchannel* channel, void* room) noexcept {
  if constexpr (size == sizeof(void*)) {
    return status_of(xrtChannelTryRecv(channel, static_cast<void**>(room)));
  } else {
    return Status(xrtChannelRecvValue(channel, room, 0, nullptr));
  }
}

// ---- Selects.

template <bool by_priority>
inline xchannelselectresult call_select(const xchannelcase* cases, std::size_t count,
                                        bool is_try) noexcept {
  if constexpr (by_priority) {
    if (thread_awaits && !is_try) {
      return thread_awaits->select_priority(cases, count, XRT_DEADLINE_NEVER);
    }
    return xrtChannelSelectPriority(cases, count, is_try ? 0 : XRT_DEADLINE_NEVER, nullptr);
  } else {
    return is_try ? xrtChannelSelectTry(cases, count) : thread_select(cases, count);
  }
}

// For a select that waits and has failed.
template <bool by_priority>
void retry_outside_task(const xchannelcase* cases, std::size_t count,
                        xchannelselectresult& chosen) noexcept {
  if (!was_outside_task()) return;
  if constexpr (by_priority) {
    chosen = xrtChannelSelectPriority(cases, count, XRT_DEADLINE_NEVER, nullptr);
  } else {
    chosen = xrtChannelSelect(cases, count);
  }
}

}  // namespace xrt::detail

#endif  // XRT_CXX_AWAIT_H_
