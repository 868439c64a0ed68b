// A soak plays short, random rounds on real threads, for as long as --seconds=N says (default 2).

#ifndef XRT_VERIFY_SOAK_SOAK_H_
#define XRT_VERIFY_SOAK_SOAK_H_

#include <cstddef>
#include <cstdint>

namespace xrt_testing {

// `play` is given the round's number, as its seed, and returns how many items went through.
void Soak(size_t (*play)(uint64_t seed));

}  // namespace xrt_testing

#endif  // XRT_VERIFY_SOAK_SOAK_H_
