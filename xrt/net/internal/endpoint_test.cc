#include <gtest/gtest.h>
#ifndef _WIN32
#include <net/if.h>
#endif

#include <random>

#include "xrt/net/internal/endpoint_properties.h"

namespace xrt_testing {
namespace {

// Its canonical spelling, or why it is refused.
std::string Parse(const std::string& text) {
  xrt_endpoint endpoint;
  const char* fault = xrt_endpoint_parse(&endpoint, text.c_str());
  return fault ? std::string("refused: ") + fault : Canonical(endpoint);
}

const std::string kLabel(63, 'a');
const std::string kLongestName = kLabel + "." + kLabel + "." + kLabel + "." + kLabel.substr(2);

TEST(Endpoint, TakesEachForm) {
  for (const std::string& text : std::vector<std::string>{
           "127.0.0.1:80", "0.0.0.0:0", "[::1]:65535", "[::]:1", "[fe80::1%7]:80", ":80",
           "localhost:80", "Db_1.example-2.ORG.:5432", "1e100.net:80", "3com:1", "0xide:1",
           kLongestName + ":1", kLongestName + ".:1", "unix:/run/a b.sock", "unix:80", "unix:@name",
           "unix:./@file", "unix:ü", "unix:" + std::string(107, 'p')}) {
    EXPECT_EQ(Parse(text), text);
  }
  EXPECT_EQ(Parse("127.0.0.1:0080"), "127.0.0.1:80");
  EXPECT_EQ(Parse("[0:0:0:0:0:0:0:A]:1"), "[::a]:1");
  EXPECT_EQ(Parse("[::ffff:1.2.3.4]:1"), "1.2.3.4:1");
#ifndef _WIN32
  EXPECT_EQ(Parse("[fe80::1%lo]:1"), "[fe80::1%" + std::to_string(if_nametoindex("lo")) + "]:1");
#endif
}

TEST(Endpoint, SaysWhatIsWrong) {
  const std::vector<std::pair<const char*, std::vector<std::string>>> refusals = {
      {"empty", {""}},
      {"no port", {"localhost", "127.0.0.1", "80", "[::1]", "[::1]80"}},
      {"port is not a number",
       {"a:", ":", "a:http", "a:-1", "a:+1", "a:65536", "a:0x50", "a:80/", "a:18446744073709551696",
        "[::1]:1:2"}},
      {"needs brackets", {"::1:80", "::1", "fe80::1:80", "tcp:host:80"}},
      {"no ]", {"[::1:80"}},
      {"no IPv6 address", {"[]:80", "[127.0.0.1]:80", "[localhost]:80", "[:::]:80"}},
      {"zone", {"[fe80::1%]:80", "[fe80::1%no-such]:80", "[fe80::1%4294967296]:80"}},
      {"white space", {" a:80", "a:80\n", "a :80", "a: 80"}},
      {"URL", {"http://a:80", "tcp://127.0.0.1:80"}},
      {"unix:PATH", {"/run/a.sock", "./a.sock"}},
      {"leave the host out", {"*:80"}},
      {"four numbers",
       {"127.1:80", "1.2.3.4.5:80", "256.0.0.1:80", "010.0.0.1:80", "2130706433:80",
        "0x7f000001:80", "1.2.3.4.:80"}},
      {"only ASCII", {"bücher.example:80", "user@host:80", "a]:80"}},
      {"1 to 63", {".:80", "a..b:80", ".a:80", "a..:80", kLabel + "a:80"}},
      {"253", {kLongestName + "a:80"}},
      {"no path", {"unix:", "unix:@"}},
      {"too long", {"unix:" + std::string(108, 'p'), std::string(1 << 20, 'a') + ":80"}}};
  for (const auto& [cause, texts] : refusals) {
    for (const std::string& text : texts) {
      std::string result = Parse(text);
      EXPECT_TRUE(result.rfind("refused: ", 0) == 0 && result.find(cause) != std::string::npos)
          << text.substr(0, 80) << " gives " << result;
    }
  }
}

// Half are made to be valid, and must give back what went in. The rest are those after some edits.
TEST(Endpoint, RandomAddressesKeepTheProperties) {
  std::mt19937 random(1);
  auto below = [&](size_t bound) { return random() % bound; };
  auto word = [&](const std::string& letters, size_t longest) {
    std::string text(1 + below(longest), 0);
    for (char& each : text) each = letters[below(letters.size())];
    return text;
  };
  int accepted_edits = 0, refused_edits = 0;
  for (int round = 0; round < 10000; round++) {
    unsigned char bytes[16] = {0x20};
    for (size_t i = 1; i < sizeof bytes; i++) bytes[i] = below(2) ? random() : 0;
    char ipv4[INET_ADDRSTRLEN], ipv6[INET6_ADDRSTRLEN];
    inet_ntop(AF_INET, bytes + 1, ipv4, sizeof ipv4);
    inet_ntop(AF_INET6, bytes, ipv6, sizeof ipv6);
    std::string port = ":" + std::to_string(below(65536)),
                zone = "%" + std::to_string(1 + below(99));
    std::string forms[] = {ipv4 + port, "[" + (ipv6 + (below(2) ? zone : "")) + "]" + port, port,
                           word("ax0-_", 63) + ".n" + word("ab9", 9) + port,
                           "unix:" + word("/.", 1) + word("a/:@% \x80", 106)};
    std::string text = forms[below(std::size(forms))];
    ASSERT_EQ(Parse(text), text);
    ASSERT_STREQ(BrokenProperty(text), nullptr) << text;

    for (size_t edits = 1 + below(3); edits > 0; edits--) {
      text.replace(below(text.size() + 1), below(3), below(2) ? word("0019fx.:[]%@/ -", 2) : "");
    }
    ASSERT_STREQ(BrokenProperty(text), nullptr) << text;
    (Parse(text).rfind("refused", 0) == 0 ? refused_edits : accepted_edits)++;
  }
  EXPECT_GT(accepted_edits, 1000);
  EXPECT_GT(refused_edits, 1000);
}

}  // namespace
}  // namespace xrt_testing
