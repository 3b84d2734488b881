#include "server/http/listener.h"

#include <httplib.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "server/http/connection.h"

namespace bracket::server::http {
namespace {

constexpr std::chrono::seconds kReadTimeout(10);
constexpr std::chrono::seconds kWriteTimeout(60);
constexpr std::chrono::seconds kClosingGrace(5);
// Left alone, the system would hold megabytes for each stalled reader.
constexpr int kSendBufferBytes = 128 << 10;

class ConnectionStream final : public httplib::Stream {
 public:
  explicit ConnectionStream(Connection& connection) : connection_(connection) {}

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  ssize_t read(char* data, size_t size) override { return connection_.Read(data, size); }
  ssize_t write(const char* data, size_t size) override { return connection_.Write(data, size); }
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  socket_t socket() const override { return connection_.socket(); }

 private:
  Connection& connection_;
};

// Keeps each new socket on the accepting thread, which then gives it a thread of its own.
struct NoQueue final : httplib::TaskQueue {
  void enqueue(std::function<void()> task) override { task(); }
  void shutdown() override {}
};

// Turns off what the library would do by itself: Brotli at its slowest setting, ranges, the parsing
// of forms, and reading a body of no stated length until the client disconnects.
void KeepPlain(httplib::Request& request) {
  request.headers.erase("Accept-Encoding");
  request.headers.erase("Content-Type");
  request.ranges.clear();
  if (!request.has_header("Content-Length")) request.set_header("Content-Length", "0");
}

absl::Status ReadBody(const httplib::ContentReader& reader, const Request::Receive& receive) {
  absl::Status status;
  const bool whole = reader([&](const char* data, size_t size) {
    status = receive({data, size});
    return status.ok();
  });
  return whole || !status.ok() ? status : absl::InvalidArgumentError("the body was cut short");
}

void SetResponse(Reply reply, httplib::Response& response) {
  response.status = reply.status;
  response.headers.insert(reply.headers.begin(), reply.headers.end());
  if (!reply.stream) {
    if (!reply.body.empty()) response.set_header("Content-Type", reply.content_type);
    response.body = std::move(reply.body);
    return;
  }
  response.set_chunked_content_provider(
      reply.content_type, [stream = std::move(reply.stream)](size_t, httplib::DataSink& sink) {
        stream([&](std::string_view text) { return sink.write(text.data(), text.size()); });
        sink.done();
        return true;
      });
}

class HttplibListener final : public Listener, private httplib::Server {
 public:
  HttplibListener(SSL_CTX* tls, Listener::Handler handler)
      : tls_(tls), handler_(std::move(handler)) {
    new_task_queue = [] { return new NoQueue; };
    set_tcp_nodelay(true);
    set_read_timeout(kReadTimeout);
    set_write_timeout(kWriteTimeout);
    // The default, SO_REUSEPORT, would let a second server share the port unnoticed.
    set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
      setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &kSendBufferBytes, sizeof(kSendBufferBytes));
    });
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (request.method == "POST") return HandlerResponse::Unhandled;
      Respond(request, nullptr, response);
      return HandlerResponse::Handled;
    });
    // Only a routed handler can stream a body. This route takes every POST: see Serve.
    Post("/",
         [this](const httplib::Request& request, httplib::Response& response,
                const httplib::ContentReader& reader) { Respond(request, &reader, response); });
  }

  ~HttplibListener() override {
    if (!acceptor_.joinable()) return;
    stop();
    std::unique_lock lock(mutex_);
    closing_ = true;
    changed_.notify_all();
    for (const Client& client : clients_) {
      if (client.connection && !client.connection->head_read()) client.connection->Cut();
    }
    changed_.wait_for(lock, kClosingGrace, [&] { return open_count_ == 0; });
    for (const Client& client : clients_) {
      if (client.connection) client.connection->Cut();
    }
    lock.unlock();
    acceptor_.join();
    for (Client& client : clients_) client.thread.join();
  }

  bool Listen(const std::string& host, int port) {
    port_ = port == 0 ? bind_to_any_port(host) : (bind_to_port(host, port) ? port : -1);
    if (port_ < 0) return false;
    // The library's backlog of 5 is less than one browser opens at once.
    ::listen(svr_sock_, SOMAXCONN);
    acceptor_ = std::thread([this] { listen_after_bind(); });
    // A stop() that comes before this would be lost.
    while (!is_running()) std::this_thread::yield();
    return true;
  }

  int port() const override { return port_; }

 private:
  struct Client {
    std::optional<Connection> connection;  // empty once served
    std::thread thread;
    std::string path;
    std::shared_ptr<void> held;
  };

  bool process_and_close_socket(socket_t socket) override {
    std::unique_lock lock(mutex_);
    MakeRoom(lock);
    if (closing_) return close(socket) == 0;
    Client& client = clients_.emplace_back();
    client.connection.emplace(socket, tls_);
    try {
      client.thread = std::thread([this, &client] { Serve(client); });
      ++open_count_;
    } catch (const std::system_error&) {
      clients_.pop_back();
    }
    return true;
  }

  void MakeRoom(std::unique_lock<std::mutex>& lock) {
    if (open_count_ >= kMostConnections) {
      const auto silent = std::find_if(clients_.begin(), clients_.end(), [](const Client& client) {
        return client.connection && !client.connection->head_read();
      });
      if (silent != clients_.end()) silent->connection->Cut();
      changed_.wait(lock, [&] { return open_count_ < kMostConnections || closing_; });
    }
    clients_.remove_if([](Client& client) {
      if (!client.connection) client.thread.join();
      return !client.connection;
    });
  }

  void Serve(Client& client) {
    ConnectionStream stream(*client.connection);
    bool closed = false;
    process_request(stream, /*close_connection=*/true, closed, [&](httplib::Request& request) {
      client.connection->NoteHeadRead();
      client.path = std::exchange(request.path, "/");
      KeepPlain(request);
    });
    client.held.reset();
    client.connection->Finish();
    const std::lock_guard lock(mutex_);
    client.connection.reset();
    --open_count_;
    changed_.notify_all();
  }

  // On a client's own thread.
  void Respond(const httplib::Request& from, const httplib::ContentReader* reader,
               httplib::Response& response) {
    std::unique_lock lock(mutex_);
    Client& client = *std::find_if(clients_.begin(), clients_.end(), [](const Client& one) {
      return one.thread.get_id() == std::this_thread::get_id();
    });
    lock.unlock();
    Request request{.method = from.method == "HEAD" ? "GET" : from.method,
                    .path = client.path,
                    .parameters = {from.params.begin(), from.params.end()},
                    .peer = client.connection->PeerAddress(),
                    .certified = client.connection->PeerCertified(),
                    .gone = [&client] { return client.connection->PeerGone(); }};
    for (const auto& [name, value] : from.headers)
      request.headers[absl::AsciiStrToLower(name)] = value;
    request.read_body = [reader](const auto& receive) { return ReadBody(*reader, receive); };
    Reply reply = handler_(request);
    client.held = std::move(reply.held);
    SetResponse(std::move(reply), response);
  }

  SSL_CTX* const tls_;
  const Listener::Handler handler_;
  int port_ = -1;
  std::thread acceptor_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Client> clients_;  // oldest first
  int open_count_ = 0;
  bool closing_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Start(const std::string& host, int port,
                                                          SSL_CTX* tls, Handler handler) {
  auto listener = std::make_unique<HttplibListener>(tls, std::move(handler));
  if (listener->Listen(host, port)) return listener;
  return absl::UnavailableError(absl::StrCat("cannot listen for HTTP on ", host, ":", port,
                                             ": it is in use, or is no address of this machine"));
}

}  // namespace bracket::server::http
