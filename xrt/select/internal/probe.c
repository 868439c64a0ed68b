// Finding out for certain whether cases are ready.

#include "xrt/select/internal/engine.h"

bool xrt_case_is_ready(const xchannelcase* option) {
  xrt_channel* channel = case_channel(option);
  xrt_direction direction = case_direction(option);
  xrt_queue* peers = &channel->hub.waiters[opposite(direction)];
  for (xrt_node* peer; (peer = queue_first(peers)) && !waiter_is_armed(peer->waiter);) {
    queue_remove_first(peers, peer);
  }
  return looks_ready(channel, direction);
}

bool xrt_case_probe(const xchannelcase* option) {
  if (case_is_none(option)) return false;
  xrt_channel_lock(case_channel(option));
  bool ready = xrt_case_is_ready(option);
  xrt_channel_unlock(case_channel(option));
  return ready;
}

size_t xrt_cases_version(xrt_cases set) {
  size_t sum = 0;
  for (const xchannelcase* option = set.cases; option < set.cases + set.count; option++) {
    if (!case_is_none(option)) sum += channel_version(case_channel(option), case_direction(option));
  }
  return sum;
}
