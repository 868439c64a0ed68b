#include "xrt/net/internal/socket.h"

size_t xrt_testing_socket_waiters(xsocket* socket);

static size_t count_of(xrt_wait_list* list) {
  lock_acquire(&list->lock);
  size_t count = list->registered;
  lock_release(&list->lock);
  return count;
}

size_t xrt_testing_socket_waiters(xsocket* socket) {
  size_t count = 0;
  for (xrt_interest each = XRT_READ; each <= XRT_WRITE; each++) {
    count += count_of(&socket->sides[each].queued) + count_of(&socket->sides[each].ready);
  }
  return count;
}
