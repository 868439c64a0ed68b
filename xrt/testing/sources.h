// Two things to wait for that the library does not have, to test how new ones are added.

#ifndef XRT_TESTING_SOURCES_H_
#define XRT_TESTING_SOURCES_H_

#include "xrt/select/case.h"

#ifdef __cplusplus
extern "C" {
#endif

// A box of tickets. Each goes to one taker, the oldest first.
typedef struct xrt_tickets xrt_tickets;

xrt_tickets* xrt_tickets_create(void);

// Fails while somebody waits for it.
bool xrt_tickets_destroy(xrt_tickets* box);

void xrt_tickets_add(xrt_tickets* box);
size_t xrt_tickets_count(xrt_tickets* box);
size_t xrt_tickets_waiters(xrt_tickets* box);

// Ends the waits that are under way with XWAIT_CLOSED.
void xrt_tickets_dismiss(xrt_tickets* box);

// Waits for a ticket: in a coroutine by suspending it, and otherwise by blocking the thread.
xwaitresult xrt_tickets_take(xrt_tickets* box, xdeadline deadline);

// A case that takes a ticket. A null box is XERR_ARGUMENT.
xchannelcase xrt_tickets_case(xrt_tickets* box);

// A case that is ready from `*time` on.
xchannelcase xrt_alarm_case(const xdeadline* time);

#ifdef __cplusplus
}
#endif

#endif  // XRT_TESTING_SOURCES_H_
