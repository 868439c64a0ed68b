// A semaphore as a case of any select. xrt/select/case.h has the rules.

#ifndef XRT_SYNC_CASE_H_
#define XRT_SYNC_CASE_H_

#include "xrt/select/case.h"
#include "xrt/sync/sync.h"

#define XRT_FEATURE_SYNC_CASE 1

#ifdef __cplusplus
extern "C" {
#endif

// A case that does what xrtSemaphoreAcquire() does. A select that waits stands in the semaphore's
// queue like any waiter, and so holds back later ones. It stands there once, for the case that
// asks for the least, and so that one is chosen if a release ends the wait. The select fails with
// XERR_ARGUMENT for a null or misaligned semaphore.
xchannelcase xrtSemaphoreCaseAcquire(xsemaphore* semaphore, size_t count);

#ifdef __cplusplus
}
#endif

#endif  // XRT_SYNC_CASE_H_
