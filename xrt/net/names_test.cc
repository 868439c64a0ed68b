// Names, with a stand-in for the resolver, and what becomes of their several addresses.

#include <arpa/inet.h>
#include <netdb.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "xrt/cosched/sim.h"
#include "xrt/testing/net.h"
#include "xrt/testing/task.h"

namespace {

// What the stand-in answers: numeric hosts, each with its own port.
struct Answer {
  std::string host;
  int port;
};

struct {
  std::mutex mutex;
  std::vector<Answer> answers;
  int failure;
  xrt_testing::Gate* gate;
  bool lacks_ipv6;
  bool binds_to_target;
  std::set<int> threads;  // Those that it has run on.
} stand_in;

std::atomic<int> lookups;
thread_local std::vector<int> dialled_ports;
thread_local std::vector<xdeadline> dialled_at;
thread_local sockaddr_storage last_bound;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {
decltype(getaddrinfo) __real_getaddrinfo;
decltype(socket) __real_socket;
decltype(connect) __real_connect;
decltype(bind) __real_bind;

int __wrap_getaddrinfo(const char* host, const char* port, const addrinfo* hints, addrinfo** list) {
  std::lock_guard<std::mutex> lock(stand_in.mutex);
  lookups++;
  if (!xrtCoCurrent()) stand_in.threads.insert(xrt_testing::ThreadId());
  if (stand_in.gate) stand_in.gate->Wait();
  if (stand_in.failure) return stand_in.failure;
  if (std::string(host) == "localhost") return __real_getaddrinfo(host, port, hints, list);
  for (const Answer& each : stand_in.answers) {
    std::string service = each.port ? std::to_string(each.port) : port;
    if (__real_getaddrinfo(each.host.c_str(), service.c_str(), hints, list) != 0) abort();
    list = &(*list)->ai_next;
  }
  return 0;
}

int __wrap_socket(int family, int type, int protocol) {
  if (family != AF_INET6 || !stand_in.lacks_ipv6) return __real_socket(family, type, protocol);
  errno = EAFNOSUPPORT;
  return -1;
}

int __wrap_connect(int fd, const sockaddr* address, socklen_t size) {
  int port = ntohs(reinterpret_cast<const sockaddr_in*>(address)->sin_port);
  if (std::find(dialled_ports.begin(), dialled_ports.end(), port) == dialled_ports.end()) {
    dialled_ports.push_back(port);
    dialled_at.push_back(xrtMonotonicNow());
  }
  if (stand_in.binds_to_target) __real_bind(fd, address, size);
  return __real_connect(fd, address, size);
}

// A listener on every interface would be open to other machines, so it gets a loopback address: for
// IPv6 one that stands for IPv4's, which only a socket that serves both may have.
int __wrap_bind(int fd, const sockaddr* address, socklen_t size) {
  sockaddr_storage copy = {};
  memcpy(&copy, address, size);
  last_bound = copy;
  auto* ipv4 = reinterpret_cast<sockaddr_in*>(&copy);
  auto* ipv6 = reinterpret_cast<sockaddr_in6*>(&copy);
  if (copy.ss_family == AF_INET && !ipv4->sin_addr.s_addr)
    ipv4->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (copy.ss_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&ipv6->sin6_addr)) {
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &ipv6->sin6_addr);
  }
  return __real_bind(fd, reinterpret_cast<sockaddr*>(&copy), size);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace xrt_testing {
namespace {

class Names : public LeaksNoDescriptor<SpellingTest<Where>> {
 protected:
  ~Names() override {
    std::lock_guard<std::mutex> lock(stand_in.mutex);
    stand_in.failure = 0;
    stand_in.lacks_ipv6 = stand_in.binds_to_target = false;
  }

 public:
  // Valgrind takes what libc keeps for a thread that is still there for a leak.
  static void TearDownTestSuite() {
    for (int thread : stand_in.threads) WaitUntil([=] { return !ThreadExists(thread); });
  }

  static void Resolve(std::vector<Answer> answers) {
    stand_in.answers = std::move(answers);
    dialled_ports.clear();
    dialled_at.clear();
  }
};
INSTANTIATE_TEST_SUITE_P(, Names, testing::ValuesIn(kBothPlaces), ByName());

// A port that never answers, since its backlog is full.
struct Silent {
  explicit Silent(const std::string& address = "127.0.0.1:0")
      : listener(Listen(address)),
        filler((listen(listener.Lend(), 0), Dial(xrtNetLocalAddress(listener)))) {
    AwaitEvent(listener.Lend(), POLLIN);
  }
  int port() const { return xrtNetPort(listener); }
  Socket listener, filler;
};

// A port that refuses, and that nobody else can take meanwhile.
struct Refusing {
  Refusing(int family = AF_INET) : holder(socket(family, SOCK_STREAM, 0)) {
    sockaddr_in6 ipv6 = {AF_INET6, 0, 0, in6addr_loopback, 0};
    Loopback ipv4;
    sockaddr* address = family == AF_INET ? ipv4.get() : reinterpret_cast<sockaddr*>(&ipv6);
    socklen_t size = family == AF_INET ? sizeof ipv4 : sizeof ipv6;
    EXPECT_TRUE(bind(holder, address, size) == 0 && getsockname(holder, address, &size) == 0);
    port = ntohs(family == AF_INET ? ipv4.sin_port : ipv6.sin6_port);
  }
  Descriptor holder;
  int port;
};

TEST_P(Names, ANameIsResolvedOnAnotherThreadAndANumberNotAtAll) {
  Run([] {
    lookups = 0;
    Connection numeric;
    EXPECT_EQ(lookups, 0);
    Socket listener = Listen("localhost:0");
    std::string port = ":" + std::to_string(xrtNetPort(listener));
    EXPECT_EQ(xrtNetLocalAddress(listener), "127.0.0.1" + port);
    EXPECT_EQ(xrtNetPeerAddress(Dial("localhost" + port)), "127.0.0.1" + port);
    EXPECT_EQ(xrtNetPeerAddress(Dial(port)), "127.0.0.1" + port);
    EXPECT_EQ(lookups, 2);
    EXPECT_TRUE(!stand_in.threads.empty() && !stand_in.threads.count(xrt_testing::ThreadId()));
  });
}

TEST_P(Names, AFailedLookupNamesItsStep) {
  Run([] {
    for (int failure : {EAI_NONAME, EAI_AGAIN, EAI_FAIL, EAI_MEMORY}) {
      stand_in.failure = failure;
      EXPECT_EQ(xrtNetDial("stand.in:1", Socket().out(), kNever, nullptr), XWAIT_ERROR);
      EXPECT_TRUE(Contains(LastError(), "resolve the name")) << LastError();
      EXPECT_EQ(xrtErrorCode(xrtGetError()), failure == EAI_MEMORY  ? ENOMEM
                                             : failure == EAI_AGAIN ? EAGAIN
                                                                    : 0);
      EXPECT_FAILS(xrtNetListen("stand.in:0"), nullptr, XERR_IO);
    }
  });
}

TEST_P(Names, ADialLeavesASlowResolverBehind) {
  int64_t before = LiveBlocks();
  for (bool by_token : {false, true}) {
    Gate gate;
    Token token;
    Resolve({{"127.0.0.1", 1}});
    stand_in.gate = &gate;
    int64_t with_token = LiveBlocks();
    Thread dialler = Start([&] {
      EXPECT_EQ(
          xrtNetDial("stand.in:1", Socket().out(), by_token ? kNever : xrtDeadlineAfter(20), token),
          by_token ? XWAIT_CANCELLED : XWAIT_TIMEOUT);
    });
    if (by_token) gate.AwaitWaiters(1), xrtCancelRequest(token);
    dialler.Join();
    gate.Open();
    WaitUntil([=] { return LiveBlocks() == with_token; });
    std::lock_guard<std::mutex> lock(stand_in.mutex);
    stand_in.gate = nullptr;
  }
  EXPECT_EQ(LiveBlocks(), before);
}

TEST_P(Names, NothingCancelsTheLookupOfAListener) {
  Resolve({{"::1", 0}, {"127.0.0.1", 0}});
  Run([] {
    if (xrtCoCurrent()) xrtCoCancel(xrtCoCurrent());
    EXPECT_TRUE(Contains(xrtNetLocalAddress(Listen("stand.in:0")), "127.0.0.1:"));
    EXPECT_TRUE(!xrtCoCurrent() || xrtCoYield() == XWAIT_CANCELLED);
  });
}

TEST_P(Names, AListenerPassesOverAMissingAddressButNotOneInUse) {
  Socket taken = Listen();
  Run([&] {
    Resolve({{"192.0.2.1", 0}, {"127.0.0.1", 0}});  // A bind sends nothing anywhere.
    EXPECT_TRUE(Contains(xrtNetLocalAddress(Listen("stand.in:0")), "127.0.0.1:"));
    Resolve({{"127.0.0.1", xrtNetPort(taken)}, {"127.0.0.2", 0}});
    EXPECT_FAILS(xrtNetListen("stand.in:0"), nullptr, XERR_IO);
  });
}

TEST_P(Names, WithNoHostAListenerTakesBothFamiliesOrTheOneThatThereIs) {
  for (bool lacks_ipv6 : {!HasIpv6(), true}) {
    stand_in.lacks_ipv6 = lacks_ipv6;
    Run([&] {
      Socket listener = Listen(":0"), udp(xrtNetListenUdp(":0")), client;
      EXPECT_EQ(last_bound.ss_family, lacks_ipv6 ? AF_INET : AF_INET6);
      const char zeroes[20] = {};  // The port and the address.
      EXPECT_EQ(
          memcmp(reinterpret_cast<sockaddr*>(&last_bound)->sa_data, zeroes, lacks_ipv6 ? 6 : 20),
          0);
      Connection both(listener);
      EXPECT_STREQ(xrtNetPeerAddress(both.far), xrtNetLocalAddress(both.near));
      EXPECT_EQ(xrtNetListen("[::]:0"), nullptr);  // It is for IPv6 alone: see __wrap_bind().

      Resolve({{"::1", 0}, {"127.0.0.1", 0}});
      std::string name = "stand.in:" + std::to_string(xrtNetPort(udp));
      ASSERT_EQ(xrtNetDialUdp(name.c_str(), client.out(), kNever, nullptr), XWAIT_OK);
      Send(client, "");
      xnetdatagram got;
      EXPECT_EQ(xrtNetRecvFrom(udp, nullptr, 0, &got, kNever, nullptr), XWAIT_OK);
      EXPECT_STREQ(got.From, xrtNetLocalAddress(client));
      name = "stand.in:" + std::to_string(xrtNetPort(client));
      for (const char* to : {static_cast<const char*>(got.From), name.c_str()}) {
        EXPECT_EQ(xrtNetSendTo(udp, "x", 1, to, kNever, nullptr), XWAIT_OK);
        EXPECT_EQ(Receive(client), "x");
      }
    });
  }
}

TEST_P(Names, AnAddressThatDoesNotAnswerHoldsUpTheNextForAQuarterOfASecond) {
  Silent silent;
  Refusing refusing;
  Socket listener = Listen();
  Run([&] {
    Resolve({{"127.0.0.1", silent.port()},
             {"127.0.0.1", refusing.port},
             {"127.0.0.1", xrtNetPort(listener)}});
    EXPECT_STREQ(xrtNetPeerAddress(Dial("stand.in:1")), xrtNetLocalAddress(listener));
    ASSERT_EQ(dialled_ports,
              (std::vector<int>{silent.port(), refusing.port, xrtNetPort(listener)}));
    EXPECT_GE(dialled_at[1] - dialled_at[0], 250 * kMillisecond);
  });
}

TEST_P(Names, AnEarlierAttemptGoesOnAndMayStillWin) {
  Silent slow, silent;
  Thread dialler = Start([&] {
    Resolve({{"127.0.0.1", slow.port()}, {"127.0.0.1", silent.port()}});
    EXPECT_STREQ(xrtNetPeerAddress(Dial("stand.in:1")), xrtNetLocalAddress(slow.listener));
  });
  xdeadline second_is_under_way = xrtDeadlineAfter(400);
  WaitUntil([=] { return xrtMonotonicNow() > second_is_under_way; });
  Accept(slow.listener);  // Makes room, for when the kernel repeats its request.
}

TEST_P(Names, FamiliesAreTriedInTurnAndTheErrorIsTheOneThatSaysMost) {
  if (!HasIpv6()) GTEST_SKIP() << "it needs ::1";
  Refusing ports[] = {AF_INET6, AF_INET6, AF_INET6, AF_INET, AF_INET};
  std::set<int> numbers;
  for (const Refusing& each : ports) numbers.insert(each.port);
  if (numbers.size() < std::size(ports)) GTEST_SKIP() << "both families have got the same port";
  Run([&] {
    Resolve({{"::1", ports[0].port},
             {"::1", ports[1].port},
             {"::1", ports[2].port},
             {"127.0.0.1", ports[3].port},
             {"127.0.0.1", ports[4].port}});
    EXPECT_EQ(xrtNetDial("stand.in:1", Socket().out(), kNever, nullptr), XWAIT_ERROR);
    EXPECT_EQ(dialled_ports, (std::vector<int>{ports[0].port, ports[3].port, ports[1].port,
                                               ports[4].port, ports[2].port}));
    stand_in.lacks_ipv6 = true;
    EXPECT_EQ(xrtNetDial("stand.in:1", Socket().out(), kNever, nullptr), XWAIT_ERROR);
    EXPECT_EQ(LastError(), "connect: Connection refused");
  });
}

TEST_P(Names, ASocketThatConnectsToItselfIsRefused) {
  std::string address = xrtNetLocalAddress(Listen());
  stand_in.binds_to_target = true;  // As the system may, by chance.
  Run([&] {
    EXPECT_EQ(xrtNetDial(address.c_str(), Socket().out(), kNever, nullptr), XWAIT_ERROR);
    EXPECT_EQ(errno, ECONNREFUSED);
  });
}

TEST_P(Names, LackOfMemoryForALookupFailsOnlyThatCall) {
  Socket listener = Listen();
  Resolve({{"127.0.0.1", xrtNetPort(listener)}});
  bool has_failed = true;
  for (int nth = 0; has_failed; nth++) {
    Run([&] {
      FailAllocation failure(nth);
      xwaitresult result = xrtNetDial("stand.in:1", Socket().out(), kNever, nullptr);
      has_failed = failure.happened();
      EXPECT_TRUE(has_failed ? result == XWAIT_ERROR && FailedWith(XERR_MEMORY)
                             : result == XWAIT_OK);
    });
  }
}

TEST(ManyAddresses, EachIsTriedWithAtMostEightUnderWay) {
  Silent silent;
  Socket listener = Listen();
  stand_in.answers.assign(20, {"127.0.0.1", silent.port()});
  stand_in.answers.push_back({"127.0.0.1", xrtNetPort(listener)});
  Scheduler sim(xrtCoSchedCreateSim(1));
  int before = OpenDescriptors();
  sim.Spawn([&] {
    xdeadline start = xrtMonotonicNow();
    EXPECT_STREQ(xrtNetPeerAddress(Dial("stand.in:1")), xrtNetLocalAddress(listener));
    EXPECT_EQ(xrtMonotonicNow() - start, 20 * 250 * kMillisecond);
  });
  sim.Spawn([&] {
    xrtCoSleep(4100);
    EXPECT_EQ(OpenDescriptors(), before + 8 + 2);  // Two are the poller's.
  });
  sim.Run();
}

}  // namespace
}  // namespace xrt_testing
