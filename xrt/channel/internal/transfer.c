#include "xrt/channel/internal/transfer.h"

void xrt_copy_bytes(xrt_direction direction, char* data, size_t skip, char* other, size_t size) {
  if (likely(size == sizeof(void*))) {
    copy_bytes(direction, data, skip, other, sizeof(void*));
  } else {
    copy_bytes(direction, data, skip, other, size);
  }
}
