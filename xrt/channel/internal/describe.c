// What a dump says about a call that waits on a channel.

#include "xrt/channel/internal/flavour.h"

static XRT_COLD void describe(const char* operation, const xrt_channel* channel, xrt_writer* out) {
  const char* name = channel_name(channel);
  out->print(out, "%s on channel ", operation);
  if (name) {
    out->print_name(out, name);
  } else {
    out->print(out, "%p", (const void*)channel);
  }
  out->print(out, " (%zu/%zu)", channel_count(channel), channel->capacity);
}

void xrt_channel_describe_send(const void* subject, xrt_writer* out) {
  describe("send", subject, out);
}

void xrt_channel_describe_recv(const void* subject, xrt_writer* out) {
  describe("receive", subject, out);
}
