#ifndef _WIN32
#include <sys/wait.h>
#endif

#include <cerrno>
#include <csignal>
#include <cstring>

#include "xrt/testing/testing.h"

extern "C" {
#include "xrt/platform/internal/pages.h"
}

namespace xrt_testing {
namespace {

#ifdef _WIN32
bool Faults(char* address) {
  MEMORY_BASIC_INFORMATION region;
  VirtualQuery(address, &region, sizeof region);
  return region.State != MEM_COMMIT || region.Protect != PAGE_READWRITE;
}
#else
// Whether a child process faults when it writes there.
bool Faults(char* address) {
  enum { kWritten, kFaulted };
  pid_t child = fork();
  if (child == 0) {
    signal(SIGSEGV, [](int) { _exit(kFaulted); });
    *static_cast<volatile char*>(address) = 1;
    _exit(kWritten);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) && WEXITSTATUS(status) == kFaulted;
}
#endif

class Pages : public testing::Test {
 protected:
  ~Pages() override { EXPECT_TRUE(xrt_pages_unmap(pages_, 3 * page_)); }

  size_t page_ = xrt_page_size();
  char* pages_ = xrt_pages_map(3 * page_);
};

TEST_F(Pages, AreAlignedAndZero) {
  ASSERT_NE(pages_, nullptr);
  EXPECT_EQ(Number(pages_) % page_, 0U);
  EXPECT_EQ(std::string(pages_, 3 * page_), std::string(3 * page_, '\0'));
}

TEST_F(Pages, AGuardCoversItsPagesAndNoOthers) {
  ASSERT_TRUE(xrt_pages_guard(pages_ + page_, page_));
  EXPECT_FALSE(Faults(pages_ + page_ - 1));
  EXPECT_TRUE(Faults(pages_ + page_));
  EXPECT_TRUE(Faults(pages_ + 2 * page_ - 1));
  EXPECT_FALSE(Faults(pages_ + 2 * page_));
}

TEST_F(Pages, StayUsableOnceDiscardedAndTheirNeighboursAreKept) {
  memset(pages_, 'x', 3 * page_);
  xrt_pages_discard(pages_ + page_, page_);
  EXPECT_FALSE(Faults(pages_ + page_));
  EXPECT_EQ(pages_[page_ - 1], 'x');
  EXPECT_EQ(pages_[2 * page_], 'x');
}

TEST_F(Pages, TooManyAreRefusedWithAReason) {
  errno = 0;
  EXPECT_EQ(xrt_pages_map(SIZE_MAX / 2 / page_ * page_), nullptr);
  EXPECT_NE(errno, 0);
}

}  // namespace
}  // namespace xrt_testing
