#include "xrt/select/internal/sources.h"

static bool has_polled_case(xrt_cases set) {
  for (size_t i = 0; i < set.count; i++) {
    if (case_is_polled(&set.cases[i])) return true;
  }
  return false;
}

bool xrt_check_polling(xrt_cases set, xrt_limit limit, const xrt_waiter* waiter) {
  if (waiter->coroutine || !has_polled_case(set)) return true;
  if (!xrt_self.coroutine)
    return fail(XERR_STATE, "a descriptor's or a socket's case needs a coroutine");
  return limit_passed(&limit) ||
         fail(XERR_STATE,
              "a select with a descriptor's or a socket's case must not block its thread");
}

xdeadline xrt_earliest_deadline(xrt_cases set, xdeadline deadline) {
  for (const xchannelcase* option = set.cases; option < set.cases + set.count; option++) {
    if (!case_is_source(option) || !case_source(option)->deadline) continue;
    xdeadline own = case_source(option)->deadline(case_operands(option));
    if (own < deadline) deadline = own;
  }
  return deadline;
}

// ---- Choosing among the cases that are not polled.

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
    if (case_is_source(option) && source_looks_ready(option)) return true;
  }
  return false;
}

// The policy finds an instant at which no channel was ready. What must not happen is that a source
// was ready just then. Each is seen not to be ready afterwards, and by its version has not stopped
// being ready since before that instant. It goes round again only if a source has become ready, or
// another call has taken from one or begun to wait for it.
static xrt_choice choose_exactly(xrt_cases set, const xrt_policy* policy) {
  for (;;) {
    uint32_t versions = sum_of_versions(set);
    xrt_choice choice = policy->choose(set, true);
    if (is_chosen(choice)) return choice;
    if (!any_source_looks_ready(set) && sum_of_versions(set) == versions) return choice;
  }
}

// ---- Adding the polled ones. They take nothing, so one that has been found ready can stand by
// while the others are tried.

// Polls them. With `in_order` it stops at the first that is ready. Otherwise it draws one of those
// that are, and counts them in `*ready`.
static xrt_choice poll_cases(xrt_cases set, bool in_order, uint32_t* ready) {
  xrt_choice choice = XRT_NO_CHOICE;
  for (uint32_t i = 0; i < set.count && !(in_order && is_chosen(choice)); i++) {
    const xchannelcase* option = &set.cases[i];
    if (!case_is_polled(option)) continue;
    xrt_try_result result = case_source(option)->polling->poll(case_operands(option));
    if (result != XRT_TRY_NOT_READY && random_below(++*ready) == 0) {
      choice = (xrt_choice){as_wait_result(result), i};
    }
  }
  return choice;
}

static uint32_t count_looking_ready(xrt_cases set) {
  uint32_t count = 0;
  for (size_t i = 0; i < set.count; i++) count += case_looks_ready(&set.cases[i]);
  return count;
}

xrt_choice xrt_choose_with_sources(xrt_cases set, const xrt_policy* policy, bool exact) {
  uint32_t ready = 0;
  xrt_choice polled = poll_cases(set, policy->in_order, &ready);
  if (!is_chosen(polled)) return exact ? choose_exactly(set, policy) : policy->choose(set, false);

  xrt_choice other = XRT_NO_CHOICE;
  if (policy->in_order) {
    other = policy->choose((xrt_cases){set.cases, polled.index}, true);
  } else if (random_below(ready + count_looking_ready(set)) >= ready) {
    other = policy->choose(set, false);
  }
  return is_chosen(other) ? other : polled;
}
