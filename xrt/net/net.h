// TCP, Unix and UDP sockets for any thread, coroutine or task.
//
// Rules for every call that can wait:
//
//  * On a thread it blocks, and in a coroutine it suspends. It answers to `token`, and to the
//    coroutine's own token unless that is shielded.
//  * The token is checked first, unlike a channel's, so a fast peer cannot put off a shutdown.
//  * A deadline only ends a wait: what was ready before it is never reported as a timeout. One that
//    has passed makes the call a try, which never suspends. So only a token stops a loop over a
//    peer that is always ready.
//  * In a coroutine, calls that are ready and are not tries yield now and then, on any scheduler.
//  * Several may use one socket at once, from any threads and schedulers. Each caller has to hold a
//    reference, or know that another is held, until its call returns. Reads and accepts take turns
//    in the order of their coming, and so do writes to a connection.
//  * XWAIT_CLOSED is the peer's end of input, and nothing else. After xrtNetClose() the result is
//    XWAIT_ERROR with XERR_CLOSED.
//
// A null socket, address or result pointer is XERR_ARGUMENT. A socket of the wrong kind, such as a
// listener in a read, is XERR_STATE. A failed system call is XERR_IO: the message names the step,
// and the errno value is in xrtErrorCode() and, on return, in errno. A coroutine's first wait for a
// socket allocates, and so may fail with XERR_MEMORY.
//
// No call raises SIGPIPE, and no socket survives exec. Running out of descriptors fails only the
// call that needs a new socket. A thread takes one more descriptor for as long as it blocks, and a
// scheduler two for good; without them, they look at their sockets every few milliseconds.
//
// An address is one of these, and anything else is XERR_ARGUMENT:
//
//   127.0.0.1:80  [::1]:80  [fe80::1%eth0]:80    numeric, which starts no thread
//   localhost:80                                 a name, which getaddrinfo() resolves in an offload
//   :80                                          to listen, every interface; to dial, loopback
//   unix:PATH                                    a Unix socket; unix:@NAME is Linux's abstract kind
//
// A name that cannot be resolved is XERR_IO. Its code is 0 if there is no such host, and EAGAIN if
// the resolver has no answer for now. A try cannot resolve one, and gives XWAIT_TIMEOUT.

#ifndef XRT_NET_NET_H_
#define XRT_NET_NET_H_

#include "xrt/cosched/cosched.h"

#define XRT_FEATURE_NET 1

// Room for any address that the library writes, with its terminating zero.
#define XRT_NET_ADDRESS_SIZE 128

