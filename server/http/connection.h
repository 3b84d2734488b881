#pragma once

#include <openssl/types.h>
#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <string>

#include "lib/runtime/stop.h"

namespace bracket::server::http {

// One client's socket, plain or under TLS, which carries one request.
//
// cpp-httplib's own streams let a request's head grow and trickle without end, and can neither be
// cut from outside nor tell a handler that its client has gone.
class Connection {
 public:
  // Takes `socket` over. `tls` may be null.
  Connection(int socket, SSL_CTX* tls);
  ~Connection();
  Connection(const Connection&) = delete;

  // As the system's calls, within the socket's time-outs. Reading also fails once the head has
  // taken too long, or too many bytes of lines.
  ssize_t Read(char* data, size_t size);
  ssize_t Write(const char* data, size_t size);

  void NoteHeadRead() { head_read_ = true; }
  std::string PeerAddress() const;
  bool PeerCertified() const;
  bool PeerGone() const;
  // Ends the reply, and discards for a moment what the client still sends. Closing on an unread
  // body would reset the connection, and the client might lose the reply that says why.
  void Finish();

  // Only these three may be called from other threads. Cut makes all reads and writes fail.
  void Cut() const;
  bool head_read() const { return head_read_; }
  int socket() const { return socket_; }

 private:
  const int socket_;
  const Clock::time_point start_ = Clock::now();
  BIO* output_;
  BIO* input_;  // a buffer over output_, which it owns
  SSL* ssl_ = nullptr;
  size_t line_bytes_ = 0;
  std::atomic<bool> head_read_ = false;
};

}  // namespace bracket::server::http
