// A topic is a list of channels under a mutex, which gives the values their one order.
//
// The mutex is of the kind that starves nobody, because a publisher may hold it nearly all the
// time. But its holder never suspends, and its waiters block their threads. It is taken before any
// channel's lock. A subscription's channel stays alive while it is listed, since closing or freeing
// it takes the mutex first. For that, each subscription keeps the topic's memory alive.

#include "xrt/topic/topic.h"

#include "xrt/channel/internal/create.h"
#include "xrt/channel/internal/flavour.h"
#include "xrt/channel/internal/items.h"
#include "xrt/sync/internal/mutex.h"
#include "xrt/wait/internal/alloc.h"
#include "xrt/wait/internal/list.h"

struct xtopic {
  xrt_mutex mutex;  // Covers all that changes, in its subscriptions too.
  xrt_list subscriptions;
  size_t references;  // One for the creator, and one for each subscription until it is freed.
  size_t item_size;
  bool is_closed;
  bool replays;
  bool has_last;
  char last[];  // If it replays.
};

typedef struct {
  xchannel channel;
  xrt_link link;
  xtopic* topic;
  atomic_size_t missed;  // Relaxed: the channel's lock publishes it, with the loss that it counts.
  xtopicpolicy policy;
  bool is_listed;
} topic_subscription;

static bool check_topic(const xtopic* topic) {
  return topic || fail(XERR_ARGUMENT, "the topic is null");
}

static void lock_topic(xtopic* topic) {
  if (!mutex_try(&topic->mutex)) {
    xrt_mutex_lock_contended(&topic->mutex, XRT_LIMIT_NONE, thread_caller(NULL));
  }
}

// Returns with the mutex held, or false with the last error set.
static bool lock_open_topic(xtopic* topic) {
  lock_topic(topic);
  if (!topic->is_closed) return true;
  mutex_unlock(&topic->mutex);
  return fail(XERR_CLOSED, "the topic is closed");
}

static void unlock_and_unref(xtopic* topic) {
  bool was_last = --topic->references == 0;
  mutex_unlock(&topic->mutex);
  if (was_last) xrt_free(topic);
}

// ---- Leaving.

static void unlist(topic_subscription* self) {
  if (self->is_listed) list_remove(&self->topic->subscriptions, &self->link);
  self->is_listed = false;
}

static void unsubscribe(xchannel* storage, bool is_freed) {
  topic_subscription* self = container_of(storage, topic_subscription, channel);
  xtopic* topic = self->topic;
  if (!topic) return;  // A channel is closed once more as it is freed, if it has a drop function.
  lock_topic(topic);
  unlist(self);
  if (is_freed) {
    self->topic = NULL;
    unlock_and_unref(topic);
  } else {
    mutex_unlock(&topic->mutex);
  }
}

// With the mutex held and the channel locked.
static void disconnect(topic_subscription* self, xrt_wakes* wakes) {
  unlist(self);
  xrt_channel_close_locked(channel_in(&self->channel), wakes);
}

// ---- Publishing. The wakes wait until the mutex is free, since each may be a system call.

// With the mutex held.
static XRT_NOINLINE void deliver_locked(topic_subscription* self, xrt_transfer* transfer,
                                        xrt_wakes* wakes) {
  xrt_channel* channel = channel_in(&self->channel);
  xrt_channel_lock(channel);
  if (channel_exchange(channel, transfer, wakes) == XRT_TRY_NOT_READY) {
    store_relaxed(&self->missed, load_relaxed(&self->missed) + 1);
    if (self->policy == XTOPIC_EVICT) {
      transfer_copy(transfer, channel_oldest(channel), 1);
      channel_rotate(channel);
    } else {
      disconnect(self, wakes);
    }
  }
  xrt_channel_unlock(channel);
}

// The same, by way of a ring's first step.
XRT_INLINE void deliver(topic_subscription* self, const void* value, size_t size,
                        xrt_wakes* wakes) {
  xrt_channel* channel = channel_in(&self->channel);
  xrt_transfer transfer = transfer_of(XRT_SEND, value, size, 1);
  if (is_ring(channel) && ring_move_one(channel, &transfer, XRT_LIMIT_TRY, thread_caller(NULL))) {
    return;
  }
  // The first one's address stays in this function, so that its size can fold away.
  xrt_transfer again = transfer_of(XRT_SEND, value, size, 1);
  deliver_locked(self, &again, wakes);
}

