#pragma once

#include <memory>
#include <string>
#include <thread>

#include "profile/viewer/server/viewer.h"

namespace httplib {
class Server;
}

namespace ascendtool::server {

struct PortChoice {
  int port = 9310;       ///< 0 is any free one
  bool may_move = true;  ///< on to the next that is free
};

/// Serves the page and a viewer's routes on 127.0.0.1, to those who have its token.
class HttpServer {
 public:
  /// Only takes the port, so that a long import need not be waited for to learn that it is taken. Throws an
  /// Error.
  explicit HttpServer(PortChoice choice);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  /// Waits for the answers that are on their way.
  ~HttpServer();

  /// From now on, and as long as this lives. Only once.
  void serve(std::unique_ptr<Viewer> viewer);

  int port() const { return port_; }
  /// With the token.
  std::string url() const;

 private:
  void add_handlers();
  void bind(PortChoice choice);

  std::unique_ptr<Viewer> viewer_;
  std::string token_;
  std::unique_ptr<httplib::Server> server_;
  int port_ = 0;
  int socket_ = -1;  // which `server_` closes once it has listened
  std::thread listener_;
};

}  // namespace ascendtool::server
