// Sockets as cases of a select. xrt/select/case.h has the rules.
//
// They need a coroutine, and a select that does not block its thread: an Await, any select in a
// pool or another cooperative scheduler, or a try. Any other fails with XERR_STATE. A null socket
// is XERR_ARGUMENT. Hold a reference until the select returns.
//
// Such a case consumes nothing, so any number of selects and calls may wait for a socket at once.
// Another may get to the data first, so follow it with a try: a call with deadline 0. Its Result is
// XCHANNEL_CLOSED after xrtNetClose(). The peer's end of input is XCHANNEL_OK, and the read finds
// it.
//
// Sockets are looked at one after another, each with a system call. For many, a task each is
// faster.

#ifndef XRT_NET_CASE_H_
#define XRT_NET_CASE_H_

#include "xrt/net/net.h"
#include "xrt/select/case.h"

#define XRT_FEATURE_NET_CASE 1

#ifdef __cplusplus
extern "C" {
#endif

// A case that is ready while a read or an accept would not block, also because of an error or the
// end of input.
xchannelcase xrtNetCaseReadable(xsocket* socket);

// The same for a write. It is not ready while another write to the connection is under way.
xchannelcase xrtNetCaseWritable(xsocket* socket);

#ifdef __cplusplus
}
#endif

#endif  // XRT_NET_CASE_H_
