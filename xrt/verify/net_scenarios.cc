// The explorer's scenarios for sockets, on the stand-ins of explorer/sockets.h.

#include "xrt/verify/explorer/sockets.h"
#include "xrt/verify/search.h"
#include "xrt/xrt.h"

namespace xrt_verify {
namespace {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

xsocket* NewSocket() {
  xsocket* socket = nullptr;
  Quietly([&] { socket = xrtNetAdopt(OpenConnection()); });
  return socket;
}

bool FailedAsClosed(xwaitresult result) {
  return result == XWAIT_ERROR && xrtErrorKind(xrtGetError()) == XERR_CLOSED;
}

// Reads a byte of the first connection.
xwaitresult ReadByte(xsocket* socket, xdeadline deadline = kNever, xcancel* token = nullptr) {
  char byte = 1;
  size_t done;
  xwaitresult result = xrtNetRead(socket, &byte, 1, &done, deadline, token);
  Require(byte == 1, "a read reached the next socket with its number");
  return result;
}

xwaitresult WriteByte(xsocket* socket, xdeadline deadline = kNever) {
  size_t done;
  return xrtNetWrite(socket, "x", 1, &done, deadline, nullptr);
}

// With a read's results.
xwaitresult SelectReadable(xsocket* socket) {
  xchannelcase readable = xrtNetCaseReadable(socket);
  xchannelselectresult chosen = xrtChannelSelectAwait(&readable, 1);
  Require(chosen.Wait == XWAIT_OK, "the select failed");
  xwaitresult result = ReadByte(socket, 0);
  Require(chosen.Result == XCHANNEL_OK || FailedAsClosed(result),
          "an open socket's case was closed");
  return result;
}

// The ways to wait for input.
struct Reader {
  std::string name;
  bool in_coroutine, selects, has_edges;

