#include <linux/capability.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "xrt/testing/process.h"

namespace xrt_testing {
namespace {

namespace fs = std::filesystem;

TEST(Hello, Greets) {
  Process::Result result = Process("examples/hello").Finish();
  EXPECT_EQ(result.out, "Hello,\nworld!\n");
  EXPECT_EQ(result.status, 0);
}

TEST(Sieve, PrintsThePrimes) {
  Process::Result result = Process("examples/sieve 30").Finish();
  EXPECT_EQ(result.out, "2\n3\n5\n7\n11\n13\n17\n19\n23\n29\n");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(Process("examples/sieve -5").Finish().status, 2);
}

class Wc : public testing::Test {
 protected:
  Wc() { fs::create_directories(root_ / "sub"); }
  ~Wc() override { fs::remove_all(root_); }

  void Write(const std::string& name, const std::string& text) {
    std::ofstream(root_ / name) << text;
  }
  std::string Command() const { return "examples/wc '" + root_.string() + "'"; }

  fs::path root_ = fs::path(testing::TempDir()) / "some files";
};

TEST_F(Wc, CountsRegularFilesAndFollowsNoLinks) {
  Write("a", "one two\n\tthree");
  Write("empty", "");
  Write("sub/long", std::string(70000, 'x') + " y\n");  // One word, across two reads.
  for (int i = 0; i < 600; i++) Write("sub/" + std::to_string(i), "w\n");
  fs::create_symlink("a", root_ / "link");
  fs::create_directory_symlink("..", root_ / "sub/loop");
  ASSERT_EQ(mkfifo((root_ / "pipe").c_str(), 0600), 0);
  Process::Result result = Process(Command()).Finish();
  EXPECT_EQ(result.out, "602 605 71217 total\n");
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(result.status, 0);
}

TEST_F(Wc, CountsALinkOrAPipeThatIsAnArgument) {
  Write("sub/a", "one two\n");
  fs::create_symlink("sub/a", root_ / "file");
  fs::create_directory_symlink("sub", root_ / "folder");
  fs::create_symlink("nowhere", root_ / "dangling");
  ASSERT_EQ(mkfifo((root_ / "pipe").c_str(), 0600), 0);
  auto count = [&](const char* name) { return Process(Command() + "/" + name).Finish(); };
  EXPECT_EQ(count("file").out, "1 2 8 total\n");
  for (const char* name : {"folder", "folder/", "folder//", "sub/"}) {
    EXPECT_EQ(count(name).out, "1 2 8 total\n") << name;
  }
  EXPECT_TRUE(Contains(count("dangling").err, "dangling: No such file"));
  Process wc(Command() + "/pipe");
  Write("pipe", "three\n");
  EXPECT_EQ(wc.Finish().out, "1 1 6 total\n");
}

TEST_F(Wc, StopsOnCtrlCWhileAPipeIsSilent) {
  ASSERT_EQ(mkfifo((root_ / "pipe").c_str(), 0600), 0);
  Process wc(Command() + "/pipe");
  std::ofstream writer(root_ / "pipe");  // Opens once wc has.
  wc.Interrupt();
  EXPECT_EQ(wc.Finish().status, 130);
}

TEST_F(Wc, ShowsANameAsText) {
  EXPECT_EQ(Process("examples/wc 'größe\x1b[2J\xc2\x9b\x9b\n\\x0a'").Finish().err,
            R"(wc: größe\x1b[2J\xc2\x9b\x9b\x0a\\x0a: No such file or directory)"
            "\n");
}

TEST_F(Wc, ResolvesRelativePathsWhereBazelWasInvoked) {
  Write("sub/a", "one\n");
  setenv("BUILD_WORKING_DIRECTORY", root_.c_str(), 1);
  EXPECT_EQ(Process("examples/wc sub").Finish().out, "1 1 4 total\n");
  unsetenv("BUILD_WORKING_DIRECTORY");
}

TEST_F(Wc, NamesWhatItCannotReadAndCountsTheRest) {
  Write("open", "one\n");
  Write("secret", "two\n");
  fs::permissions(root_ / "secret", fs::perms::none);
  fs::permissions(root_ / "sub", fs::perms::none);
  Process::Result result = Process(Command() + " missing", [] {
                             // Root can read anything, unless it gives that up.
                             prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
                             prctl(PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH);
                           }).Finish();
  fs::permissions(root_ / "sub", fs::perms::owner_all);
  EXPECT_TRUE(Contains(result.err, "some files/secret: Permission denied")) << result.err;
  EXPECT_TRUE(Contains(result.err, "some files/sub: Permission denied")) << result.err;
  EXPECT_TRUE(Contains(result.err, "wc: missing: No such file")) << result.err;
  EXPECT_EQ(result.out, "1 1 4 total\n");
  EXPECT_EQ(result.status, 1);
}

TEST_F(Wc, ShowsProgressOnATerminalAndStopsOnCtrlC) {
  for (int i = 0; i < 300; i++) {  // More than the queue holds, and each too long to finish.
    Write(std::to_string(i), "");
    fs::resize_file(root_ / std::to_string(i), uintmax_t{1} << 40);
  }
  int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  const char* name = ptsname(terminal);
  Process wc(Command(), [name] { dup2(open(name, O_WRONLY | O_NOCTTY), STDERR_FILENO); });
  EXPECT_TRUE(Contains(ReadThrough(terminal, ','), "0 files,"));
  wc.Interrupt();
  EXPECT_TRUE(Contains(ReadThrough(terminal), "the totals are partial"));
  Process::Result result = wc.Finish();
  EXPECT_TRUE(Contains(result.out, " total\n"));
  EXPECT_EQ(result.status, 130);
  close(terminal);
}

TEST_F(Wc, NeedsAPath) { EXPECT_EQ(Process("examples/wc").Finish().status, 2); }

}  // namespace
}  // namespace xrt_testing
