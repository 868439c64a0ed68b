// A program that uses //xrt/task:offload and nothing else: no pool, and no group.

#include "xrt/task/offload.h"

static void* echo(void* data) { return data; }

int main(void) {
  void* result = NULL;
  return xrtOffload(echo, &result, &result, NULL, XRT_DEADLINE_NEVER, NULL) != XWAIT_OK ||
         result != &result;
}
