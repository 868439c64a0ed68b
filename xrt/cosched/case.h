// Descriptors as cases of a select. xrt/select/case.h has the rules.
//
// They need a coroutine, and a select that does not block its thread: an Await, any select in a
// cooperative scheduler, or a try, which is any select whose deadline has passed. Any other fails
// with XERR_STATE. A negative descriptor is XERR_ARGUMENT. A select that has to wait may allocate
// and open the scheduler's poller, and so fail as the calls of xrt/cosched/io.h do.
//
// Such a case consumes nothing, so any number of selects may wait for a descriptor, beside one such
// call. Its Result is XCHANNEL_CLOSED if xrtCoFdClose() ends the wait, or the descriptor is not
// open. As with poll(), another coroutine may get to the data first, so follow it with a try: a
// read or a write with deadline 0.
//
// Descriptors are looked at one after another, each with a system call, so a try that finds nothing
// ready does not show that they were all idle at one instant.

#ifndef XRT_COSCHED_CASE_H_
#define XRT_COSCHED_CASE_H_

#include "xrt/cosched/io.h"
#include "xrt/select/case.h"

// Windows has no such descriptors, and so nothing of this header.
#ifndef _WIN32

#define XRT_FEATURE_COROUTINE_IO_CASE 1

#ifdef __cplusplus
extern "C" {
#endif

// A case that is ready while a read or an accept would not block, also because of an error or
// because the peer has hung up.
xchannelcase xrtChannelCaseReadable(int fd);

// The same for a write.
xchannelcase xrtChannelCaseWritable(int fd);

#ifdef __cplusplus
}
#endif

#endif  // _WIN32

#endif  // XRT_COSCHED_CASE_H_
