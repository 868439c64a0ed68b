#include <string>

#include "xrt/cxx/cxx.h"

__attribute__((visibility("default"))) xrt::Status AwaitWord() {
  return xrt::Channel<std::string>().recv(std::chrono::seconds(20)).status();
}
