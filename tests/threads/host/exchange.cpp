#include "exchange.h"

#include <sys/socket.h>
#include <unistd.h>

#include <string_view>

namespace host {
namespace {

// Returns nothing if the client leaves early, as one does that only looks for the server.
std::string readTarget(int connection) {
  constexpr std::string_view kMethod = "GET ";
  std::string head;
  while (!head.ends_with("\r\n\r\n")) {
    char bytes[1024];
    const ssize_t count = read(connection, bytes, sizeof bytes);
    if (count <= 0) return "";
    head.append(bytes, count);
  }
  if (!head.starts_with(kMethod)) return "";
  return head.substr(kMethod.size(), head.find(' ', kMethod.size()) - kMethod.size());
}

}  // namespace

bool Exchange::accept(int listener) {
  connection_ = ::accept(listener, nullptr, nullptr);
  if (connection_ < 0) return false;
  const std::string target = readTarget(connection_);
  if (target.empty()) {
    answer();
    return false;
  }
  const size_t mark = target.find('?');
  path = target.substr(0, mark);
  query = mark == std::string::npos ? "" : target.substr(mark + 1);
  return true;
}

void Exchange::answer() {
  if (connection_ >= 0) {
    page.insert(0, "HTTP/1.0 200 OK\r\n\r\n");
    for (std::string_view rest = page; !rest.empty();) {
      const ssize_t count = write(connection_, rest.data(), rest.size());
      if (count <= 0) break;
      rest.remove_prefix(count);
    }
    close(connection_);
  }
  *this = {};
}

}  // namespace host
