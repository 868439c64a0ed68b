#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/io.h"

#ifdef XRT_ON_WINDOWS

#include "xrt/platform/internal/afd_windows.h"
#include "xrt/platform/internal/timeouts.h"

// From ntdll, and missing from MinGW's headers.
NTSTATUS NTAPI NtCancelIoFileEx(HANDLE file, IO_STATUS_BLOCK* request, IO_STATUS_BLOCK* result);

enum { POLL_REQUEST = 0x12024 };
#define GET_BASE_SOCKET _WSAIOR(IOC_WS2, 34)  // SIO_BASE_HANDLE.

// The driver takes any name below its own. Without one it would expect to make a socket.
HANDLE xrt_afd_open(void) {
  static const WCHAR path[] = L"\\Device\\Afd\\xrt";
  UNICODE_STRING name = {sizeof path - sizeof *path, sizeof path, (WCHAR*)path};
  OBJECT_ATTRIBUTES attributes = {.Length = sizeof attributes, .ObjectName = &name};
  IO_STATUS_BLOCK status;
  HANDLE afd;
  NTSTATUS result = NtCreateFile(&afd, SYNCHRONIZE, &attributes, &status, NULL, 0,
                                 FILE_SHARE_READ | FILE_SHARE_WRITE, FILE_OPEN, 0, NULL, 0);
  return NT_SUCCESS(result) ? afd : NULL;
}

// A layered service provider, such as some firewalls have, wraps the socket that the driver knows.
afd_entry xrt_afd_entry(SOCKET socket, ULONG events) {
  SOCKET base;
  DWORD size;
  bool has_base =
      WSAIoctl(socket, GET_BASE_SOCKET, NULL, 0, &base, sizeof base, &size, NULL, NULL) == 0;
  return (afd_entry){.socket = has_base ? base : socket, .events = events};
}

int xrt_afd_start(HANDLE afd, afd_header* request, IO_STATUS_BLOCK* status, HANDLE event) {
  ULONG size = sizeof *request + request->count * sizeof(afd_entry);
  NTSTATUS result = NtDeviceIoControlFile(afd, event, NULL, event ? NULL : status, status,
                                          POLL_REQUEST, request, size, request, size);
  if (NT_SUCCESS(result)) return 0;
  return result == (NTSTATUS)STATUS_INVALID_HANDLE ? ENOTSOCK : ENOMEM;
}

void xrt_afd_cancel(HANDLE afd, IO_STATUS_BLOCK* status) {
  IO_STATUS_BLOCK result;
  NtCancelIoFileEx(afd, status, &result);
}

static BOOL CALLBACK open_once(INIT_ONCE* once, void* unused, void** afd) {
  (void)once, (void)unused;
  return (*afd = xrt_afd_open()) != NULL;
}

// The one handle for all the threads that block, or NULL.
static HANDLE afd_for_threads(void) {
  static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
  HANDLE afd;
  return InitOnceExecuteOnce(&once, open_once, NULL, &afd) ? afd : NULL;
}

xrt_attempt xrt_afd_wait(const xrt_handle* sockets, size_t count, ULONG events, HANDLE interruption,
                         int64_t deadline) {
  DWORD timeout = (DWORD)milliseconds_until(deadline);
  struct {
    afd_header header;
    afd_entry entries[XRT_MAX_WAITED_SOCKETS];
  } request = {.header = {.timeout = timeout ? INT64_MAX : 0, .count = (ULONG)count}};
  for (size_t i = 0; i < count; i++) request.entries[i] = xrt_afd_entry(sockets[i], events);

  HANDLE afd = afd_for_threads(), has_ended = CreateEventW(NULL, TRUE, FALSE, NULL);
  IO_STATUS_BLOCK status;
  int error = afd && has_ended ? xrt_afd_start(afd, &request.header, &status, has_ended) : ENOMEM;
  DWORD cause = WAIT_OBJECT_0;
  if (!error && timeout) {
    HANDLE either[] = {has_ended, interruption};
    cause = WaitForMultipleObjects(interruption ? 2 : 1, either, FALSE, timeout);
    if (cause != WAIT_OBJECT_0) xrt_afd_cancel(afd, &status);
  }
  if (!error) WaitForSingleObject(has_ended, INFINITE);  // The request is on this stack.
  if (has_ended) CloseHandle(has_ended);
  if (error) {
    errno = error;
    return XRT_FAILED;
  }
  bool is_ready = NT_SUCCESS(status.Status) && request.header.count > 0;
  return is_ready || cause == WAIT_OBJECT_0 + 1 ? XRT_SUCCEEDED : XRT_WOULD_BLOCK;
}

#endif  // XRT_ON_WINDOWS
