// libFuzzer's target for the address parser: see tools/fuzz.

#include <cstdio>
#include <cstdlib>

#include "xrt/net/internal/endpoint_properties.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string text(reinterpret_cast<const char*>(data), size);
  if (const char* broken = xrt_testing::BrokenProperty(text.substr(0, text.find('\0')))) {
    std::fprintf(stderr, "broken: %s\n", broken);
    std::abort();
  }
  return 0;
}
