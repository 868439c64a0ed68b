#include "xrt/select/internal/engine.h"

#include "xrt/select/internal/block.h"
#include "xrt/select/internal/check.h"
#include "xrt/select/internal/sources.h"

XRT_INLINE xrt_choice choose(xrt_cases set, const xrt_policy* policy, bool has_sources,
                             bool exact) {
  return has_sources ? xrt_choose_with_sources(set, policy, exact) : policy->choose(set, exact);
}

// One look at more cases takes as long as all the spinning should.
enum { MOST_CASES_TO_SPIN = 512 };

// A call that waits without registering keeps its peers on their fast paths. But a peer on a
// rendezvous may be waiting for us to register, so a select that has one spins only briefly.
static xrt_choice spin(xrt_cases set, xrt_limit* limit, xrt_caller caller, xrt_backoff* backoff,
                       const xrt_policy* policy) {
  enum { NANOSECONDS_PER_CASE = 4 };
  const xrt_backoff_style* style = &XRT_BACKOFF_FOR_COUNT;
  for (const xchannelcase* option = set.cases; option < set.cases + set.count; option++) {
    if (case_is_channel(option) && case_channel(option)->capacity == 0) {
      style = &XRT_BACKOFF_BRIEFLY;
      break;
    }
  }
  *backoff = (xrt_backoff){0};
  xrt_choice choice = XRT_NO_CHOICE;
  while (!is_chosen(choice) && xrt_keeps_spinning(caller, limit, backoff, style)) {
    choice = policy->choose(set, false);
    backoff->spun += NANOSECONDS_PER_CASE * (uint32_t)set.count;  // A long look is spinning too.
  }
  return choice;
}

static XRT_NOINLINE xrt_choice choose_later(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                            const xrt_policy* policy, bool has_sources) {
  xrt_caller caller = caller_of(waiter);
  bool spins = set.count <= MOST_CASES_TO_SPIN && !limit_is_try(limit) &&
               caller_spins_for(caller, set.cases);
  xrt_choice choice = spins ? spin(set, &limit, caller, &waiter->backoff, policy) : XRT_NO_CHOICE;
  while (!is_chosen(choice)) {
    xwaitresult reason = xrt_stop_reason(waiter->cancel, &limit);
    if (reason != XWAIT_OK) {
      // The reason holds from now on, so it stands if at any later instant nothing is ready.
      choice = choose(set, policy, has_sources, true);
      return is_chosen(choice) ? choice : (xrt_choice){reason, 0};
    }
    if (!has_sources) return xrt_select_block(set, limit, waiter, policy);

    // Whatever ends this wait may also have made a source ready, and a ready case comes first.
    xrt_limit wake_at = limit_until(xrt_earliest_deadline(set, limit.value));
    choice = xrt_select_block_with_sources(set, wake_at, waiter, policy);
    if (choice.outcome == XWAIT_ERROR) break;
    if (!is_chosen(choice)) choice = xrt_choose_with_sources(set, policy, false);
  }
  return choice;
}

XRT_INLINE xchannelselectresult result_of(xwaitresult outcome, size_t index) {
  if (likely(outcome == XWAIT_OK)) return (xchannelselectresult){XWAIT_OK, index, XCHANNEL_OK};
  if (outcome == XWAIT_CLOSED) return (xchannelselectresult){XWAIT_OK, index, XCHANNEL_CLOSED};
  return (xchannelselectresult){outcome, XCHANNEL_SELECT_NONE, XCHANNEL_ERROR};
}

static XRT_NOINLINE xrt_choice check_and_choose(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                                const xrt_policy* policy) {
  xrt_cases_kind kind = xrt_check_cases(set);
  if (kind == XRT_CASES_INVALID || !limit_check(limit)) return (xrt_choice){XWAIT_ERROR, 0};
  bool has_sources = kind == XRT_CASES_WITH_SOURCES;
  if (has_sources && !xrt_check_polling(set, limit, waiter)) return (xrt_choice){XWAIT_ERROR, 0};
  if (limit_is_try(limit) && !waiter->cancel) return choose(set, policy, has_sources, true);
  xrt_choice choice = choose(set, policy, has_sources, false);
  return is_chosen(choice) ? choice : choose_later(set, limit, waiter, policy, has_sources);
}

XRT_HOT xchannelselectresult xrt_select(xrt_cases set, xrt_limit limit, xrt_waiter* waiter,
                                        const xrt_policy* policy) {
  // The usual select is fair and has a few pointer cases. One pass checks them and finds the ready.
  xrt_ready_cases ready;
  xrt_choice choice;
  if (policy->in_order || !limit_is_valid(limit) || !is_plainly_valid(set, &ready)) {
    choice = check_and_choose(set, limit, waiter, policy);
  } else if (ready.count == 0) {
    choice = choose_later(set, limit, waiter, policy, false);
  } else {
    const xchannelcase* option =
        ready.cases[ready.count > 1 ? random_below((uint32_t)ready.count) : 0];
    xwaitresult outcome = xrt_try_case(option);
    if (likely(outcome_is_from_node(outcome)))
      return result_of(outcome, (size_t)(option - set.cases));
    choice = check_and_choose(set, limit, waiter, policy);
  }
  return result_of(choice.outcome, choice.index);
}
