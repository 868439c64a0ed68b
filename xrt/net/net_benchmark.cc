// Round trips of 64 bytes over TCP on loopback, with both ends in this process.

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "xrt/bench/bench.h"
#include "xrt/xrt.h"

namespace xrt_bench {
namespace {

constexpr size_t kSize = 64, kRoom = 1024, kTrips = 10000;
constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

void Require(bool condition) {
  if (condition) return;
  fprintf(stderr, "failed: %s\n", xrtErrorMessage(xrtGetError()));
  abort();
}

// Connections that last for one measurement. The clients' ends are the even ones.
struct Connections {
  explicit Connections(size_t count) : ends(2 * count) {
    xsocket* listener = xrtNetListen("127.0.0.1:0");
    for (size_t i = 0; i < ends.size(); i += 2) {
      Require(xrtNetDial(xrtNetLocalAddress(listener), &ends[i], kNever, nullptr) == XWAIT_OK &&
              xrtNetAccept(listener, &ends[i + 1], kNever, nullptr) == XWAIT_OK);
    }
    xrtNetDestroy(listener);
  }
  ~Connections() { std::for_each(ends.begin(), ends.end(), xrtNetDestroy); }

  int Handle(size_t end) const {
    int fd;
    Require(xrtNetLend(ends[end], &fd));
    return fd;
  }

  std::vector<xsocket*> ends;
};

// One end's share of the round trips. A server's reads have a deadline, as real ones do.
struct End {
  xsocket* socket;
  int fd;
  bool is_client;
  size_t trips;

  template <typename Read, typename Write>
  void Talk(Read read, Write write) const {
    char buffer[kRoom] = {};
    for (size_t i = 0; i < trips; i++) {
      if (is_client) Require(write(buffer));
      Require(read(buffer, is_client ? kNever : xrtDeadlineAfter(60000)) == kSize);
      if (!is_client) Require(write(buffer));
    }
  }

  static void* WithSockets(void* data) {
    const End* self = static_cast<End*>(data);
    size_t done;
    self->Talk(
        [&](char* to, xdeadline limit) {
          return xrtNetRead(self->socket, to, kRoom, &done, limit, nullptr), done;
        },
        [&](char* from) {
          return xrtNetWrite(self->socket, from, kSize, &done, kNever, nullptr) == XWAIT_OK;
        });
    return nullptr;
  }

  static void* WithDescriptorCalls(void* data) {
    const End* self = static_cast<End*>(data);
    size_t done;
    self->Talk(
        [&](char* to, xdeadline limit) {
          return xrtCoFdRead(self->fd, to, kRoom, &done, limit), done;
        },
        [&](char* from) { return xrtCoFdWrite(self->fd, from, kSize, &done, kNever) == XWAIT_OK; });
    return nullptr;
  }

