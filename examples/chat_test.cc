#include "examples/chat_server.h"

namespace xrt_testing {
namespace {

void ExpectCleanStop(const ChatServer& server) {
  Process::Result result = server.Stop();
  EXPECT_EQ(result.out, "stopped\n");
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(result.status, 0);
}

TEST(Chat, EveryClientGetsEveryLineInOrderUntilCtrlC) {
  ChatServer server;
  std::vector<int> clients(8);
  for (int& client : clients) client = server.Join();
  std::string text;
  for (int i = 0; i < 1000; i++) text += "line " + std::to_string(i) + "\n";
  for (int speaker : {clients.front(), clients.back()}) {
    ASSERT_TRUE(Say(speaker, text.substr(0, 3)) && Say(speaker, text.substr(3)));
    for (int client : clients) EXPECT_EQ(Hear(client, text.size()), text);
  }
  ExpectCleanStop(server);
  for (int client : clients) {
    EXPECT_EQ(ReadThrough(client), "");
    close(client);
  }
}

TEST(Chat, AClientThatDoesNotReadIsDroppedAndStallsNobody) {
  ChatServer server;
  int deaf = server.Join(), lively = server.Join();
  std::string text;
  for (int i = 0; i < 32; i++) text += std::string(1000, 'x') + "\n";
  constexpr size_t kRounds = 600;  // More than the kernel will buffer for the deaf one.
  for (size_t i = 0; i < kRounds; i++)
    ASSERT_TRUE(Say(lively, text) && Hear(lively, text.size()) == text);
  EXPECT_LT(Hear(deaf, kRounds * text.size()).size(), kRounds * text.size());
  close(deaf);
  close(lively);
  ExpectCleanStop(server);
}

TEST(Chat, ACrowdThatSpeaksAtOnceDropsNobodyAndSplitsNoLine) {
  ChatServer server;
  std::vector<int> clients(100);
  for (int& client : clients) client = server.Join();
  std::string line = "a line of some length\n", all;
  for (int client : clients) ASSERT_TRUE(Say(client, line + line.substr(0, 5)));
  for (int client : clients) ASSERT_TRUE(Say(client, line.substr(5)));
  for (size_t i = 0; i < 2 * clients.size(); i++) all += line;
  for (int client : clients) {
    EXPECT_EQ(Hear(client, all.size()), all);
    close(client);
  }
  ExpectCleanStop(server);
}

TEST(Chat, AnIdleClientIsToldAndDropped) {
  ChatServer server("0 20");
  int client = server.Join();
  EXPECT_EQ(ReadThrough(client), "* idle for too long\n");
  close(client);
  ExpectCleanStop(server);
}

TEST(Chat, RefusesAnEndlessLineAndBadArguments) {
  ChatServer server;
  int client = server.Join();
  ASSERT_TRUE(Say(client, std::string(1024, 'x')));
  EXPECT_EQ(ReadThrough(client), "* a line may have 1024 bytes at most\n");
  close(client);
  ExpectCleanStop(server);
  EXPECT_EQ(Process("examples/chat 70000").Finish().status, 2);
}

}  // namespace
}  // namespace xrt_testing
