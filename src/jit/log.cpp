#include "jit/log.h"

#include <fmt/format.h>

#include "files/descriptor.h"
#include "zend/oplines.h"

namespace tusk::jit {
namespace {

// The file names the code of all pools, so only its owner may read it. A worker that cannot open it
// writes through the descriptor of the process that forked it.
int openByName() {
  constexpr int kFlags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
  const int file = open(server.settings.log.c_str(), kFlags, 0600);
  // A FIFO without a reader is refused, but a slow reader misses nothing.
  if (file >= 0) fcntl(file, F_SETFL, O_APPEND);
  return file;
}

// Each line is one write at the file's end, so workers do not garble each other's.
void append(const std::string& line) {
  const files::Descriptor file{openByName()};
  std::ignore = write(file.isOpen() ? file.number() : server.log, line.data(), line.size());
}

}  // namespace

bool openLog() {
  if (server.settings.log.empty()) return true;
  server.log = files::moveOffStandardStreams(openByName());
  return server.log >= 0;
}

void closeLog() {
  if (server.log >= 0) close(std::exchange(server.log, -1));
}

const char* nameOf(TranslationKind kind) {
  constexpr const char* kNames[] = {"live", "profile", "optimized"};
  return kNames[static_cast<int>(kind)];
}

void logTranslation(TranslationKind kind, const zend_op_array& code, uint32_t opline,
                    size_t bytes) {
  if (server.settings.log.empty()) return;
  append(fmt::format("{} {} {}:{} {}\n", nameOf(kind), zend::nameOf(code), ZSTR_VAL(code.filename),
                     code.opcodes[opline].lineno, bytes));
}

void logEntries(uint64_t entries) {
  if (!server.settings.log.empty() && entries > 0) append(fmt::format("entered {}\n", entries));
}

}  // namespace tusk::jit
