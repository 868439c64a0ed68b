// Topics: each value that is published goes to every subscriber, through a channel of its own.
//
// Values are copied as bytes, and one may be lost on its way to a slow subscriber, so they should
// own nothing. Any thread or coroutine may make any call, and none suspends. While a publish is
// under way, other calls on its topic block for it, and so does closing or freeing a subscription.
// A null topic is XERR_ARGUMENT.

#ifndef XRT_TOPIC_TOPIC_H_
#define XRT_TOPIC_TOPIC_H_

#include "xrt/channel/value.h"

#define XRT_FEATURE_TOPIC 1

#ifdef __cplusplus
extern "C" {
#endif

typedef struct xtopic xtopic;

// What a subscriber gets whose channel is full.
typedef enum {
  XTOPIC_EVICT,      // It loses its oldest value.
  XTOPIC_DISCONNECT  // It loses the new value, and its channel is closed.
} xtopicpolicy;

// A topic for values of `item_size` bytes. With `replay_last`, a new subscriber starts with the
// last value published, if there is one, and then gets the very next. Returns NULL with
// XERR_MEMORY, or with XERR_RANGE above XRT_CHANNEL_MAX_ITEM_SIZE.
xtopic* xrtTopicCreate(size_t item_size, bool replay_last);

// Closes the topic and frees it. Its subscriptions may live on. Whoever has seen the effect of
// another party's last call on the topic need not wait for that call to return. NULL is fine.
bool xrtTopicDestroy(xtopic* topic);

// A new channel that gets what is published from now on. It is as one from xrtChannelCreateSized(),
// so select, batches and Await work on it, and the caller owns it. The topic does not: closing the
// channel, or its last xrtChannelDestroy(), unsubscribes for good. To come back, also after a
// disconnection, subscribe again: xrtChannelReset() does not.
//
// Returns NULL with XERR_ARGUMENT for capacity 0 or an unknown policy, XERR_RANGE or XERR_MEMORY as
// for any channel, or XERR_CLOSED once the topic is closed.
xchannel* xrtTopicSubscribe(xtopic* topic, size_t capacity, xtopicpolicy policy);

// How many values `subscription` has lost by being full, also once the topic is gone. Whoever has
// seen a gap or a disconnection finds it counted. With XTOPIC_DISCONNECT it is 1 or 0, and so tells
// a disconnection from the topic's close. 0 with XERR_ARGUMENT for any other channel.
size_t xrtTopicMissed(xchannel* subscription);

// Copies the item at `value` to every subscriber. All of them see the values in one order. It never
// waits for a subscriber, never allocates, and calls no drop function. XERR_ARGUMENT if `value` is
// null while the item size is not 0, and XERR_CLOSED once the topic is closed.
bool xrtTopicPublish(xtopic* topic, const void* value);

// Closes every subscription, whose receivers still get what is buffered. Closing twice does
// nothing.
bool xrtTopicClose(xtopic* topic);

#ifdef __cplusplus
}
#endif

#endif  // XRT_TOPIC_TOPIC_H_
