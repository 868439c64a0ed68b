// The C++ library that late_host.c opens.

#include <exception>

// Suspends in a catch block, and returns whether its exception is then still its own.
extern "C" bool keeps_its_exception(int own, void (*suspend)()) {
  if (std::current_exception()) return false;
  try {
    try {
      throw own;
    } catch (int) {
      suspend();
      throw;
    }
  } catch (int caught) {
    suspend();
    return caught == own;
  }
}
