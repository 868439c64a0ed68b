// Choosing so that every ready case is equally likely.
//
// Among more than a few cases, a random one is tried first. If it is idle, the choice is drawn
// afresh among the ready ones: walking on from the first would favour the case that follows a run
// of idle ones.

#include "xrt/select/internal/check.h"
#include "xrt/select/internal/lock_set.h"
#include "xrt/select/internal/policy.h"

#define NOT_FOUND SIZE_MAX

// Draws among the cases that pass `test`, testing each once: they are gathered in small groups, and
// a group's pick replaces the earlier one with a probability of its share so far.
XRT_INLINE size_t draw(xrt_cases set, bool (*test)(const xchannelcase*)) {
  enum { GROUP = 16 };
  size_t found = NOT_FOUND;
  uint32_t total = 0;
  for (size_t i = 0; i < set.count;) {
    uint16_t ready[GROUP];
    uint32_t count = 0;
    for (size_t end = min_size(i + GROUP, set.count); i < end; i++) {
      ready[count] = (uint16_t)i;
      count += test(&set.cases[i]);
    }
    if (count == 0) continue;
    total += count;
    uint32_t pick = random_below(total);
    if (pick < count) found = ready[pick];
  }
  return found;
}

// With the channels locked. A peer that has lost makes a case look ready, so those go first.
XRT_INLINE bool is_ready(const xchannelcase* option) {
  if (!case_looks_ready(option)) return false;
  if (!case_is_channel(option)) return true;
  xrt_channel_drop_lost(case_channel(option), NULL);
  return case_looks_ready(option);
}

// Under the locks no channel can become ready. One can cease to be, when its peer times out or is
// won on another channel, and then we draw again: at most once for each peer that was waiting.
static xrt_choice choose_locked(xrt_cases set, xrt_wakes* wakes) {
  for (size_t index; (index = draw(set, is_ready)) != NOT_FOUND;) {
    xrt_choice choice = case_commit_locked(set, index, wakes);
    if (is_chosen(choice)) return choice;
  }
  return XRT_NO_CHOICE;
}

static XRT_NOINLINE xrt_choice lock_and_choose(xrt_cases set) {
  xrt_lock_set locks = {0};
  xrt_wakes wakes = {0};
  xrt_lock_set_add_all(&locks, set);
  xrt_choice choice = choose_locked(set, &wakes);
  xrt_lock_set_release(&locks);
  xrt_wakes_deliver(wakes);
  return choice;
}

static xrt_choice choose(xrt_cases set, bool exact) {
  size_t index = set.count > XRT_FEW_CASES ? random_below((uint32_t)set.count) : NOT_FOUND;
  if (index == NOT_FOUND || !case_looks_ready(&set.cases[index]))
    index = draw(set, case_looks_ready);
  if (index != NOT_FOUND) {
    xrt_choice choice = {xrt_try_case(&set.cases[index]), (uint32_t)index};
    if (is_chosen(choice)) return choice;
    exact = true;  // Lost peers may be making many cases look ready: one pass clears them all.
  }
  return exact ? lock_and_choose(set) : XRT_NO_CHOICE;
}

const xrt_policy xrt_fair = {choose, choose_locked, false};
