#ifndef XRT_TESTING_DUMP_H_
#define XRT_TESTING_DUMP_H_

#include <cstdlib>

#include "xrt/cosched/dump.h"
#include "xrt/testing/testing.h"

namespace xrt_testing {

inline std::string Dump(xcosched* sched) {
  char* text = nullptr;
  size_t size = 0;
  FILE* out = open_memstream(&text, &size);
  EXPECT_TRUE(xrtCoSchedDump(sched, out));
  fclose(out);
  return std::unique_ptr<char, void (*)(void*)>(text, free).get();
}

// As a dump shows it.
inline std::string Address(const void* object) {
  char text[32];
  snprintf(text, sizeof text, "%p", object);
  return text;
}

}  // namespace xrt_testing

#endif  // XRT_TESTING_DUMP_H_
