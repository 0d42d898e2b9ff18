#pragma once

#include <memory>
#include <string>
#include <thread>

#include "profile/viewer/server/api/viewer.h"

namespace httplib {
class Server;
}

namespace ascendtool::profile::viewer {

struct PortChoice {
  int port = 9310;       ///< 0 for any free port
  bool may_move = true;  ///< whether to try the next ports if it is taken
};

/// Serves the page and the viewer's routes on 127.0.0.1. Every request must have the server's token.
class HttpServer {
 public:
  /// Only binds the port, so that a taken port is reported before a long import. Throws an Error.
  explicit HttpServer(PortChoice choice);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  /// Waits for the answers that are being sent.
  ~HttpServer();

  /// Serves in the background until this object is destroyed. It can be called only once.
  void serve(std::unique_ptr<Viewer> viewer);

  int port() const { return port_; }
  /// The URL includes the token.
  std::string url() const;

 private:
  void add_handlers();
  void bind(PortChoice choice);

  std::unique_ptr<Viewer> viewer_;
  std::string token_;
  std::unique_ptr<httplib::Server> server_;
  int port_ = 0;
  int socket_ = -1;  // closed by `server_` once that has listened
  std::thread listener_;
};

}  // namespace ascendtool::profile::viewer
