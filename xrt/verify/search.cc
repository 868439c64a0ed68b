#include "xrt/verify/search.h"

#include <unistd.h>

#include <cstring>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name.
extern "C" const char __executable_start[];

namespace xrt_verify {
namespace {

int extra;
const char* replay;  // Or null.
bool has_replayed;
std::string settings;  // The other variables, which a replay needs too.

// Each step is followed by its place in the source, and the calls that were inlined around it.
void PrintTrace(const std::vector<Step>& trace) {
  for (const Step& step : trace) {
    std::cout << "party " << step.party << ": " << step.text << '\n' << std::flush;
    if (!step.caller) continue;
    std::ostringstream command;
    command << "addr2line -fips -e /proc/" << getpid() << "/exe " << std::hex
            << static_cast<const char*>(step.caller) - __executable_start - 1
            << " | sed 's/^ */    /'";
    // NOLINTNEXTLINE(bugprone-command-processor): the command has only numbers put into it.
    if (system(command.str().c_str()) != 0) return;
  }
}

// The variable's value, or 0 if it is not set. Exits unless it is from `least` to `most`.
int ReadNumber(const char* variable, int least, int most) {
  const char* text = getenv(variable);
  if (!text) return 0;
  std::istringstream words(text);
  int number;
  if (words >> number && words.eof() && number >= least && number <= most) {
    settings += std::string(variable) + "=" + text + " ";
    return number;
  }
  std::cerr << variable << " must be a number from " << least << " to " << most << ", and is '"
            << text << "'\n";
  exit(2);
}

void ReadEnvironment() {
  const std::set<std::string> known = {"XRT_EXPLORE_EXTRA", "XRT_EXPLORE_REPLAY",
                                       "XRT_EXPLORE_SEQUENTIAL"};
  for (char** each = environ; *each; each++) {
    std::string name(*each, strcspn(*each, "="));
    if (name.rfind("XRT_EXPLORE", 0) != 0 || known.count(name)) continue;
    std::cerr << name << " is none of " << testing::PrintToString(known) << "\n";
    exit(2);
  }
  replay = getenv("XRT_EXPLORE_REPLAY");
  extra = ReadNumber("XRT_EXPLORE_EXTRA", -9, 9);
  if (ReadNumber("XRT_EXPLORE_SEQUENTIAL", 0, 1)) ForbidStalePlaces();
}

}  // namespace

int Extra() { return extra; }

void Explorer::TearDown() {
  if (!replay) std::cout << scenarios_ << " scenarios, " << runs_ << " schedules\n";
}

void Explorer::Exhaust(const std::string& name, int deviations, const Scenario& scenario) {
  Check(name, scenario, [&] { return Explore(scenario, std::max(0, deviations + extra)); });
}

void Explorer::Exhaust(int deviations, const Program& program) {
  names_.erase(program.Name());  // Programs of one name are the same.
  Exhaust(program.Name(), deviations, [&] { program.Run(); });
}

void Explorer::AtRandom(const std::string& name, uint64_t first_seed, int runs,
                        const Scenario& scenario) {
  // Each deviation fewer makes an exhaustive search about ten times shorter, so this follows.
  for (int fewer = extra; fewer < 0; fewer++) runs = (runs + 9) / 10;
  Check(name, scenario, [&] { return Sample(scenario, first_seed, runs); });
}

void Explorer::AtRandom(const Program& program, uint64_t first_seed, int runs) {
  names_.erase(program.Name());
  AtRandom(program.Name(), first_seed, runs, [&] { program.Run(); });
}

void Explorer::Check(const std::string& name, const Scenario& scenario,
                     const std::function<Report()>& search) {
  ASSERT_TRUE(names_.insert(name).second && name.find('\'') == std::string::npos)
      << "for a replay, a scenario needs a name of its own with no apostrophe: " << name;
  std::string prefix = testing::UnitTest::GetInstance()->current_test_info()->name();
  prefix = "Explorer." + prefix + ": " + name + " @ ";
  if (HasFailure() || has_replayed || (replay && std::string(replay).rfind(prefix, 0) != 0)) return;
  has_replayed = replay != nullptr;
  Report report = replay ? Replay(scenario, replay + prefix.size()) : search();
  PrintTrace(report.trace);
  scenarios_++;
  runs_ += report.runs;
  if (report.failure.empty() && replay) std::cout << "this schedule does not fail\n";
  if (report.failure.empty()) return;
  ASSERT_FALSE(report.is_misfit) << "XRT_EXPLORE_REPLAY: " << report.failure;
  ADD_FAILURE() << "found: " << report.failure << "\n"
                << settings << "XRT_EXPLORE_REPLAY='" << prefix << report.schedule << "'";
}

}  // namespace xrt_verify

int main(int argc, char** argv) {
  using xrt_verify::replay;
  xrt_verify::ReadEnvironment();
  testing::InitGoogleTest(&argc, argv);
  if (argc > 1) {
    std::cerr << argv[1] << " is not a flag of googletest. See docs/testing.md for the rest.\n";
    return 2;
  }
  if (replay) GTEST_FLAG_SET(filter, std::string(replay, strcspn(replay, ":")));
  int status = RUN_ALL_TESTS();
  if (replay && !xrt_verify::has_replayed) {
    std::cerr << "FAILED: XRT_EXPLORE_REPLAY names no scenario. It should read "
              << "'TEST: SCENARIO @ SCHEDULE', and is '" << replay << "'\n";
    return 1;
  }
  std::string filter = GTEST_FLAG_GET(filter);
  if (filter == "*" || testing::UnitTest::GetInstance()->test_to_run_count() > 0) return status;
  std::cerr << "FAILED: no test matches " << filter << "\n";
  return 1;
}
