#ifndef XRT_TESTING_DUMP_H_
#define XRT_TESTING_DUMP_H_

#include <cstdlib>

#include "xrt/cosched/dump.h"
#include "xrt/testing/testing.h"

namespace xrt_testing {

// What `write` writes to a stream.
inline std::string Written(const std::function<bool(FILE*)>& write) {
  FILE* file = tmpfile();
  EXPECT_TRUE(write(file));
  std::string text(ftell(file), 0);
  EXPECT_EQ(fseek(file, 0, SEEK_SET), 0);
  EXPECT_EQ(fread(text.data(), 1, text.size(), file), text.size());
  fclose(file);
  return text;
}

inline std::string Dump(xcosched* sched) {
  return Written([=](FILE* out) { return xrtCoSchedDump(sched, out); });
}

// How an address in a dump begins. Windows writes all 16 digits, and no prefix.
inline const std::string kAddressStart = kIsWindows ? "0000" : "0x";

// As a dump shows it.
inline std::string Address(const void* object) {
  char text[32];
  snprintf(text, sizeof text, "%p", object);
  return text;
}

}  // namespace xrt_testing

#endif  // XRT_TESTING_DUMP_H_
