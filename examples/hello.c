#include <pthread.h>
#include <stdio.h>

#include "xrt/channel/channel.h"

static void* greet(void* words) {
  xrtChannelSend(words, "Hello,");  // Waits until somebody takes it.
  xrtChannelSend(words, "world!");
  xrtChannelClose(words);
  return NULL;
}

int main(void) {
  xchannel* words = xrtChannelCreate(0);
  pthread_t thread;
  if (!words || pthread_create(&thread, NULL, greet, words) != 0) return 1;
  for (void* word; xrtChannelRecv(words, &word) == XWAIT_OK;) puts(word);
  pthread_join(thread, NULL);
  return !xrtChannelDestroy(words);
}
