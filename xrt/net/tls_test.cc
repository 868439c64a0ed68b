// The real OpenSSL over lent handles.

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "xrt/testing/net.h"

namespace xrt_testing {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

class Tls : public LeaksNoDescriptor<testing::Test> {
 protected:
  // Both ends have, and trust, one certificate that signs itself.
  Tls() {
    Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
    Owned<X509> certificate(X509_new(), X509_free);
    X509_NAME* name = X509_get_subject_name(certificate.get());
    const unsigned char host[] = "localhost";
    X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, host, -1, -1, 0);
    X509_set_issuer_name(certificate.get(), name);
    X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -3600);
    X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
    X509_set_pubkey(certificate.get(), key.get());
    X509_sign(certificate.get(), key.get(), nullptr);
    SSL_CTX_use_cert_and_key(context_.get(), certificate.get(), key.get(), nullptr, 1);
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context_.get()), certificate.get());
    SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
  }

  Owned<SSL> Wrap(const Socket& socket) {
    Owned<SSL> ssl(SSL_new(context_.get()), SSL_free);
    SSL_set_fd(ssl.get(), socket.Lend());
    return ssl;
  }

  // Repeats `call` for as long as it wants to wait. XWAIT_ERROR is also OpenSSL's own failure.
  xwaitresult Drive(xsocket* socket, SSL* ssl, const std::function<int()>& call,
                    xdeadline deadline = kNever) {
    for (int result; (result = call()) != 1;) {
      int reason = SSL_get_error(ssl, result);
      ERR_clear_error();
      if (reason == SSL_ERROR_ZERO_RETURN) return XWAIT_CLOSED;
      if (reason != SSL_ERROR_WANT_READ && reason != SSL_ERROR_WANT_WRITE) return XWAIT_ERROR;
      write_waits_ += reason == SSL_ERROR_WANT_WRITE;
      auto wait = reason == SSL_ERROR_WANT_READ ? xrtNetWaitReadable : xrtNetWaitWritable;
      if (xwaitresult waited = wait(socket, deadline, nullptr)) return waited;
    }
    return XWAIT_OK;
  }

  int write_waits_ = 0;

 private:
  Owned<SSL_CTX> context_{SSL_CTX_new(TLS_method()), SSL_CTX_free};
};

// On one scheduler, either end would stop the other for good if it blocked.
TEST_F(Tls, AHandshakeAndATransferLargerThanTheSocketsBuffers) {
  Connection both;
  int small = 32 << 10;
  setsockopt(both.near.Lend(), SOL_SOCKET, SO_SNDBUF, &small, sizeof small);
  std::string sent = Flood().substr(0, 1 << 20), received;
  Owned<SSL> client = Wrap(both.near), server = Wrap(both.far);
  Scheduler sched;
  sched.Spawn([&, ssl = client.get()] {
    SSL_set1_host(ssl, "localhost");
    ASSERT_EQ(Drive(both.near, ssl, [&] { return SSL_connect(ssl); }), XWAIT_OK);
    size_t done;
    EXPECT_EQ(
        Drive(both.near, ssl, [&] { return SSL_write_ex(ssl, sent.data(), sent.size(), &done); }),
        XWAIT_OK);
    Drive(both.near, ssl, [&] { return SSL_shutdown(ssl) < 0 ? -1 : 1; });
  });
  sched.Spawn([&, ssl = server.get()] {
    ASSERT_EQ(Drive(both.far, ssl, [&] { return SSL_accept(ssl); }), XWAIT_OK);
    char buffer[5000];
    size_t done;
    xwaitresult result;
    while ((result = Drive(both.far, ssl, [&] {
              return SSL_read_ex(ssl, buffer, sizeof buffer, &done);
            })) == XWAIT_OK) {
      received.append(buffer, done);
    }
    EXPECT_EQ(result, XWAIT_CLOSED);
  });
  sched.Run();
  EXPECT_TRUE(received == sent);
  EXPECT_GT(write_waits_, 0);
}

TEST_F(Tls, AHandshakeWithASilentPeerEndsByItsDeadlineOrByAClose) {
  Connection both;
  Owned<SSL> client = Wrap(both.near);
  auto connect = [&] { return SSL_connect(client.get()); };
  EXPECT_EQ(Drive(both.near, client.get(), connect, xrtDeadlineAfter(5)), XWAIT_TIMEOUT);
  Thread closer([&] {
    both.near.AwaitWaiters(1);
    xrtNetClose(both.near);
  });
  EXPECT_FAILS(Drive(both.near, client.get(), connect), XWAIT_ERROR, XERR_CLOSED);
  closer.Join();
  EXPECT_EQ(SSL_get_error(client.get(), connect()), SSL_ERROR_SYSCALL);
  ERR_clear_error();
}

}  // namespace
}  // namespace xrt_testing
