#include "xrt/cancel/cancel.h"

#include "xrt/testing/testing.h"
#include "xrt/testing/token.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_CANCEL);

void Count(void* counter) { ++*static_cast<std::atomic<int>*>(counter); }
void Call(void* function) { (*static_cast<std::function<void()>*>(function))(); }

TEST(Token, OnlyTheFirstRequestOnThatVeryTokenIsTrue) {
  Token parent, child(xrtCancelChild(parent));
  EXPECT_FALSE(xrtCancelRequested(child));
  EXPECT_TRUE(xrtCancelRequest(parent));
  EXPECT_FALSE(xrtCancelRequest(parent));
  EXPECT_TRUE(xrtCancelRequested(child));
  EXPECT_TRUE(xrtCancelRequest(child));
  EXPECT_FALSE(xrtCancelRequest(child));
  EXPECT_EQ(xrtGetError(), nullptr);
}

TEST(Token, CancellationFlowsDownOnly) {
  Token root, left(xrtCancelChild(root)), right(xrtCancelChild(root)), leaf(xrtCancelChild(left));
  xrtCancelRequest(left);
  EXPECT_TRUE(xrtCancelRequested(leaf));
  EXPECT_FALSE(xrtCancelRequested(root));
  EXPECT_FALSE(xrtCancelRequested(right));
  EXPECT_TRUE(xrtCancelRequested(Token(xrtCancelChild(leaf))));
  xrtCancelRequest(root);
  EXPECT_TRUE(xrtCancelRequested(right));
}

TEST(Token, NullIsNeverCancelled) {
  EXPECT_FALSE(xrtCancelRequested(nullptr));
  EXPECT_FALSE(xrtCancelRequested(Token(xrtCancelChild(nullptr))));
  EXPECT_FALSE(xrtCancelTriggered(nullptr));
  EXPECT_EQ(xrtCancelRef(nullptr), nullptr);
  xrtCancelDestroy(nullptr);
  xrtCancelUnwatch(nullptr);
  EXPECT_EQ(xrtGetError(), nullptr);
  EXPECT_FAILS(xrtCancelRequest(nullptr), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtCancelWatch(nullptr, Count, nullptr), nullptr, XERR_ARGUMENT);
  EXPECT_FAILS(xrtCancelWatch(Token(), nullptr, nullptr), nullptr, XERR_ARGUMENT);
}

TEST(Token, AGrandchildIsReachedAfterItsParentWasReleased) {
  Token root;
  Token grandchild(xrtCancelChild(Token(xrtCancelChild(root))));
  xrtCancelRequest(root);
  EXPECT_TRUE(xrtCancelRequested(grandchild));
}

TEST(Token, ReleasedChildrenAndWatchesDoNotPileUp) {
  Token root;
  int64_t before = LiveBlocks();
  for (int i = 0; i < 1000; i++) {
    xrtCancelDestroy(xrtCancelChild(root));
    xrtCancelUnwatch(xrtCancelWatch(root, Count, nullptr));
  }
  EXPECT_EQ(LiveBlocks(), before);
  EXPECT_TRUE(xrtCancelRequest(root));
}

TEST(Token, NothingRecursesOverADeepTree) {
  Token root;
  xcancel* leaf = xrtCancelRef(root);
  for (int i = 0; i < 300000; i++) leaf = xrtCancelChild(Token(leaf));
  xrtCancelRequest(root);
  EXPECT_TRUE(xrtCancelRequested(leaf));
  xrtCancelDestroy(leaf);
}

TEST(Token, NoRequestReturnsBeforeAllDescendantsAreCancelled) {
  for (int round = 0; round < 30; round++) {
    Token root, middle(xrtCancelChild(root));
    std::vector<Token> leaves;
    leaves.reserve(1000);
    for (int i = 0; i < 1000; i++) leaves.emplace_back(xrtCancelChild(middle));
    Thread other([&] { xrtCancelRequest(middle); });
    while (!xrtCancelRequested(middle)) std::this_thread::yield();
    xrtCancelRequest(round % 2 ? root : middle);
    EXPECT_TRUE(xrtCancelRequested(leaves.back()));
  }
}

