#include "cli/site/fastcgi.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <stdexcept>

#include "cli/process.h"
#include "files/descriptor.h"

namespace tusk::cli::site::fastcgi {
namespace {

enum RecordType : uint8_t {
  kBeginRequest = 1,
  kEndRequest = 3,
  kParameters = 4,
  kInput = 5,
  kOutput = 6,
  kErrors = 7,
  kGetValues = 9,
  kValues = 10,
};

constexpr size_t kHeaderSize = 8;
constexpr size_t kLongestContent = 0xFFFF;
constexpr size_t kLongestReply = size_t{256} << 20;
constexpr int kPollMilliseconds = 100;

std::string bigEndian(size_t number, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> (8 * bytes));
  return text;
}

std::string recordOf(RecordType type, const std::string& content) {
  if (content.size() > kLongestContent) throw std::runtime_error{"a request is too long to send"};
  constexpr int kVersion = 1;
  const int requestId = type == kGetValues ? 0 : 1;
  return bigEndian(kVersion, 1) + bigEndian(type, 1) + bigEndian(requestId, 2) +
         bigEndian(content.size(), 2) + bigEndian(0, 2) + content;
}

std::string pairOf(const std::string& name, const std::string& value) {
  constexpr size_t kLongForm = size_t{1} << 31;
  return bigEndian(kLongForm | name.size(), 4) + bigEndian(kLongForm | value.size(), 4) + name +
         value;
}

// Moves the whole records out of `received`. Returns true at the last one.
bool takeRecords(std::string& received, Reply& reply) {
  while (received.size() >= kHeaderSize) {
    const auto byte = [&](size_t at) -> size_t { return static_cast<uint8_t>(received[at]); };
    const size_t type = byte(1);
    const size_t length = byte(4) << 8 | byte(5);
    const size_t padding = byte(6);
    if (received.size() < kHeaderSize + length + padding) break;
    if (type == kEndRequest || type == kValues) return true;
    (type == kErrors ? reply.errors : reply.output).append(received, kHeaderSize, length);
    received.erase(0, kHeaderSize + length + padding);
  }
  return false;
}

bool connectAndSend(int connection, const std::string& path, const std::string& message) {
  sockaddr_un address{AF_UNIX, {}};
  if (path.size() >= sizeof address.sun_path)
    throw std::runtime_error{path + " is too long for a socket; set TMPDIR to a shorter path"};
  path.copy(address.sun_path, path.size());
  return connect(connection, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
         send(connection, message.data(), message.size(), MSG_NOSIGNAL) == std::ssize(message);
}

Reply exchange(const std::string& path, const std::string& message, Deadline deadline) {
  const files::Descriptor connection{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  Reply reply;
  throwIfInterrupted();
  if (!connectAndSend(connection.number(), path, message)) return reply;
  for (std::string received; !takeRecords(received, reply); throwIfInterrupted()) {
    if (Deadline::clock::now() > deadline ||
        reply.output.size() + reply.errors.size() > kLongestReply)
      return {Reply::End::Endless, {}, {}};
    pollfd watched{connection.number(), POLLIN, 0};
    if (poll(&watched, 1, kPollMilliseconds) <= 0) continue;
    char buffer[1 << 16];
    const ssize_t count = read(connection.number(), buffer, sizeof buffer);
    if (count <= 0) return reply;
    received.append(buffer, count);
  }
  reply.end = Reply::End::Complete;
  return reply;
}

}  // namespace

Reply request(const std::string& socket, const std::map<std::string, std::string>& variables,
              Deadline deadline) {
  constexpr int kResponderRole = 1;
  std::string message = recordOf(kBeginRequest, bigEndian(kResponderRole, 2) + bigEndian(0, 6));
  // PHP cannot join a pair that is split between two records.
  for (const auto& [name, value] : variables) message += recordOf(kParameters, pairOf(name, value));
  return exchange(socket, message + recordOf(kParameters, "") + recordOf(kInput, ""), deadline);
}

Reply::End ping(const std::string& socket, Deadline deadline) {
  return exchange(socket, recordOf(kGetValues, pairOf("FCGI_MPXS_CONNS", "")), deadline).end;
}

}  // namespace tusk::cli::site::fastcgi
