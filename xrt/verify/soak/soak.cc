#include "xrt/verify/soak/soak.h"

#include <gtest/gtest.h>

#include "xrt/xrt.h"

namespace {

int seconds = 2;

bool ReadSeconds(const std::string& argument) {
  const std::string flag = "--seconds=";
  if (argument.rfind(flag, 0) != 0) return false;
  std::istringstream number(argument.substr(flag.size()));
  return number >> seconds && number.eof() && seconds >= 0;
}

}  // namespace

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
  if (argc > 2 || (argc == 2 && !ReadSeconds(argv[1]))) {
    std::cerr << "usage: soak_test [--seconds=N], where N is a whole number, for each soak\n";
    return 2;
  }
  int status = RUN_ALL_TESTS();
  std::string filter = GTEST_FLAG_GET(filter);
  if (filter == "*" || testing::UnitTest::GetInstance()->test_to_run_count() > 0) return status;
  std::cerr << "FAILED: no test matches " << filter << "\n";
  return 1;
}
