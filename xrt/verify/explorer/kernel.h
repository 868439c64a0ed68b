// The explorer's futex and its descriptors. The library reaches them through shim.h.

#ifndef XRT_VERIFY_EXPLORER_KERNEL_H_
#define XRT_VERIFY_EXPLORER_KERNEL_H_

namespace xrt_verify {

void ResetKernel();

}  // namespace xrt_verify

#endif  // XRT_VERIFY_EXPLORER_KERNEL_H_
