// What the tests of the C++ layer share.

#ifndef XRT_CXX_TESTING_TESTING_H_
#define XRT_CXX_TESTING_TESTING_H_

#include <gtest/gtest.h>

#include <atomic>
#include <ostream>
#include <utility>

#include "xrt/cxx/cxx.h"

namespace xrt {

inline void PrintTo(Status status, std::ostream* out) { *out << status.message(); }

}  // namespace xrt

namespace xrt_testing {

// A move-only value with no default constructor, which counts the objects that are alive.
class Tracked {
 public:
  static constexpr int kMovedFrom = -1;
  static inline std::atomic<int> alive{0};

  explicit Tracked(int number) : number_(number) { alive++; }
  Tracked(Tracked&& other) noexcept : Tracked(std::exchange(other.number_, kMovedFrom)) {}
  Tracked& operator=(Tracked&& other) noexcept {
    number_ = std::exchange(other.number_, kMovedFrom);
    return *this;
  }
  ~Tracked() {
    EXPECT_EQ(self_, this) << "it was copied as bytes, or destroyed twice";
    self_ = nullptr;
    alive--;
  }

  int number() const { return number_; }

 private:
  int number_;
  Tracked* self_ = this;
};

class CxxTest : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(Tracked::alive, 0); }
};

inline xrt::Token CancelledToken() {
  xrt::Token token;
  token.cancel();
  return token;
}

}  // namespace xrt_testing

#endif  // XRT_CXX_TESTING_TESTING_H_