TEST(Token, WhoeverSeesOneTokenCancelledSeesTheWholeTreeCancelled) {
  for (int round = 0; round < 20; round++) {
    Token root;
    std::vector<Token> children;
    children.reserve(5000);
    for (int i = 0; i < 5000; i++) children.emplace_back(xrtCancelChild(root));
    Token leaf(xrtCancelChild(children.back()));
    Thread other([&] { xrtCancelRequest(root); });
    while (!xrtCancelRequested(round % 2 ? root : leaf)) std::this_thread::yield();
    EXPECT_TRUE(xrtCancelRequested(leaf) && xrtCancelRequested(root));
    EXPECT_TRUE(xrtCancelRequested(Token(xrtCancelChild(leaf))));
    std::atomic<int> runs = 0;
    xcancelwatch* watch = xrtCancelWatch(leaf, Count, &runs);
    EXPECT_EQ(runs, 1);
    xrtCancelUnwatch(watch);
  }
}

TEST(Token, WhoeverSeesTheCancellationMayFreeIt) {
  for (int round = 0; round < 100; round++) {
    xcancel* token = xrtCancelCreate();
    Thread other([=] { EXPECT_TRUE(xrtCancelRequest(token)); });
    while (!xrtCancelRequested(token)) std::this_thread::yield();
    xrtCancelDestroy(token);
  }
}

TEST(Watch, RunsOnceOnTheRequestingThreadWithNoLockHeld) {
  Token parent, child(xrtCancelChild(parent));
  std::vector<std::thread::id> runs;
  std::function<void()> callback = [&] {
    runs.push_back(std::this_thread::get_id());
    EXPECT_TRUE(xrtCancelRequested(Token(xrtCancelChild(child))));
    EXPECT_FALSE(xrtCancelRequest(parent));
  };
  xcancelwatch* watch = xrtCancelWatch(child, Call, &callback);
  EXPECT_FALSE(xrtCancelTriggered(watch));
  Thread([&] {
    xrtCancelRequest(parent);
    xrtCancelRequest(child);
    EXPECT_EQ(runs, std::vector{std::this_thread::get_id()});
  }).Join();
  EXPECT_TRUE(xrtCancelTriggered(watch));
  xrtCancelUnwatch(watch);
}

TEST(Watch, RunsInsideWatchIfAlreadyCancelled) {
  Token token;
  xrtCancelRequest(token);
  std::atomic<int> runs = 0;
  xcancelwatch* watch = xrtCancelWatch(token, Count, &runs);
  EXPECT_EQ(runs, 1);
  EXPECT_TRUE(xrtCancelTriggered(watch));
  xrtCancelUnwatch(watch);
}

TEST(Watch, KeepsItsTokenAlive) {
  Token root;
  std::atomic<int> runs = 0;
  xcancelwatch* watch = xrtCancelWatch(Token(xrtCancelChild(root)), Count, &runs);
  xrtCancelRequest(root);
  EXPECT_EQ(runs, 1);
  xrtCancelUnwatch(watch);
}

TEST(Watch, ACallbackMayUnwatchItselfAndALaterOne) {
  Token token;
  std::atomic<int> runs = 0;
  xcancelwatch *self = nullptr, *later = nullptr;
  std::function<void()> callback = [&] {
    xrtCancelUnwatch(self);
    xrtCancelUnwatch(later);
  };
  self = xrtCancelWatch(token, Call, &callback);
  later = xrtCancelWatch(token, Count, &runs);
  xrtCancelRequest(token);
  EXPECT_EQ(runs, 0);
}

TEST(Watch, UnwatchWaitsForACallbackOnAnotherThread) {
  Token token;
  std::atomic<bool> unwatching = false, may_finish = false;
  bool finished = false;
  std::function<void()> callback = [&] {
    WaitUntil([&] { return may_finish.load(); });
    finished = true;
  };
  xcancelwatch* watch = xrtCancelWatch(token, Call, &callback);
  Thread requester([&] { xrtCancelRequest(token); });
  WaitUntil([&] { return xrtCancelTriggered(watch); });
  Thread unwatcher([&] {
    unwatching = true;
    xrtCancelUnwatch(watch);
    EXPECT_TRUE(finished);
  });
  WaitUntil([&] { return unwatching.load(); });
  unwatcher.WaitUntilAsleep();
  may_finish = true;
}

}  // namespace
}  // namespace xrt_testing
