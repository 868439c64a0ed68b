// Choosing the first ready case.
//
// Finding the earlier cases idle one after another is not enough, since the first may become ready
// while the others are looked at. So their channels stay locked until a case has committed.
//
// A source cannot be kept from becoming ready, so its promise is weaker: it is not passed over if
// it has been ready since the call began.

#include "xrt/select/internal/ordered.h"

#include "xrt/select/internal/lock_set.h"

static xrt_choice choose_locked(xrt_cases set, xrt_wakes* wakes) {
  xrt_choice choice = XRT_NO_CHOICE;
  for (size_t i = 0; i < set.count && !is_chosen(choice); i++) {
    choice = case_commit_locked(set, i, wakes);
  }
  return choice;
}

static bool any_looks_ready(xrt_cases set) {
  for (size_t i = 0; i < set.count; i++) {
    if (case_looks_ready(&set.cases[i])) return true;
  }
  return false;
}

// Locks the channels as it comes to them, so that an early case leaves the later ones undisturbed.
// If one is in the way, it locks them all and starts again, once.
static xrt_choice choose(xrt_cases set, bool exact) {
  xrt_choice choice = XRT_NO_CHOICE;
  if (!exact && !any_looks_ready(set)) return choice;
  xrt_lock_set locks = {0};
  xrt_wakes wakes = {0};
  for (size_t i = 0; i < set.count && !is_chosen(choice); i++) {
    const xchannelcase* option = &set.cases[i];
    if (case_is_channel(option) && !xrt_lock_set_try_add(&locks, case_channel(option))) {
      xrt_lock_set_add_all(&locks, set);
      choice = choose_locked(set, &wakes);
      break;
    }
    choice = case_commit_locked(set, i, &wakes);
  }
  xrt_lock_set_release(&locks);
  xrt_wakes_deliver(wakes);
  return choice;
}

const xrt_policy xrt_ordered = {choose, choose_locked, true};
