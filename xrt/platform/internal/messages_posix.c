#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/messages.h"

#ifdef XRT_USE_POSIX

#include <string.h>
#include <sys/uio.h>

#include "xrt/platform/internal/system_sockets.h"

xrt_attempt xrt_socket_send_parts(xrt_handle socket, const xrt_part* parts, size_t count,
                                  const xrt_address* to, size_t* sent) {
  struct iovec vectors[XRT_MAX_PARTS];
  vectors[0] = (struct iovec){"", 0};  // Not every system sends a message that has no vector.
  for (size_t i = 0; i < count; i++) {
    vectors[i] = (struct iovec){(void*)parts[i].data, parts[i].size};
  }
  struct msghdr message = {.msg_name = to ? (void*)to->storage : NULL,
                           .msg_namelen = to ? to->size : 0,
                           .msg_iov = vectors,
                           .msg_iovlen = count ? count : 1};
  ssize_t size = sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (size < 0) return attempt_from_errno();
  *sent = (size_t)size;
  return XRT_SUCCEEDED;
}

#ifndef TCP_INQ
#define TCP_INQ (-1)  // Only Linux has it, and the others refuse this.
#endif

void xrt_socket_enable_count(xrt_handle socket) {
  set_socket_option(socket, IPPROTO_TCP, TCP_INQ, 1);
}

xrt_attempt xrt_socket_read_and_count(xrt_handle socket, void* buffer, size_t size, size_t* done,
                                      bool* is_empty) {
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  struct msghdr message = {.msg_iov = &(struct iovec){buffer, size},
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof control};
  ssize_t count = recvmsg(socket, &message, MSG_DONTWAIT);
  const struct cmsghdr* answer = count > 0 ? CMSG_FIRSTHDR(&message) : NULL;
  if (answer && answer->cmsg_level == IPPROTO_TCP && answer->cmsg_type == TCP_INQ) {
    *is_empty = memcmp(CMSG_DATA(answer), &(int){0}, sizeof(int)) == 0;
  }
  return attempt_from_read(count, done);
}

xrt_attempt xrt_socket_receive_datagram(xrt_handle socket, void* buffer, size_t size,
                                        xrt_received* received) {
  struct msghdr message = {.msg_name = received->sender.storage,
                           .msg_namelen = sizeof received->sender.storage,
                           .msg_iov = &(struct iovec){buffer, size},
                           .msg_iovlen = 1};
  ssize_t count = recvmsg(socket, &message, MSG_DONTWAIT);
  if (count < 0) return attempt_from_errno();
  received->size = (size_t)count;
  received->is_truncated = message.msg_flags & MSG_TRUNC;
  received->sender.size = message.msg_namelen;
  return XRT_SUCCEEDED;
}

#endif  // XRT_USE_POSIX
