// Channels whose item type and direction the compiler checks, in C and in C++.
//
//   XRT_CHANNEL_TYPE(points, struct point);
//
// declares `points_sender` and `points_receiver`, which are one pointer each and are passed by
// value; `points`, which holds the two as Sender and Receiver and the untyped Channel; and
// `points_create(capacity)`, whose Channel is NULL on failure and is freed by xrtChannelDestroy().
//
// A wrong direction fails to compile with "no member named 'CanSend'" (or 'CanRecv'), and a wrong
// type with an error that names both pointer types. Each macro evaluates its arguments once, unless
// it says otherwise. An array or a function pointer needs a typedef to be an item type, and so, in
// the loops, does a type with a comma in it.
//
// Values are copied as bytes. A C++ type whose copy constructor or destructor is not trivial, such
// as std::string, would be destroyed twice, and so draws a warning: send a pointer to it.

#ifndef XRT_CHANNEL_TYPED_H_
#define XRT_CHANNEL_TYPED_H_

#include "xrt/channel/value.h"

#define XRT_FEATURE_CHANNEL_TYPED 1

// NOLINTBEGIN(bugprone-macro-parentheses): `name` and `type` are not expressions.

#if defined(__GNUC__) || defined(__clang__)
#define XRT_MAY_BE_UNUSED_ __attribute__((unused))
#define XRT_WARNS_(message) __attribute__((deprecated(message)))
#else
#define XRT_MAY_BE_UNUSED_
#define XRT_WARNS_(message) __declspec(deprecated(message))
#endif

// MSVC's __cplusplus is 199711 whatever the standard.
#if defined(__cplusplus) && (__cplusplus >= 201103L || defined(_MSC_VER))
extern "C++" {
#include <type_traits>

template <typename Item,
          typename T = typename std::remove_cv<typename std::remove_all_extents<Item>::type>::type>
struct xrt_copies_as_bytes
    : std::integral_constant<bool, std::is_trivially_destructible<T>::value &&
                                       (std::is_copy_constructible<T>::value
                                            ? std::is_trivially_copy_constructible<T>::value
                                            : std::is_trivially_move_constructible<T>::value)> {};

template <bool copies_as_bytes>
struct xrt_item_check {};

template <>
struct xrt_item_check<false> {
  XRT_WARNS_(
      "a channel copies bytes, and this type's copy constructor or destructor is not trivial: "
      "send a pointer to it")
  xrt_item_check() {}
};
}

// The member bears the user's `name` so that the warning lies in the user's file. gcc would keep
// quiet about one in this header, wherever that counts as a system header.
#define XRT_CHANNEL_CHECK_ITEM_(name, ...)                        \
  struct name##_item_check {                                      \
    xrt_item_check<xrt_copies_as_bytes<__VA_ARGS__>::value> name; \
    name##_item_check() : name() {}                               \
  }
#else
#define XRT_CHANNEL_CHECK_ITEM_(name, ...) (void)0
#endif

// See above. `Item` exists only for its type.
#define XRT_CHANNEL_TYPE(name, ...)                                                \
  typedef union {                                                                  \
    xchannel* CanSend;                                                             \
    __VA_ARGS__* Item;                                                             \
  } name##_sender;                                                                 \
  typedef union {                                                                  \
    xchannel* CanRecv;                                                             \
    __VA_ARGS__* Item;                                                             \
  } name##_receiver;                                                               \
  typedef struct {                                                                 \
    xchannel* Channel;                                                             \
    name##_sender Sender;                                                          \
    name##_receiver Receiver;                                                      \
  } name;                                                                          \
  XRT_MAY_BE_UNUSED_ static inline name name##_create(size_t xrt_capacity) {       \
    xchannel* xrt_made = xrtChannelCreateSized(sizeof(__VA_ARGS__), xrt_capacity); \
    name xrt_ends = {xrt_made, {xrt_made}, {xrt_made}};                            \
    XRT_CHANNEL_CHECK_ITEM_(name, __VA_ARGS__);                                    \
    return xrt_ends;                                                               \
  }                                                                                \
  struct name##_requires_a_semicolon

// Declares `variable`, of the item `type`, and runs the statement that follows for each value until
// the channel is closed and drained. Blocks the thread. Evaluates `receiver` each time round.
#define XRT_CHANNEL_FOR(type, variable, receiver) \
  for (type variable; XRT_CHANNEL_RECV(receiver, &variable, XRT_DEADLINE_NEVER, NULL) == XWAIT_OK;)

// The same in a coroutine. Cancellation ends it only once it would have to wait, so a loop over a
// busy channel tests xrtCoStopping() itself. Needs xrt/cosched/value.h.
#define XRT_CHANNEL_FOR_AWAIT(type, variable, receiver) \
  for (type variable; XRT_CHANNEL_RECV_AWAIT(receiver, &variable, XRT_DEADLINE_NEVER) == XWAIT_OK;)

// NOLINTEND(bugprone-macro-parentheses)

// `pointer`, provided that it points to the end's item type: only such pointers can be subtracted.
// Use it to give a typed array to the batch calls.
#define XRT_CHANNEL_ITEMS(end, pointer) ((void)sizeof((end).Item - (pointer)), (pointer))

// xrtChannelSendValue(), xrtChannelRecvValue() and xrtChannelClose() for the ends.
#define XRT_CHANNEL_SEND(sender, value, deadline, token) \
  xrtChannelSendValue((sender).CanSend, XRT_CHANNEL_ITEMS(sender, value), deadline, token)
#define XRT_CHANNEL_RECV(receiver, out, deadline, token) \
  xrtChannelRecvValue((receiver).CanRecv, XRT_CHANNEL_ITEMS(receiver, out), deadline, token)
#define XRT_CHANNEL_CLOSE(sender) xrtChannelClose((sender).CanSend)

// Their Await forms, which need xrt/cosched/value.h.
#define XRT_CHANNEL_SEND_AWAIT(sender, value, deadline) \
  xrtChannelSendValueAwait((sender).CanSend, XRT_CHANNEL_ITEMS(sender, value), deadline)
#define XRT_CHANNEL_RECV_AWAIT(receiver, out, deadline) \
  xrtChannelRecvValueAwait((receiver).CanRecv, XRT_CHANNEL_ITEMS(receiver, out), deadline)

// Their select cases, which need xrt/select/value.h.
#define XRT_CHANNEL_CASE_SEND(sender, value) \
  xrtChannelCaseSendValue((sender).CanSend, XRT_CHANNEL_ITEMS(sender, value))
#define XRT_CHANNEL_CASE_RECV(receiver, out) \
  xrtChannelCaseRecvValue((receiver).CanRecv, XRT_CHANNEL_ITEMS(receiver, out))

#endif  // XRT_CHANNEL_TYPED_H_
