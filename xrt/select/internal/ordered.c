// Choosing the first ready case.
//
// Finding the earlier cases idle one after another is not enough, since the first may become ready
// while the others are looked at. So a case commits only if, with its own channel locked, the
// versions of those before it are still what they were before they were found idle.

#include "xrt/select/internal/ordered.h"

static xrt_choice commit_if_first(xrt_cases earlier, size_t version) {
  const xchannelcase* option = &earlier.cases[earlier.count];
  xrt_channel* channel = case_channel(option);
  xrt_transfer transfer = case_transfer(option);
  xrt_choice choice = {XWAIT_TIMEOUT, (uint32_t)earlier.count};
  xrt_wakes wakes = {0};
  xrt_channel_lock(channel);
  if (xrt_cases_version(earlier) == version) {
    choice.outcome = xrt_channel_exchange(channel, &transfer, &wakes);
  }
  xrt_channel_unlock(channel);
  xrt_wakes_deliver(wakes);
  return choice;
}

static bool any_looks_ready(xrt_cases set) {
  for (size_t i = 0; i < set.count; i++) {
    if (case_looks_ready(&set.cases[i])) return true;
  }
  return false;
}

// Each round that ends without an answer means that some other call has made progress.
static xrt_choice choose(xrt_cases set, bool exact) {
  if (!exact && !any_looks_ready(set)) return XRT_NO_CHOICE;
  for (;;) {
    xrt_cases idle = {set.cases, 0};
    size_t version = 0;
    for (; idle.count < set.count; idle.count++) {
      const xchannelcase* option = &set.cases[idle.count];
      size_t own = xrt_cases_version((xrt_cases){option, 1});
      if (xrt_case_probe(option)) break;
      version += own;
    }
    if (idle.count < set.count) {
      xrt_choice choice = commit_if_first(idle, version);
      if (choice.outcome != XWAIT_TIMEOUT) return choice;
    } else if (xrt_cases_version(set) == version) {
      return XRT_NO_CHOICE;
    }
  }
}

const xrt_policy xrt_ordered = {choose, true};
