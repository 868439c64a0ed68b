#include "xrt/select/internal/engine.h"

#include "xrt/select/internal/block.h"
#include "xrt/select/internal/check.h"

// ---- What sources add.

static uint32_t sum_of_versions(xrt_cases set) {
  uint32_t sum = 0;
  for (const xchannelcase* option = set.cases; option < set.cases + set.count; option++) {
    if (case_is_source(option) && case_source(option)->version) {
      sum += case_source(option)->version(case_operands(option));
    }
  }
  return sum;
}

static bool any_source_looks_ready(xrt_cases set) {
  for (const xchannelcase* option = set.cases; option < set.cases + set.count; option++) {
    if (case_is_source(option) && case_looks_ready(option)) return true;
  }
  return false;
}

// `deadline`, or the time at which a source becomes ready if that is earlier.
static xrt_limit earliest_deadline(xrt_cases set, xdeadline deadline) {
  for (const xchannelcase* option = set.cases; option < set.cases + set.count; option++) {
    if (!case_is_source(option) || !case_source(option)->deadline) continue;
    xdeadline own = limit_until(case_source(option)->deadline(case_operands(option))).value;
    if (own < deadline) deadline = own;
  }
  return limit_until(deadline);
}

// Gives XRT_NO_CHOICE only if at one instant no case at all was ready.
//
// The policy finds an instant at which no channel was. What must not happen is that a source was
// ready just then. Each is seen not to be ready afterwards, and by its version has not stopped
// being ready since before that instant. Going round again means that some source has been ready.
static XRT_NOINLINE xrt_choice choose_exactly_with_sources(xrt_cases set,
                                                           const xrt_policy* policy) {
  for (;;) {
    uint32_t versions = sum_of_versions(set);
    xrt_choice choice = policy->choose(set, true);
    if (is_chosen(choice)) return choice;
    if (!any_source_looks_ready(set) && sum_of_versions(set) == versions) return choice;
  }
}

// ---- The whole call.

XRT_INLINE xrt_choice choose_exactly(xrt_cases set, const xrt_policy* policy, bool has_sources) {
  return has_sources ? choose_exactly_with_sources(set, policy) : policy->choose(set, true);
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
  xrt_caller caller = waiter->is_coroutine ? coroutine_caller() : thread_caller(waiter->cancel);
  bool spins = set.count <= MOST_CASES_TO_SPIN && !limit_is_try(limit) &&
               caller_spins_for(caller, set.cases);
  xrt_choice choice = spins ? spin(set, &limit, caller, &waiter->backoff, policy) : XRT_NO_CHOICE;
  while (!is_chosen(choice)) {
    xwaitresult reason = xrt_stop_reason(waiter->cancel, &limit);
    if (reason != XWAIT_OK) {
      // The reason holds from now on, so it stands if at any later instant nothing is ready.
      choice = choose_exactly(set, policy, has_sources);
      return is_chosen(choice) ? choice : (xrt_choice){reason, 0};
    }
    if (!has_sources) return xrt_select_block(set, limit, waiter, policy);

    // Whatever ends this wait may also have made a source ready, and a ready case comes first.
    choice = xrt_select_block(set, earliest_deadline(set, limit.value), waiter, policy);
    if (choice.outcome == XWAIT_ERROR) break;
    if (!is_chosen(choice)) choice = policy->choose(set, false);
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
  if (limit_is_try(limit) && !waiter->cancel) return choose_exactly(set, policy, has_sources);
  xrt_choice choice = policy->choose(set, false);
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
