// A token as a case of any select. xrt/select/case.h has the rules.

#ifndef XRT_CANCEL_CASE_H_
#define XRT_CANCEL_CASE_H_

#include "xrt/cancel/cancel.h"
#include "xrt/select/case.h"

#define XRT_FEATURE_CANCEL_CASE 1

#ifdef __cplusplus
extern "C" {
#endif

// A case that is ready once `token` is cancelled, and never for NULL. Unlike the select's own
// token, it competes with the ready channels, and a shielded coroutine hears it too. It takes no
// reference: the token must outlive the select.
xchannelcase xrtChannelCaseCancel(xcancel* token);

#ifdef __cplusplus
}
#endif

#endif  // XRT_CANCEL_CASE_H_