  static void* WithBlockingCalls(void* data) {
    const End* self = static_cast<End*>(data);
    fcntl(self->fd, F_SETFL, 0);
    self->Talk(
        [&](char* to, xdeadline) { return static_cast<size_t>(recv(self->fd, to, kRoom, 0)); },
        [&](char* from) { return send(self->fd, from, kSize, 0) == kSize; });
    return nullptr;
  }
};

std::vector<End> EndsOf(const Connections& connections) {
  std::vector<End> ends;
  size_t count = connections.ends.size();
  ends.reserve(count);
  for (size_t i = 0; i < count; i++) {
    ends.push_back({connections.ends[i], connections.Handle(i), i % 2 == 0, 2 * kTrips / count});
  }
  return ends;
}

double OnPool(xpool* pool, size_t count, xcoroproc talk) {
  Connections connections(count);
  std::vector<End> ends = EndsOf(connections);
  xgroupargs args = {};
  args.Pool = pool;
  xgroup* group = xrtGroupCreate(&args);
  double time = Nanoseconds([&] {
    for (End& end : ends) Require(xrtGroupGo(group, talk, &end, nullptr));
    xrtGroupWait(group, nullptr);
  });
  xrtGroupDestroy(group);
  return time / kTrips;
}

// The limit for anything on epoll: one read and one write for each event, and nothing else.
double OnBareEpoll(size_t count) {
  Connections connections(count);
  std::vector<End> ends = EndsOf(connections);
  int epoll = epoll_create1(0);
  char buffer[kRoom] = {};
  double time = Nanoseconds([&] {
    for (End& end : ends) {
      epoll_event request = {EPOLLIN | EPOLLET, {&end}};
      epoll_ctl(epoll, EPOLL_CTL_ADD, end.fd, &request);
      if (end.is_client) send(end.fd, buffer, kSize, 0);
    }
    epoll_event events[256];
    for (size_t left = 2 * kTrips; left > 0;) {
      for (int i = 0, ready = epoll_wait(epoll, events, std::size(events), -1); i < ready;
           i++, left--) {
        End* end = static_cast<End*>(events[i].data.ptr);
        Require(recv(end->fd, buffer, kRoom, 0) == kSize);
        if (!end->is_client || --end->trips > 0) send(end->fd, buffer, kSize, 0);
      }
    }
  });
  close(epoll);
  return time / kTrips;
}

constexpr int kRounds = 21;

void BesideBareEpoll(benchmark::State& state) {
  xpool* pool = xrtPoolCreate(1);
  size_t count = state.range(0);
  Compare(
      state, "xrt_ns", [=] { return OnPool(pool, count, End::WithSockets); }, "epoll_ns",
      [=] { return OnBareEpoll(count); }, kRounds);
  xrtPoolDestroy(pool);
}
BENCHMARK(BesideBareEpoll)->Arg(1)->Arg(100)->Iterations(1);

void BesideDescriptorCalls(benchmark::State& state) {
  xpool* pool = xrtPoolCreate(1);
  Compare(
      state, "sockets_ns", [=] { return OnPool(pool, 100, End::WithSockets); }, "descriptors_ns",
      [=] { return OnPool(pool, 100, End::WithDescriptorCalls); }, kRounds);
  xrtPoolDestroy(pool);
}
BENCHMARK(BesideDescriptorCalls)->Iterations(1);

void ThreadsBesideBlockingSockets(benchmark::State& state) {
  auto on_threads = [](xcoroproc talk) {
    Connections connection(1);
    std::vector<End> ends = EndsOf(connection);
    return Nanoseconds([&] {
             Together({[&] { talk(&ends[0]); }, [&] { talk(&ends[1]); }});
           }) /
           kTrips;
  };
  Compare(
      state, "xrt_ns", [&] { return on_threads(End::WithSockets); }, "blocking_ns",
      [&] { return on_threads(End::WithBlockingCalls); });
}
BENCHMARK(ThreadsBesideBlockingSockets)->Iterations(1);

// ---- Idle connections.

double ResidentBytes() {
  double all, resident;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

// Has a child process connect so many times, which leaves this one its descriptors.
pid_t StartIdleClients(int port, int count) {
  pid_t child = fork();
  Require(child >= 0);
  if (child != 0) return child;
  sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  for (int i = 0; i < count; i++) {
    if (connect(socket(AF_INET, SOCK_STREAM, 0), reinterpret_cast<sockaddr*>(&address),
                sizeof address) != 0)
      _exit(1);
  }
  pause();
  _exit(0);
}

// Two pools of one thread take turns. One also has a task in a read for each idle connection.
void BesideIdleConnections(benchmark::State& state) {
  constexpr int kIdle = 10000;
  rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  xpool *crowded = xrtPoolCreate(1), *empty = xrtPoolCreate(1);
  auto idle = [](void* socket) -> void* {
    char buffer[kRoom];
    size_t done;
    xrtNetRead(static_cast<xsocket*>(socket), buffer, kRoom, &done, xrtDeadlineAfter(3600000),
               nullptr);
    xrtNetDestroy(static_cast<xsocket*>(socket));
    return nullptr;
  };
  OnPool(crowded, 100, End::WithSockets);
  double before = ResidentBytes();
  xsocket* listener = xrtNetListen("127.0.0.1:0");
  pid_t clients = StartIdleClients(xrtNetPort(listener), kIdle);
  for (int i = 0; i < kIdle; i++) {
    xsocket* socket;
    Require(xrtNetAccept(listener, &socket, xrtDeadlineAfter(60000), nullptr) == XWAIT_OK &&
            xrtPoolGo(crowded, idle, socket, nullptr));
  }
  OnPool(crowded, 100, End::WithSockets);
  state.counters["bytes_each"] = (ResidentBytes() - before) / kIdle;
  Compare(
      state, "beside_idle_ns", [=] { return OnPool(crowded, 100, End::WithSockets); }, "alone_ns",
      [=] { return OnPool(empty, 100, End::WithSockets); }, 2 * kRounds - 1);
  kill(clients, SIGKILL);
  waitpid(clients, nullptr, 0);
  xrtPoolDestroy(crowded);
  xrtPoolDestroy(empty);
  xrtNetDestroy(listener);
}
BENCHMARK(BesideIdleConnections)->Iterations(1);

}  // namespace
}  // namespace xrt_bench
