#include "jit/opcache_hold.h"

#include <pthread.h>

#include "files/descriptor.h"
#include "jit/restart.h"
#include "zend/opcache.h"

namespace tusk::jit {
namespace {

// A descriptor that came through a fork would share its lock with the parent.
bool takeHold() {
  OpcacheHold& opcache = server.opcache;
  if (!opcache.users.isOpen()) {
    if (opcache.lockFile.empty()) opcache.lockFile = zend::findOpcacheLockFile();
    opcache.users.adopt(
        files::moveOffStandardStreams(open(opcache.lockFile.c_str(), O_RDONLY | O_CLOEXEC)),
        zend::kOpcacheUsageByte);
  }
  return opcache.users.isOpen() && opcache.users.enter();
}

zend_result startRequestAndHold(int type, int module) {
  if (php_during_module_startup()) return server.opcache.startRequest(type, module);
  zend_result result = FAILURE;
  {
    // No sibling may restart between opcache's decision to serve this request and the lock.
    const std::lock_guard guard{server.opcache.gate};
    result = server.opcache.startRequest(type, module);
    request().holdsOpcache = request().holdsOpcache || takeHold();
  }
  // While a restart is pending it serves no new request, and those must not keep it waiting.
  if (!noticeRestart()) letGoOfOpcache();
  return result;
}

void holdAgainInChild() {
  OpcacheHold& opcache = server.opcache;
  std::construct_at(&opcache.gate);
  opcache.users.forgetThreads();
  opcache.users.close();
  if (thisThread.exists() && request().holdsOpcache) request().holdsOpcache = takeHold();
}

}  // namespace

void startHoldingOpcache() {
  zend_module_entry* module = zend::findOpcache();
  if (!zend::kIsThreadSafe || module == nullptr || server.settings.opcacheSize == 0) return;
  server.opcache.startRequest = std::exchange(module->request_startup_func, startRequestAndHold);
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, holdAgainInChild);
}

void stopHoldingOpcache() {
  zend_module_entry* module = zend::findOpcache();
  if (module != nullptr && module->request_startup_func == startRequestAndHold)
    module->request_startup_func = server.opcache.startRequest;
}

bool mayLoseOpcache() {
  return server.opcache.startRequest != nullptr && !request().holdsOpcache && noticeRestart();
}

void letGoOfOpcache() {
  if (std::exchange(request().holdsOpcache, false)) server.opcache.users.leave();
}

}  // namespace tusk::jit
