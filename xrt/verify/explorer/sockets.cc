#include "xrt/verify/explorer/sockets.h"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "xrt/verify/explorer/parties.h"
#include "xrt/verify/explorer/shim.h"

extern "C" {
#include "xrt/platform/internal/address.h"
#include "xrt/platform/internal/poller.h"
#include "xrt/platform/internal/socket_wait.h"
}

namespace xrt_verify {
namespace {

// What one party's poller has been asked about the number.
struct Request {
  unsigned interests;
  uintptr_t key;
  bool has_edge;  // Something has happened since its last event.
};

enum class Interrupter { kClosed, kOpen, kSent };

struct Kernel {
  enum { kFree, kConnected, kDisabled } number;
  int connections, unread, sleepers;
  bool has_end, has_room, was_reset, has_error, is_shut, refuses_edges;
  int errors[kMaxParties];
  Request requests[kMaxParties];
  Interrupter interrupters[kMaxParties];
} kernel;

// A real socket that is never used or closed, for the calls that have no stand-in.
int Number() {
  static const int number = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  return number;
}

void BeginSystemCall(const char* name) {
  MaybePreempt();
  if (IsTracing()) RecordStep({running, name});
  Require(kernel.number == Kernel::kConnected, "a system call was made on a closed socket");
}

// A shutdown makes no room, as with a Unix socket.
unsigned Readiness() {
  return (kernel.has_room || kernel.was_reset ? XRT_WRITABLE : 0) |
         (kernel.unread || kernel.has_end ? XRT_READABLE : 0) |
         (kernel.has_end ? XRT_INPUT_BOUNDARY : 0);
}

xrt_attempt Failure(int error) {
  kernel.errors[running] = error;
  return XRT_FAILED;
}

void MakeEdge() {
  for (Request& each : kernel.requests) each.has_edge = true;
}

// A request for edges goes with its connection. A one-shot one stays, as in an array for poll().
void EndConnection() {
  BeginSystemCall("closes the socket");
  Require(kernel.sleepers == 0, "a socket was closed under a thread that sleeps on it");
  for (Request& each : kernel.requests) {
    if (each.interests & XRT_EDGE_TRIGGERED) each = {};
  }
}

}  // namespace

void ResetSockets() { kernel = {}; }

void RefuseEdges() { kernel.refuses_edges = true; }

int OpenConnection() {
  Require(kernel.number == Kernel::kFree, "the number is still taken");
  kernel.number = Kernel::kConnected;
  kernel.connections++;
  kernel.unread = 0;
  kernel.has_end = kernel.has_room = kernel.was_reset = kernel.has_error = kernel.is_shut = false;
  return Number();
}

bool IsNumberTaken() { return kernel.number != Kernel::kFree; }

void PeerSends(int bytes) {
  MaybePreempt();
  kernel.unread += bytes;
  MakeEdge();
}

void PeerEnds() {
  MaybePreempt();
  kernel.has_end = true;
  MakeEdge();
}

void PeerResets() {
  PeerEnds();
  kernel.was_reset = kernel.has_error = true;
}

void PeerMakesRoom() {
  MaybePreempt();
  kernel.has_room = true;
  MakeEdge();
}

// The library's errno. The parties are fibers of one thread, and would share the real one.
extern "C" int* xrt_verify_errno() { return &kernel.errors[running]; }

// ---- For the stand-in poller.

extern "C" int xrt_verify_arm(int fd, unsigned interests, uintptr_t key) {
  if (!kernel.connections || fd != Number()) return 0;
  BeginSystemCall("asks its poller for the socket");
  if (kernel.refuses_edges && (interests & XRT_EDGE_TRIGGERED)) return ENOTSUP;
  kernel.requests[running] = {interests, key, true};
  return 0;
}

extern "C" void xrt_verify_disarm(int fd) {
  if (kernel.connections && fd == Number()) kernel.requests[running] = {};
}

extern "C" unsigned xrt_verify_event(int party) {
  const Request& request = kernel.requests[party];
  bool wants_edges = request.interests & XRT_EDGE_TRIGGERED;
  if (wants_edges && !request.has_edge) return 0;
  return request.interests &
         (kernel.number == Kernel::kFree ? XRT_READABLE | XRT_WRITABLE : Readiness());
}

extern "C" unsigned xrt_verify_take_event(uintptr_t* key) {
  Request& request = kernel.requests[running];
  unsigned ready = xrt_verify_event(running);
  *key = request.key;
  request.has_edge = false;
  if (ready && !(request.interests & XRT_EDGE_TRIGGERED)) request = {};
  return ready;
}

// ---- In place of the platform layer's functions, by the linker's --wrap.

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {

xrt_address __wrap_xrt_socket_local_address(xrt_handle /*socket*/) {
  xrt_address address;
  xrt_address_from_ipv4(&address, "127.0.0.1", 1);
  return address;
}

xrt_attempt __wrap_xrt_socket_read_and_count(xrt_handle /*socket*/, void* buffer, size_t size,
                                             size_t* done, bool* is_empty) {
  BeginSystemCall("reads");
  if (std::exchange(kernel.has_error, false)) return Failure(ECONNRESET);
  if (kernel.unread == 0) return kernel.has_end ? XRT_REACHED_END : XRT_WOULD_BLOCK;
  *done = std::min<size_t>(size, kernel.unread);
  std::fill_n(static_cast<char*>(buffer), *done, kernel.connections);
  kernel.unread -= static_cast<int>(*done);
  *is_empty = kernel.unread == 0;
  return XRT_SUCCEEDED;
}

xrt_attempt __wrap_xrt_socket_read(xrt_handle socket, void* buffer, size_t size, size_t* done) {
  bool is_empty;
  return __wrap_xrt_socket_read_and_count(socket, buffer, size, done, &is_empty);
}

xrt_attempt __wrap_xrt_socket_write(xrt_handle /*socket*/, const void* /*buffer*/, size_t size,
                                    size_t* done) {
  BeginSystemCall("writes");
  if (std::exchange(kernel.has_error, false)) return Failure(ECONNRESET);
  if (kernel.is_shut || kernel.was_reset) return Failure(EPIPE);
  if (!kernel.has_room) return XRT_WOULD_BLOCK;
  *done = size;
  return XRT_SUCCEEDED;
}

bool __wrap_xrt_socket_has_hung_up(xrt_handle /*socket*/) {
  BeginSystemCall("polls for a hang-up");
  return kernel.was_reset;
}

bool __wrap_xrt_socket_shut_output(xrt_handle /*socket*/) {
  BeginSystemCall("shuts the socket down");
  return kernel.is_shut = true;
}

void __wrap_xrt_socket_disable(xrt_handle /*socket*/) {
  EndConnection();
  kernel.number = Kernel::kDisabled;
}

void __wrap_xrt_socket_close(xrt_handle /*socket*/) {
  if (kernel.number != Kernel::kDisabled) EndConnection();
  kernel.number = Kernel::kFree;
}

xrt_attempt __wrap_xrt_sockets_wait(const xrt_handle* /*sockets*/, size_t /*count*/,
                                    xrt_interest interest, const xrt_interrupter* interrupter,
                                    int64_t deadline) {
  BeginSystemCall("polls the socket");
  auto is_over = [=, self = running] {
    return (Readiness() & 1U << interest) ||
           (interrupter && kernel.interrupters[self] == Interrupter::kSent);
  };
  kernel.sleepers++;
  if (!is_over() && !HasPassed(deadline)) Block(is_over, deadline);
  kernel.sleepers--;
  return is_over() ? XRT_SUCCEEDED : XRT_WOULD_BLOCK;
}

bool __wrap_xrt_interrupter_open(xrt_interrupter* interrupter) {
  *interrupter = {running, running};
  kernel.interrupters[running] = Interrupter::kOpen;
  return true;
}

void __wrap_xrt_interrupter_send(const xrt_interrupter* interrupter) {
  int party = interrupter->write_end;
  MaybePreempt();
  Require(std::exchange(kernel.interrupters[party], Interrupter::kSent) == Interrupter::kOpen,
          "an interrupter was sent twice, or after its close");
}

void __wrap_xrt_interrupter_close(const xrt_interrupter* interrupter) {
  kernel.interrupters[interrupter->read_end] = Interrupter::kClosed;
}
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace xrt_verify
