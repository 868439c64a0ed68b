// Choosing the first ready case.
//
// Finding the earlier cases idle one after another is not enough, since the first may become ready
// while the others are looked at. So their channels stay locked until a case has committed. Sorting
// them would take memory; instead a lock that is out of order is only tried, and if it is taken the
// choice starts again.

#include "xrt/select/internal/ordered.h"

// One pass over the cases. Its address marks the channels that it has locked.
typedef struct {
  uintptr_t highest;  // Of those channels.
} pass;

static bool holds(const pass* self, const xrt_channel* channel) {
  return load_relaxed(&channel->holder) == self;
}

static bool hold(pass* self, xrt_channel* channel) {
  if (holds(self, channel)) return true;
  if ((uintptr_t)channel >= self->highest) {
    xrt_channel_lock(channel);
    self->highest = (uintptr_t)channel;
  } else if (!channel_try_lock(channel)) {
    return false;
  }
  store_relaxed(&channel->holder, self);
  return true;
}

static void let_go(const pass* self, xrt_cases set) {
  for (const xchannelcase* option = set.cases; option < set.cases + set.count; option++) {
    if (case_is_none(option) || !holds(self, case_channel(option))) continue;
    store_relaxed(&case_channel(option)->holder, NULL);
    xrt_channel_unlock(case_channel(option));
  }
}

// Returns the channel that was in the way, or else NULL with the answer in `*choice`.
static xrt_channel* choose_once(xrt_cases set, xrt_choice* choice) {
  pass self = {0};
  xrt_wakes wakes = {0};
  xrt_channel* obstacle = NULL;
  size_t seen = 0;
  for (; seen < set.count && !obstacle && choice->outcome == XWAIT_TIMEOUT; seen++) {
    const xchannelcase* option = &set.cases[seen];
    if (case_is_none(option)) continue;
    if (hold(&self, case_channel(option))) {
      xrt_transfer transfer = case_transfer(option);
      *choice = (xrt_choice){xrt_channel_exchange(case_channel(option), &transfer, &wakes),
                             (uint32_t)seen};
    } else {
      obstacle = case_channel(option);
    }
  }
  let_go(&self, (xrt_cases){set.cases, seen});
  xrt_wakes_deliver(wakes);
  return obstacle;
}

static bool any_looks_ready(xrt_cases set) {
  for (size_t i = 0; i < set.count; i++) {
    if (case_looks_ready(&set.cases[i])) return true;
  }
  return false;
}

static xrt_choice choose(xrt_cases set, bool exact) {
  xrt_choice choice = XRT_NO_CHOICE;
  if (!exact && !any_looks_ready(set)) return choice;
  for (xrt_channel* obstacle; (obstacle = choose_once(set, &choice));) {
    xrt_channel_lock(obstacle);  // Waits for its holder.
    xrt_channel_unlock(obstacle);
  }
  return choice;
}

const xrt_policy xrt_ordered = {choose, true};
