// Reading and writing, on a connection (stream.c) and on a socket of datagrams (datagram.c). The
// arguments have been checked.

#ifndef XRT_NET_INTERNAL_TRANSFER_H_
#define XRT_NET_INTERNAL_TRANSFER_H_

#include "xrt/net/internal/parts.h"

xwaitresult xrt_stream_read(xsocket* socket, void* buffer, size_t size, size_t* done,
                            xdeadline deadline, xcancel* token);
xwaitresult xrt_stream_write(xsocket* socket, const xnetbuffer* buffers, size_t count, size_t* done,
                             xdeadline deadline, xcancel* token);

xwaitresult xrt_datagram_receive(xsocket* socket, void* buffer, size_t size, xrt_received* received,
                                 xdeadline deadline, xcancel* token);
// At most XRT_MAX_PARTS buffers are not empty. `to` is NULL for the socket's peer.
xwaitresult xrt_datagram_send(xsocket* socket, const xnetbuffer* buffers, size_t count,
                              const xrt_address* to, size_t* done, xdeadline deadline,
                              xcancel* token);

#endif  // XRT_NET_INTERNAL_TRANSFER_H_