XRT_INLINE void deliver_to_all(xtopic* topic, const void* value, size_t size, xrt_wakes* wakes) {
  for (xrt_link *link = topic->subscriptions.first, *next; link; link = next) {
    next = link->next;
    deliver(container_of(link, topic_subscription, link), value, size, wakes);
  }
}

bool xrtTopicPublish(xtopic* topic, const void* value) {
  if (!check_topic(topic)) return false;
  size_t size = topic->item_size;
  if (!value && size != 0) return fail(XERR_ARGUMENT, "the value to publish is null");
  if (!lock_open_topic(topic)) return false;
  if (topic->replays) {
    xrt_copy_bytes(XRT_SEND, (char*)value, 0, topic->last, size);
    topic->has_last = true;
  }
  xrt_wakes wakes = {0};
  if (size == sizeof(void*)) {
    deliver_to_all(topic, value, sizeof(void*), &wakes);  // A known size is copied with no call.
  } else {
    deliver_to_all(topic, value, size, &wakes);
  }
  mutex_unlock(&topic->mutex);
  xrt_wakes_deliver(wakes);
  return true;
}

// ---- Subscribing.

static bool check_terms(size_t capacity, xtopicpolicy policy) {
  if (capacity == 0) return fail(XERR_ARGUMENT, "a subscription needs a capacity of at least 1");
  return policy == XTOPIC_EVICT || policy == XTOPIC_DISCONNECT ||
         fail(XERR_ARGUMENT, "the policy is neither XTOPIC_EVICT nor XTOPIC_DISCONNECT");
}

xchannel* xrtTopicSubscribe(xtopic* topic, size_t capacity, xtopicpolicy policy) {
  if (!check_topic(topic) || !check_terms(capacity, policy)) return NULL;
  xchannel* channel = xrt_channel_create(topic->item_size, capacity, sizeof(topic_subscription));
  if (!channel) return NULL;
  if (!lock_open_topic(topic)) {
    xrtChannelDestroy(channel);
    return NULL;
  }
  topic_subscription* self = container_of(channel, topic_subscription, channel);
  self->topic = topic;
  atomic_init(&self->missed, 0);
  self->policy = policy;
  self->is_listed = true;
  list_append(&topic->subscriptions, &self->link);
  topic->references++;
  channel_in(channel)->unsubscribe = unsubscribe;
  if (topic->has_last) xrtChannelSendValue(channel, topic->last, 0, NULL);
  mutex_unlock(&topic->mutex);
  return channel;
}

size_t xrtTopicMissed(xchannel* subscription) {
  if (!xrt_check_channel(subscription)) return 0;
  if (channel_in(subscription)->unsubscribe != unsubscribe) {
    fail(XERR_ARGUMENT, "the channel does not come from xrtTopicSubscribe");
    return 0;
  }
  return load_relaxed(&container_of(subscription, topic_subscription, channel)->missed);
}

// ---- The topic's life.

xtopic* xrtTopicCreate(size_t item_size, bool replay_last) {
  if (!check_item_size(item_size)) return NULL;
  xtopic* topic =
      xrt_alloc(sizeof *topic + (replay_last ? item_size : 0), "out of memory for a topic");
  if (topic) *topic = (xtopic){.references = 1, .item_size = item_size, .replays = replay_last};
  return topic;
}

static xrt_wakes lock_and_close(xtopic* topic) {
  xrt_wakes wakes = {0};
  lock_topic(topic);
  topic->is_closed = true;
  while (topic->subscriptions.first) {
    topic_subscription* each = container_of(topic->subscriptions.first, topic_subscription, link);
    xrt_channel_lock(channel_in(&each->channel));
    disconnect(each, &wakes);
    xrt_channel_unlock(channel_in(&each->channel));
  }
  return wakes;
}

bool xrtTopicClose(xtopic* topic) {
  if (!check_topic(topic)) return false;
  xrt_wakes wakes = lock_and_close(topic);
  mutex_unlock(&topic->mutex);
  xrt_wakes_deliver(wakes);
  return true;
}

bool xrtTopicDestroy(xtopic* topic) {
  if (!topic) return true;
  xrt_wakes wakes = lock_and_close(topic);
  unlock_and_unref(topic);
  xrt_wakes_deliver(wakes);
  return true;
}
