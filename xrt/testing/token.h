#ifndef XRT_TESTING_TOKEN_H_
#define XRT_TESTING_TOKEN_H_

#include "xrt/cancel/cancel.h"
#include "xrt/testing/testing.h"

namespace xrt_testing {

// Owns a reference to a token.
class Token {
 public:
  explicit Token(xcancel* token = xrtCancelCreate()) : token_(token, xrtCancelDestroy) {}
  operator xcancel*() const { return token_.get(); }

 private:
  std::unique_ptr<xcancel, void (*)(xcancel*)> token_;
};

// A thread whose calls pass Current().
class TokenContext : public Context {
 public:
  static xcancel* Current() { return current_; }

  void Run(const std::function<void()>& body) override {
    current_ = token_;
    body();
  }
  void Cancel() override { xrtCancelRequest(token_); }

 protected:
  xcancel* token() const { return token_; }

 private:
  static inline thread_local xcancel* current_;
  Token token_;
};

}  // namespace xrt_testing

#endif  // XRT_TESTING_TOKEN_H_
