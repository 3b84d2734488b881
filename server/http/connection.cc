#include "server/http/connection.h"

#include <netdb.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

namespace bracket::server::http {
namespace {

constexpr size_t kMostLineBytes = 64 << 10;
constexpr double kHeadSeconds = 10;
constexpr double kLingerSeconds = 2;

bool Shows(int socket, short events, int milliseconds) {
  pollfd watched{.fd = socket, .events = events};
  return poll(&watched, 1, milliseconds) > 0;
}

}  // namespace

Connection::Connection(int socket, SSL_CTX* tls)
    : socket_(socket), output_(BIO_new_socket(socket, BIO_CLOSE)) {
  if (tls != nullptr) {
    output_ = BIO_push(BIO_new_ssl(tls, /*client=*/0), output_);
    BIO_get_ssl(output_, &ssl_);
  }
  input_ = BIO_push(BIO_new(BIO_f_buffer()), output_);
}

Connection::~Connection() {
  // Freeing would otherwise send TLS's closing notice, which can block.
  if (ssl_ != nullptr) SSL_set_quiet_shutdown(ssl_, 1);
  BIO_free_all(input_);
}

ssize_t Connection::Read(char* data, size_t size) {
  // The library reads lines a byte at a time: those of the head, and the sizes of a body's chunks.
  line_bytes_ = size == 1 ? line_bytes_ + 1 : 0;
  if (line_bytes_ > kMostLineBytes || (!head_read_ && SecondsSince(start_) > kHeadSeconds))
    return -1;
  return BIO_read(input_, data, static_cast<int>(size));
}

ssize_t Connection::Write(const char* data, size_t size) {
  size_t written = 0;
  if (BIO_write_ex(output_, data, size, &written) == 1) return static_cast<ssize_t>(written);
  Cut();  // so that a client that has stalled for good counts as gone
  return -1;
}

std::string Connection::PeerAddress() const {
  sockaddr_storage storage;
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof(storage);
  std::array<char, NI_MAXHOST> host{};
  if (getpeername(socket_, address, &size) == 0)
    getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

bool Connection::PeerCertified() const {
  return ssl_ != nullptr && SSL_get0_peer_certificate(ssl_) != nullptr &&
         SSL_get_verify_result(ssl_) == X509_V_OK;
}

bool Connection::PeerGone() const { return Shows(socket_, POLLRDHUP, 0); }

void Connection::Finish() {
  if (ssl_ != nullptr && head_read_ && Shows(socket_, POLLOUT, 0)) SSL_shutdown(ssl_);
  shutdown(socket_, SHUT_WR);
  std::array<char, 1 << 14> unread;
  for (const Clock::time_point start = Clock::now(); SecondsSince(start) < kLingerSeconds;) {
    if (Shows(socket_, POLLIN, 100) && recv(socket_, unread.data(), unread.size(), 0) <= 0) break;
  }
}

void Connection::Cut() const { shutdown(socket_, SHUT_RDWR); }

}  // namespace bracket::server::http