  void Run(const std::function<void()>& body) const {
    if (!has_edges) RefuseEdges();
    InEither(in_coroutine, body);
  }
  xwaitresult Read(xsocket* socket) const {
    return selects ? SelectReadable(socket) : ReadByte(socket);
  }
};

const Reader kReaders[] = {{"thread", false, false, true},
                           {"coroutine", true, false, true},
                           {"coroutine without edges", true, false, false},
                           {"select", true, true, true}};

void Finish() {
  Join();
  Require(!IsNumberTaken(), "the socket was not closed");
  RequireNoLeak();
}

TEST_F(Explorer, ACloseEndsASocketsWaitAndFreesItsNumber) {
  for (const Reader& reader : kReaders) {
    Exhaust(reader.name, 2, [&] {
      xsocket* socket = NewSocket();
      Start([=, own = xrtNetRef(socket)] {
        xrtNetClose(own);
        Require(!IsNumberTaken(), "the close returned before the socket was closed");
        xrtNetDestroy(own);
      });
      reader.Run([&] {
        Require(FailedAsClosed(reader.Read(socket)), "it ended for the wrong reason");
        xrtNetDestroy(socket);
        Require(!IsNumberTaken(), "an owner that knew of the close got ahead of it");
      });
      Finish();
    });
  }
}

TEST_F(Explorer, ACloseRacesAReadinessEventAndTheNumberIsReusedAtOnce) {
  for (const Reader& reader : kReaders) {
    Exhaust(reader.name, reader.has_edges && !reader.selects ? 2 : 1, [&] {
      xsocket *socket = NewSocket(), *successor = nullptr;
      Start([] { PeerSends(1); });
      Start([&] {
        xrtNetClose(socket);
        successor = NewSocket();
        PeerSends(1);
      });
      reader.Run([&] {
        xwaitresult result = reader.Read(socket);
        Require(result == XWAIT_OK || FailedAsClosed(result), "it ended for the wrong reason");
        AwaitQuiet();
        char byte = 0;
        size_t done;
        while (xrtNetRead(successor, &byte, 1, &done, 0, nullptr) == XWAIT_OK) {
        }
        Require(byte == 2, "the next socket lost its data");

        // Its wait meets whatever the first has left in the scheduler.
        Start([] { PeerSends(1); });
        Require(xrtNetRead(successor, &byte, 1, &done, kNever, nullptr) == XWAIT_OK, "it failed");
      });
      xrtNetDestroy(socket);
      xrtNetDestroy(successor);
      Finish();
    });
  }
}

TEST_F(Explorer, AReadThatSkipsItsAttemptSleepsThroughNeitherDataNorTheEnd) {
  for (size_t room : {1, 8}) {
    Exhaust("room for " + std::to_string(room), 3, [=] {
      xsocket* socket = NewSocket();
      Start([] { PeerSends(1), PeerSends(2), PeerEnds(); });
      InCoroutine(nullptr, [=] {
        char buffer[8];
        size_t total = 0;
        for (size_t done; xrtNetRead(socket, buffer, room, &done, kNever, nullptr) == XWAIT_OK;)
          total += done;
        Require(total == 3, "data was lost");
      });
      xrtNetDestroy(socket);
      Finish();
    });
  }
}

TEST_F(Explorer, AReaderThatGivesUpLetsTheNextOneOn) {
  for (bool in_coroutines : {false, true}) {
    Exhaust(in_coroutines ? "coroutines" : "threads", in_coroutines ? 1 : 2, [=] {
      enum { kByDeadline, kByToken, kByClose };
      int end = Choose(3);
      xsocket* socket = NewSocket();
      xcancel* token = xrtCancelCreate();
      Start([=] {
        InEither(in_coroutines, [=] {
          if (ReadByte(socket, end == kByDeadline ? kDeadline : kNever, token) == XWAIT_OK)
            PeerSends(1);
        });
      });
      Start([=] {
        if (end == kByToken) xrtCancelRequest(token);
        end == kByClose ? void(xrtNetClose(socket)) : PeerSends(1);
      });
      InEither(in_coroutines, [=] {
        xwaitresult result = ReadByte(socket);
        Require(end == kByClose ? FailedAsClosed(result) : result == XWAIT_OK,
                "the other one failed");
      });
      Join();
      xrtCancelDestroy(token);
      xrtNetDestroy(socket);
      Finish();
    });
  }
}

TEST_F(Explorer, AShutdownEndsAWriteThatWaits) {
  for (bool in_coroutine : {false, true}) {
    Exhaust(in_coroutine ? "coroutine" : "thread", 3, [=] {
      xsocket* socket = NewSocket();
      Start([=] { xrtNetShutdown(socket); });
      InEither(in_coroutine, [=] { Require(WriteByte(socket) == XWAIT_ERROR, "it did not fail"); });
      Join();
      xrtNetDestroy(socket);
      Finish();
    });
  }
}

TEST_F(Explorer, AResetThatAnotherCallTakesIsNoEndOfInput) {
  Exhaust("reset", 2, [] {
    xsocket* socket = NewSocket();
    bool other_reads = Choose(2);
    PeerResets();
    Start([=] {
      Require((other_reads ? ReadByte(socket, 0) : WriteByte(socket)) == XWAIT_ERROR,
              "it did not fail");
    });
    Require(ReadByte(socket) == XWAIT_ERROR, "a reset passed for the end of the input");
    Join();
    xrtNetDestroy(socket);
    Finish();
  });
}

TEST_F(Explorer, AWritableCaseHearsOfTheEndOfAnotherThreadsWrite) {
  Exhaust("writable", 2, [] {
    xsocket* socket = NewSocket();
    Start([] { PeerMakesRoom(); });
    Start([=] { Require(WriteByte(socket) == XWAIT_OK, "the write failed"); });
    InCoroutine(nullptr, [=] {
      xchannelcase writable = xrtNetCaseWritable(socket);
      Require(xrtChannelSelectAwait(&writable, 1).Result == XCHANNEL_OK, "the select failed");
    });
    Join();
    xrtNetDestroy(socket);
    Finish();
  });
}

TEST_F(Explorer, AHandleThatIsLentDuringACloseKeepsItsNumber) {
  Exhaust("lent", 3, [] {
    xsocket* socket = NewSocket();
    Start([=] { xrtNetClose(socket); });
    int handle;
    bool is_lent = xrtNetLend(socket, &handle);
    Join();
    Require(IsNumberTaken() == is_lent, "the number does not go with the loan");
    xrtNetDestroy(socket);
    Finish();
  });
}

// Each scheduler's end gives its registration back, and whoever is last frees the socket.
TEST_F(Explorer, ASocketIsWatchedByTwoSchedulersAndOutlivesEither) {
  Exhaust("two", 2, [] {
    xsocket* socket = NewSocket();
    Start([own = xrtNetRef(socket)] {
      InCoroutine(nullptr, [=] {
        Require(xrtNetWaitReadable(own, kDeadline, nullptr) == XWAIT_TIMEOUT, "it was ready");
      });
      PeerSends(1);
      xrtNetDestroy(own);
    });
    InCoroutine(nullptr, [=] {
      xrtCoSleepUntil(Choose(2) * kDeadline);
      Require(ReadByte(socket) == XWAIT_OK, "the read failed");
      xrtNetDestroy(socket);
    });
    Finish();
  });
}

}  // namespace
}  // namespace xrt_verify
