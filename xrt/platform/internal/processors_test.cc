#include "xrt/platform/internal/processors.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace {

// With these files in the place of the system's.
size_t ProcessorsWith(const std::map<std::string, std::string>& files) {
  std::filesystem::path root = testing::TempDir() + "/root";
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  size_t count = xrt_usable_processors(root.c_str());
  std::filesystem::remove_all(root);
  return count;
}

TEST(Processors, AControlGroupsQuotaLimitsThem) {
  size_t all = ProcessorsWith({});
  ASSERT_GE(all, 1U);
#ifdef XRT_PORTABLE
  GTEST_SKIP() << "the portable back end knows no quotas";
#endif
  auto version_2 = [](const char* own, const char* parents) {
    return ProcessorsWith({{"proc/self/cgroup", "0::/a/b\n"},
                           {"sys/fs/cgroup/a/b/cpu.max", own},
                           {"sys/fs/cgroup/a/cpu.max", parents}});
  };
  EXPECT_EQ(version_2("max 100000\n", "nonsense"), all);
  EXPECT_EQ(version_2("1000 100000\n", "max 100000\n"), 1U);
  EXPECT_EQ(version_2("max 100000\n", "100000 100000\n"), 1U);
  EXPECT_EQ(version_2("150000 100000\n", ""), std::min<size_t>(all, 2));

  auto version_1 = [](const char* groups, const char* quota) {
    return ProcessorsWith({{"proc/self/cgroup", groups},
                           {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota},
                           {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}});
  };
  EXPECT_EQ(version_1("5:memory:/\n4:cpuacct,cpu:/outside/the/container\n", "50000\n"), 1U);
  EXPECT_EQ(version_1("4:cpu:/\n", "-1\n"), all);
  EXPECT_EQ(version_1("4:cpuset:/\nnonsense\n", "50000\n"), all);
}

}  // namespace
