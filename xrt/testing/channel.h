#ifndef XRT_TESTING_CHANNEL_H_
#define XRT_TESTING_CHANNEL_H_

#include <initializer_list>

#include "xrt/channel/channel.h"
#include "xrt/testing/testing.h"

// How many calls are registered on `storage`.
extern "C" size_t xrt_testing_waiters(xchannel* storage);

namespace xrt_testing {

using Numbers = std::vector<uintptr_t>;

// Appends the item to the Numbers at `context`.
inline void Collect(void* item, void* context) {
  static_cast<Numbers*>(context)->push_back(Number(item));
}

// Owns a created channel.
class Channel {
 public:
  explicit Channel(xchannel* channel) : channel_(channel, Destroy) {}
  explicit Channel(int capacity = 0, std::initializer_list<uintptr_t> items = {})
      : Channel(xrtChannelCreate(capacity)) {
    for (uintptr_t item : items) EXPECT_EQ(xrtChannelTrySend(*this, Item(item)), XCHANNEL_OK);
  }
  operator xchannel*() const { return channel_.get(); }

  size_t waiters() const { return xrt_testing_waiters(*this); }
  void AwaitWaiters(size_t count) const {
    WaitUntil([&] { return waiters() == count; });
  }
  Numbers Drain() const {
    Numbers items;
    xrtChannelDrain(*this, Collect, &items);
    return items;
  }
  // Sends 0 until it is full.
  void Fill() const {
    while (xrtChannelTrySend(*this, nullptr) == XCHANNEL_OK) {
    }
  }

 private:
  static void Destroy(xchannel* channel) { EXPECT_TRUE(xrtChannelDestroy(channel)); }

  std::unique_ptr<xchannel, void (*)(xchannel*)> channel_;
};

}  // namespace xrt_testing

#endif  // XRT_TESTING_CHANNEL_H_
