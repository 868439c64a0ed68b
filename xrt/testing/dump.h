#ifndef XRT_TESTING_DUMP_H_
#define XRT_TESTING_DUMP_H_

#include <cstdlib>

#include "xrt/cosched/dump.h"
#include "xrt/testing/testing.h"

namespace xrt_testing {

// What `write` writes to a stream.
inline std::string Written(const std::function<bool(FILE*)>& write) {
  char* text = nullptr;
  size_t size = 0;
  FILE* out = open_memstream(&text, &size);
  EXPECT_TRUE(write(out));
  fclose(out);
  return std::unique_ptr<char, void (*)(void*)>(text, free).get();
}

inline std::string Dump(xcosched* sched) {
  return Written([=](FILE* out) { return xrtCoSchedDump(sched, out); });
}

// As a dump shows it.
inline std::string Address(const void* object) {
  char text[32];
  snprintf(text, sizeof text, "%p", object);
  return text;
}

}  // namespace xrt_testing

#endif  // XRT_TESTING_DUMP_H_
