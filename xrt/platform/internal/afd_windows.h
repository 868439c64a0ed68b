// Asking Windows to say when sockets are ready, without blocking and without lending it a buffer.
//
// Winsock has no call for that, but its driver, AFD, has the request on which select() is built.
// Microsoft does not document it. libuv, mio and the JDK depend on it too, and Wine implements it.

#ifndef XRT_PLATFORM_INTERNAL_AFD_WINDOWS_H_
#define XRT_PLATFORM_INTERNAL_AFD_WINDOWS_H_

#include "xrt/platform/internal/system_sockets.h"
// After <windows.h>.
#include <winternl.h>

enum {
  AFD_HAS_DATA = 0x1,
  AFD_HAS_ROOM = 0x4,
  AFD_INPUT_ENDED = 0x8,
  AFD_WAS_RESET = 0x10,
  AFD_WAS_CLOSED = 0x20,
  AFD_HAS_CLIENT = 0x80,
  AFD_CONNECT_FAILED = 0x100,

  AFD_FAILURES = AFD_WAS_RESET | AFD_WAS_CLOSED | AFD_CONNECT_FAILED,
  AFD_READABLE = AFD_HAS_DATA | AFD_HAS_CLIENT | AFD_INPUT_ENDED | AFD_FAILURES,
  AFD_WRITABLE = AFD_HAS_ROOM | AFD_FAILURES,
};

// A request is this header, and right after it `count` entries. The answer has the same form, with
// only the sockets that are ready, and takes the request's place.
typedef struct {
  int64_t timeout;  // 0 to answer at once, and INT64_MAX for none.
  ULONG count;
  ULONG is_exclusive;
} afd_header;

typedef struct {
  SOCKET socket;
  ULONG events;
  NTSTATUS status;
} afd_entry;

// A handle to send requests through, or NULL.
HANDLE xrt_afd_open(void);

afd_entry xrt_afd_entry(SOCKET socket, ULONG events);

// Starts a request. Its end sets `event`, if there is one, and queues `status` on the completion
// port of `afd`, if that has one. Until then both it and `status` must stay put. Returns 0 or an
// errno value.
int xrt_afd_start(HANDLE afd, afd_header* request, IO_STATUS_BLOCK* status, HANDLE event);

// Has a request end soon, if it has not already.
void xrt_afd_cancel(HANDLE afd, IO_STATUS_BLOCK* status);

// As xrt_sockets_wait(), for any `events`. `interruption` is an event, or NULL.
xrt_attempt xrt_afd_wait(const xrt_handle* sockets, size_t count, ULONG events, HANDLE interruption,
                         int64_t deadline);

#endif  // XRT_PLATFORM_INTERNAL_AFD_WINDOWS_H_