#ifdef __cplusplus
extern "C" {
#endif

// A reference-counted listener, connection or UDP socket. Whichever call makes one gives the caller
// its first reference.
typedef struct xsocket xsocket;

// Whether `address` is well formed, else XERR_ARGUMENT with what is wrong. It resolves no name.
bool xrtNetCheckAddress(const char* address);

// ---- Connections. Those of TCP have TCP_NODELAY.

// A listener on one address, or NULL. With port 0 the system picks one: see xrtNetPort().
//
// With no host it takes both IPv4 and IPv6, where the system has them; "[::]:80" is IPv6 alone. Of
// a name's addresses it binds the first that this machine has, IPv4 before IPv6, and nothing
// cancels the wait for them. A TCP port can be bound again as soon as its listener is closed. A
// Unix path must not exist, and is never unlinked.
xsocket* xrtNetListen(const char* address);

// Takes the next connection. After any other result than XWAIT_OK, `*out` is NULL. One that has
// failed while it waited to be accepted may be passed over. An error, such as EMFILE, leaves the
// listener working and its clients waiting, so pause before the next call.
xwaitresult xrtNetAccept(xsocket* listener, xsocket** out, xdeadline deadline, xcancel* token);

// Connects. After any other result than XWAIT_OK, `*out` is NULL.
//
// It tries each of a name's addresses, as RFC 8305 says: IPv6 and IPv4 in turn, and the next one
// after a failure or 250 ms, beside up to 7 earlier attempts. The first to connect wins. If all
// fail, the error is the first that is about more than a missing route. For a Unix socket whose
// backlog is full, it waits for room.
xwaitresult xrtNetDial(const char* address, xsocket** out, xdeadline deadline, xcancel* token);

// Reads up to `size` bytes, and at least one unless `size` is 0; `*done` says how many. A
// connection that was reset gives XERR_IO, also if a write has met the reset first, and never
// XWAIT_CLOSED.
//
// On a UDP socket it reads one datagram, which may be empty. One that does not fit is XERR_RANGE:
// the buffer has its first `*done` bytes, and the rest is lost.
xwaitresult xrtNetRead(xsocket* socket, void* buffer, size_t size, size_t* done, xdeadline deadline,
                       xcancel* token);

// Writes all `size` bytes, and no other write comes between them. After any other result than
// XWAIT_OK, the first `*done` have been sent. On a UDP socket that was dialled, it sends one
// datagram, even an empty one.
xwaitresult xrtNetWrite(xsocket* socket, const void* buffer, size_t size, size_t* done,
                        xdeadline deadline, xcancel* token);

// One part of a gathering write. `Data` may be NULL if `Size` is 0.
typedef struct {
  const void* Data;
  size_t Size;
} xnetbuffer;

// As one xrtNetWrite() of `count` buffers in a row, with a system call for every 64. `*done` counts
// bytes. XERR_RANGE if their sum overflows, or a datagram has over 64 buffers that are not empty.
xwaitresult xrtNetWriteBuffers(xsocket* socket, const xnetbuffer* buffers, size_t count,
                               size_t* done, xdeadline deadline, xcancel* token);

// No more writes: the peer reads what has been sent, and then its end of input. Reads go on. A
// write that is under way, or comes later, is XERR_IO with EPIPE. It never waits, and doing it
// twice does nothing. After xrtNetClose() it is XERR_CLOSED.
bool xrtNetShutdown(xsocket* connection);

// ---- UDP. A Unix address is XERR_ARGUMENT here.

// As xrtNetListen(), for a socket that receives datagrams from anybody.
xsocket* xrtNetListenUdp(const char* address);

// A socket that exchanges datagrams with one peer, by xrtNetWrite() and xrtNetRead(). It waits only
// for a name, and takes the first of its addresses that has a route, IPv4 before IPv6. If nobody
// listens there, a later call may be XERR_IO with ECONNREFUSED.
xwaitresult xrtNetDialUdp(const char* address, xsocket** out, xdeadline deadline, xcancel* token);

// What xrtNetRecvFrom() says about a datagram.
typedef struct {
  size_t Size;                      // The bytes that are in the buffer.
  bool Truncated;                   // It had more, which are lost.
  char From[XRT_NET_ADDRESS_SIZE];  // Numeric, so xrtNetSendTo() takes it without a lookup.
} xnetdatagram;

// Receives one datagram. An empty one and a truncated one are both XWAIT_OK.
xwaitresult xrtNetRecvFrom(xsocket* socket, void* buffer, size_t size, xnetdatagram* datagram,
                           xdeadline deadline, xcancel* token);

// Sends one datagram, whole or not at all. A name is resolved each time.
xwaitresult xrtNetSendTo(xsocket* socket, const void* buffer, size_t size, const char* address,
                         xdeadline deadline, xcancel* token);

// ---- Any socket. These three give what held when it was made, also after a close or a reset.

// The local port: 0 for a Unix socket, and -1 for NULL.
int xrtNetPort(const xsocket* socket);

// Numeric addresses, borrowed for as long as the socket lives. They are "unix:" for an end that has
// no path, and "" where there is no peer, and for NULL.
const char* xrtNetLocalAddress(const xsocket* socket);
const char* xrtNetPeerAddress(const xsocket* socket);

// Closes the socket, and ends every call on it, present and later. It never suspends, and blocks
// only until other threads have left their system calls on it. Doing it twice does nothing.
//
// What has been written is still delivered, unless input is left unread: then TCP resets the
// connection. To be sure, call xrtNetShutdown() and read to the end first.
bool xrtNetClose(xsocket* socket);

// As xrtNetClose(), but TCP resets the connection, and drops what it has yet to deliver. So the
// peer gets an error, and cannot take a message that was cut off for a whole one.
bool xrtNetAbort(xsocket* socket);

// Adds a reference and returns `socket`. NULL gives NULL.
xsocket* xrtNetRef(xsocket* socket);

// Drops a reference; the last one closes and frees the socket. NULL is fine.
bool xrtNetDestroy(xsocket* socket);

// ---- For libraries that make their own system calls, such as OpenSSL, and for socket options.

// What the system calls a socket.
#ifdef _WIN32
typedef uintptr_t xnethandle;
#else
typedef int xnethandle;
#endif

// Takes over a stream or datagram socket of any family, and any other handle is XERR_ARGUMENT. Bind
// it, and connect it or have it listen, first. It is made non-blocking and close-on-exec, and TCP
// gets TCP_NODELAY. After NULL, the handle is still the caller's.
xsocket* xrtNetAdopt(xnethandle handle);

// Lends the handle, until the last xrtNetDestroy(). Never close it, nor make it blocking. After
// xrtNetClose() it carries nothing more, but its number is not reused. This call is then
// XERR_CLOSED.
bool xrtNetLend(xsocket* socket, xnethandle* out);

// Waits until a read or an accept would not block, also because of an error or the end of input.
// It consumes nothing, and joins no queue: any number may wait, and another may be quicker.
xwaitresult xrtNetWaitReadable(xsocket* socket, xdeadline deadline, xcancel* token);

// The same for a write.
xwaitresult xrtNetWaitWritable(xsocket* socket, xdeadline deadline, xcancel* token);

#ifdef __cplusplus
}
#endif

#endif  // XRT_NET_NET_H_
