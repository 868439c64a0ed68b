#include "xrt/verify/soak/soak.h"

#include <gtest/gtest.h>

#include "xrt/xrt.h"

namespace {
int seconds = 2;
}

void xrt_testing::Soak(size_t (*play)(uint64_t seed)) {
  xdeadline end = xrtDeadlineAfter(seconds * INT64_C(1000));
  size_t rounds = 0, items = 0;
  do {
    items += play(rounds++);
  } while (xrtMonotonicNow() < end && !testing::Test::HasFailure());
  std::cout << rounds << " rounds, " << items << " items\n";
  EXPECT_GT(items, 0U);
}

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  char excess;
  if (argc > 2 ||
      (argc == 2 && (sscanf(argv[1], "--seconds=%d%c", &seconds, &excess) != 1 || seconds < 0))) {
    std::cerr << "usage: soak_test [--seconds=N], where N is a whole number, for each soak\n";
    return 2;
  }
  return RUN_ALL_TESTS();
}
