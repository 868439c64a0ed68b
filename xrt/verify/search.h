// The fixture of the explorer's scenarios. Three variables in the environment steer it:
//
//   XRT_EXPLORE_EXTRA        so many more deviations everywhere, or fewer, and random runs to match
//   XRT_EXPLORE_SEQUENTIAL   1 for sequentially consistent runs only
//   XRT_EXPLORE_REPLAY       "TEST: SCENARIO @ SCHEDULE", as a failure prints it: runs only that,
//                            and prints its steps

#ifndef XRT_VERIFY_SEARCH_H_
#define XRT_VERIFY_SEARCH_H_

#include <gtest/gtest.h>

#include <set>

#include "xrt/verify/explorer/explorer.h"
#include "xrt/verify/program.h"

namespace xrt_verify {

// XRT_EXPLORE_EXTRA, or 0.
int Extra();

class Explorer : public testing::Test {
 protected:
  void TearDown() override;

  // Every schedule with up to so many deviations.
  void Exhaust(const std::string& name, int deviations, const Scenario& scenario);
  void Exhaust(int deviations, const Program& program);

  // So many random schedules, with no bound.
  void AtRandom(const std::string& name, uint64_t first_seed, int runs, const Scenario& scenario);
  void AtRandom(const Program& program, uint64_t first_seed, int runs);

 private:
  void Check(const std::string& name, const Scenario& scenario,
             const std::function<Report()>& search);

  std::set<std::string> names_;
  int64_t scenarios_ = 0, runs_ = 0;
};

}  // namespace xrt_verify

#endif  // XRT_VERIFY_SEARCH_H_
