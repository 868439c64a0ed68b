// A program that uses //xrt/select and nothing else.

#include "xrt/select/select.h"

int main(void) {
  xchannelcase only = xrtChannelCaseNone();
  return xrtChannelSelectFor(&only, 1, 1).Wait != XWAIT_TIMEOUT;
}
