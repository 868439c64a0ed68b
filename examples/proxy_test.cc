#include <filesystem>
#include <fstream>
#include <sstream>

#include "xrt/testing/net.h"
#include "xrt/testing/process.h"

namespace xrt_testing {
namespace {

class Proxy {
 public:
  explicit Proxy(
      const std::string& target, const std::function<void()>& prepare = [] {})
      : process_("examples/proxy 127.0.0.1:0 " + target, prepare) {
    std::string line = process_.ReadLine();
    address_ = "127.0.0.1:" + std::to_string(std::stoi(line.substr(line.rfind(':') + 1)));
  }
  const std::string& address() const { return address_; }
  const Process& process() const { return process_; }

  // Returns what it has complained of.
  std::string Stop() const {
    process_.Interrupt();
    Process::Result result = process_.Finish();
    EXPECT_EQ(result.status, 0);
    return result.err;
  }

 private:
  Process process_;
  std::string address_;
};

// Starts one of the machine's own programs, and so with no emulator. bazelw brings them.
Process StartTool(const std::string& command) {
  const char* tools = getenv("XRT_TOOLS");
  return Process((tools ? tools + std::string("/bin/") : "") + command,
                 [] { unsetenv("XRT_RUNNER"); });
}

std::string Contents(const std::string& path) {
  std::ostringstream all;
  all << std::ifstream(path, std::ios::binary).rdbuf();
  return all.str();
}

TEST(Proxy, CurlGetsRealFilesThroughItFromAnHttpServer) {
  std::string served = testing::TempDir() + "served/", fetched = testing::TempDir() + "fetched/";
  std::filesystem::create_directories(served);
  std::filesystem::create_directories(fetched);
  std::filesystem::copy_file("examples/proxy", served + "program");
  std::filesystem::copy_file("examples/proxy.c", served + "source");
  std::ofstream(served + "empty").flush();
  std::ofstream(served + "large") << Flood();

  Process http =
      StartTool("python3 -u -m http.server --bind 127.0.0.1 --directory " + served + " 0");
  std::string line = http.ReadLine();
  ASSERT_TRUE(Contains(line, " port ")) << http.Finish().err;
  Proxy proxy("127.0.0.1:" + std::to_string(std::stoi(line.substr(line.find(" port ") + 6))));
  Process::Result curl =
      StartTool(
          "curl -q --silent --show-error --fail --noproxy '*' --parallel --parallel-immediate "
          "'http://" +
          proxy.address() + "/{program,source,empty,large}' -o '" + fetched + "#1'")
          .Finish();
  EXPECT_EQ(curl.status, 0) << curl.err;
  for (const char* name : {"program", "source", "empty", "large"}) {
    EXPECT_TRUE(std::filesystem::exists(fetched + name) &&
                Contents(fetched + name) == Contents(served + name))
        << name;
  }
  EXPECT_EQ(proxy.Stop(), "");
  http.Signal(SIGKILL);
  http.Finish();
}

TEST(Proxy, PassesOnAHalfCloseFromEitherEndAndAReset) {
  Socket target = Listen();
  Proxy proxy(xrtNetLocalAddress(target));
  for (bool client_is_first : {true, false}) {
    Socket client = Dial(proxy.address()), server = Accept(target);
    xsocket *first = client_is_first ? client : server, *second = client_is_first ? server : client;
    Send(first, "question");
    xrtNetShutdown(first);
    EXPECT_EQ(ReceiveAll(second), "question");
    Send(second, "answer");
    xrtNetShutdown(second);
    EXPECT_EQ(ReceiveAll(first), "answer");
  }
  Socket client = Dial(proxy.address()), server = Accept(target);
  Send(server, "half");
  EXPECT_EQ(Receive(client), "half");
  xrtNetAbort(server);
  EXPECT_FAILS(Receive(client), "<error>", XERR_IO);
  EXPECT_EQ(proxy.Stop(), "");
}

TEST(Proxy, SurvivesADeadTarget) {
  std::string address = UnixAddress();
  Proxy proxy(address);
  EXPECT_EQ(Receive(Dial(proxy.address())), "<end>");
  Socket target = Listen(address), client = Dial(proxy.address());
  Send(Accept(target), "back");
  EXPECT_EQ(ReceiveAll(client), "back");
  client.Reset();
  EXPECT_TRUE(Contains(proxy.Stop(), "connect: Connection refused"));
}

TEST(Proxy, SurvivesRunningOutOfDescriptors) {
  if (getenv("XRT_RUNNER")) GTEST_SKIP() << "the runner needs descriptors of its own";
  Socket target = Listen();
  Proxy proxy(xrtNetLocalAddress(target), [] {
    rlimit few = {24, 24};
    setrlimit(RLIMIT_NOFILE, &few);
  });
  Socket client = Dial(proxy.address()), server = Accept(target);
  std::vector<Socket> crowd;
  crowd.reserve(40);
  for (int i = 0; i < 40; i++) crowd.push_back(Dial(proxy.address()));
  EXPECT_TRUE(Contains(proxy.process().ReadErrorLine(), "Too many open files"));
  Send(client, "still");
  EXPECT_EQ(Receive(server), "still");

  crowd.clear();
  Thread greeter([&] {
    for (Socket each; xrtNetAccept(target, each.out(), kNever, nullptr) == XWAIT_OK; each.Reset()) {
      Send(each, "hello");
    }
  });
  WaitUntil([&] { return Receive(Dial(proxy.address())) == "hello"; });
  client.Reset();
  server.Reset();
  xrtNetClose(target);
  proxy.Stop();
}

TEST(Proxy, OnSigtermItStopsAcceptingLetsConnectionsFinishAndCutsOffTheRest) {
  Socket target = Listen();
  std::string address = UnixAddress();  // Unlike a port, nobody else gets it afterwards.
  Process proxy("examples/proxy " + address + " " + xrtNetLocalAddress(target));
  EXPECT_EQ(proxy.ReadLine(), "listening on " + address + "\n");
  Socket client = Dial(address), server = Accept(target);
  Socket endless = Dial(address), its_server = Accept(target);
  proxy.Signal(SIGTERM);
  WaitUntil(
      [&] { return xrtNetDial(address.c_str(), Socket().out(), kNever, nullptr) == XWAIT_ERROR; });
  Send(server, "last words");
  server.Reset();
  EXPECT_EQ(ReceiveAll(client), "last words");
  EXPECT_EQ(proxy.Finish().status, 0);
  EXPECT_FAILS(Receive(its_server), "<error>", XERR_IO);
}

TEST(Proxy, ItsTableOfDescriptorsHasGrownBeforeItsThreadsStart) {
#if defined(XRT_PORTABLE) || defined(XRT_THREAD_SANITIZER)
  GTEST_SKIP() << "it needs the Linux back end, and no thread before the library's";
#endif
  if (getenv("XRT_RUNNER")) GTEST_SKIP() << "the table is the runner's";
  rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  Proxy proxy(UnixAddress());
  std::string status = Contents("/proc/" + std::to_string(proxy.process().id()) + "/status");
  EXPECT_GE(std::stoul(status.substr(status.find("FDSize:") + 7)),
            std::min<rlim_t>(limit.rlim_cur, 16384));
  proxy.Stop();
}

TEST(Proxy, RefusesBadArguments) {
  EXPECT_EQ(Process("examples/proxy").Finish().status, 2);
  Process::Result result = Process("examples/proxy 127.0.0.1:0 http://localhost:80").Finish();
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(Contains(result.err, "is a URL")) << result.err;
}

}  // namespace
}  // namespace xrt_testing
