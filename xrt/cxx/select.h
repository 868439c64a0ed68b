// A select of typed cases with handlers. xrt/cxx/case.h has the cases.
//
//   xrt::select(xrt::on_recv(jobs, [&](Job job) { run(job); }),
//               xrt::on_send(results, std::move(result), [&] { sent++; }),
//               xrt::on_deadline(1s, [&] { idle++; }));

#ifndef XRT_CXX_SELECT_H_
#define XRT_CXX_SELECT_H_

#include <cstddef>
#include <type_traits>
#include <vector>

#include "xrt/cxx/await.h"
#include "xrt/cxx/case.h"
#include "xrt/cxx/status.h"
#include "xrt/select/case.h"

namespace xrt {
namespace detail {

// An argument of a select is one case, or a vector of them. width() counts its C cases.
template <typename Argument>
struct Spread {
  using Kind = Argument;
  static constexpr bool is_vector = false;
  static constexpr std::size_t width(const Kind& /*one*/) { return Kind::is_default ? 0 : 1; }
  static Kind& at(Kind& one, std::size_t /*index*/) { return one; }
};

template <typename Element, typename Allocator>
struct Spread<std::vector<Element, Allocator>> {
  static_assert(!Element::is_default, "on_default() cannot be in a vector");
  using Kind = Element;
  static constexpr bool is_vector = true;
  static std::size_t width(const std::vector<Kind, Allocator>& all) { return all.size(); }
  static Kind& at(std::vector<Kind, Allocator>& all, std::size_t index) { return all[index]; }
};

template <typename Argument>
using KindOf = typename Spread<Argument>::Kind;

template <typename AnyParcels, typename Argument>
inline bool prepare_cases([[maybe_unused]] xchannelcase*& next,
                          [[maybe_unused]] AnyParcels& parcels, Argument& argument) {
  if constexpr (!KindOf<Argument>::is_default) {
    for (std::size_t i = 0; i < Spread<Argument>::width(argument); i++) {
      if (!Spread<Argument>::at(argument, i).prepare(*next++, parcels)) return false;
    }
  }
  return true;
}

template <typename Argument>
inline bool is_enabled_default([[maybe_unused]] const Argument& argument) noexcept {
  if constexpr (KindOf<Argument>::is_default) {
    return argument.is_enabled();
  } else {
    return false;
  }
}

// Finishes the case at `chosen.Index`, or else the default, or else gives the status of the wait.
template <typename Value, typename AnyParcels>
inline Outcome<Value> finish_chosen(xchannelselectresult chosen, AnyParcels& parcels) {
  const Status status(chosen.Wait);
  parcels.give_back_unsent();
  return status;
}

template <typename Value, typename AnyParcels, typename First, typename... Rest>
inline Outcome<Value> finish_chosen(xchannelselectresult chosen, AnyParcels& parcels, First& first,
                                    Rest&... rest) {
  if constexpr (KindOf<First>::is_default) {
    if (chosen.Wait == XWAIT_TIMEOUT) return first.template finish<Value>(parcels);
  } else {
    // With no case chosen, the index is larger than any select.
    if (chosen.Index < Spread<First>::width(first)) {
      KindOf<First>& winner = Spread<First>::at(first, chosen.Index);
      if (chosen.Result == XCHANNEL_OK) return winner.template finish<Value>(parcels);
      return winner.template finish_closed<Value>(parcels);
    }
    chosen.Index -= Spread<First>::width(first);
  }
  return detail::finish_chosen<Value>(chosen, parcels, rest...);
}

template <bool by_priority, typename... Arguments>
inline auto select_among(Arguments&... arguments) {
  static_assert(sizeof...(Arguments) > 0, "a select needs a case");
  static_assert((0 + ... + int{KindOf<Arguments>::is_default}) <= 1, "more than one on_default()");
  static_assert((std::is_void_v<typename KindOf<Arguments>::Returns> && ...) ||
                    (!std::is_void_v<typename KindOf<Arguments>::Returns> && ...),
                "either all of a select's handlers return a value, or none does");
  using Value = std::common_type_t<typename KindOf<Arguments>::Returns...>;

  // Room for all the C cases, and for at least one.
  constexpr bool has_vector = (Spread<Arguments>::is_vector || ...);
  std::conditional_t<has_vector, std::vector<xchannelcase>, xchannelcase[sizeof...(Arguments)]>
      room;
  if constexpr (has_vector) room.resize((1 + ... + Spread<Arguments>::width(arguments)));
  xchannelcase* const natives = &room[0];

  std::conditional_t<(KindOf<Arguments>::has_parcel || ...), Parcels, NoParcels> parcels;
  xchannelcase* next = natives;
  if (!(detail::prepare_cases(next, parcels, arguments) && ...)) {
    return Outcome<Value>(own_error(XERR_MEMORY));
  }
  if (next == natives) *next++ = no_case;
  const auto count = static_cast<std::size_t>(next - natives);
  const bool is_try = (detail::is_enabled_default(arguments) || ...);
  xchannelselectresult chosen = call_select<by_priority>(natives, count, is_try);
  if (chosen.Wait == XWAIT_ERROR && !is_try)
    out_of_line<retry_outside_task<by_priority>>(natives, count, chosen);
  return detail::finish_chosen<Value>(chosen, parcels, arguments...);
}

}  // namespace detail

// Waits until a case is ready, commits exactly one, and runs its handler on the caller's stack.
// Each ready case is equally likely. It blocks a thread and suspends a task. An argument is a case,
// or a std::vector of cases for a number that is known only at run time, which allocates.
//
// If the handlers return nothing or a Status, it gives a Status, and otherwise a Result of their
// common type. That is ok if a handler has run, and what that throws reaches the caller. Otherwise
// it is closed (see xrt/cxx/case.h), cancelled if the task is cancelled and no case is ready, or an
// error.
template <typename... Cases>
inline auto select(Cases&&... cases) {
  return detail::select_among<false>(cases...);
}

// As select(), except that the first ready case wins. So a busy early case starves later ones.
template <typename... Cases>
inline auto select_priority(Cases&&... cases) {
  return detail::select_among<true>(cases...);
}

}  // namespace xrt

#endif  // XRT_CXX_SELECT_H_
