// A server that embeds thread-safe PHP as FrankenPHP does, and speaks HTTP on a unix socket.
//
// usage: host -l SOCKET -r ROOT [-t THREADS] [-w WORKER_SCRIPT] [-n SCRIPTS_PER_THREAD]
//             [-s STACK_KB] [-d NAME=VALUE]...
//
// SIGUSR1 shuts PHP down and starts it again, in this process. SIGUSR2 makes a fault outside PHP
// from which the host recovers, as Go does from a nil pointer. SIGTERM ends it.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <latch>
#include <thread>
#include <vector>

#include "sapi.h"

namespace host {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kSignalStackBytes = 32 << 10;  // What Go gives a thread.

void* guardPage;

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "host: cannot %s\n", what);
  std::_Exit(EXIT_FAILURE);
}

int listenOn(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const timeval patience{.tv_sec = 0, .tv_usec = 100'000};  // So that idle threads see a drain.
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  require(bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
              setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
              listen(listener, SOMAXCONN) == 0,
          "listen");
  return listener;
}

// It is there before PHP starts, so a handler that comes later must pass on what is not its own.
void installFaultHandler() {
  guardPage = mmap(nullptr, kPageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  action.sa_sigaction = [](int number, siginfo_t* fault, void*) {
    if (fault->si_addr == guardPage) {
      mprotect(guardPage, kPageBytes, PROT_READ);
    } else {
      std::signal(number, SIG_DFL);
      std::raise(number);
    }
  };
  sigaction(SIGSEGV, &action, nullptr);
}

void faultAndRecover() {
  struct sigaction current {};
  sigaction(SIGSEGV, nullptr, &current);
  require(current.sa_flags & SA_ONSTACK, "take a fault on the signal stack");
  mprotect(guardPage, kPageBytes, PROT_NONE);
  static_cast<void>(*static_cast<volatile char*>(guardPage));
  std::fputs("host: recovered\n", stderr);
}

void* runPhpThread(void*) {
  std::vector<char> memory(kSignalStackBytes);
  stack_t stack{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
  serve();
  stack.ss_flags = SS_DISABLE;
  sigaltstack(&stack, nullptr);
  return nullptr;
}

void keepOneThreadRunning(const Server& server, size_t stackBytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  require(stackBytes == 0 || pthread_attr_setstacksize(&attributes, stackBytes) == 0,
          "use a stack of that size");
  while (!server.isDraining) {
    pthread_t thread;
    require(pthread_create(&thread, &attributes, runPhpThread, nullptr) == 0, "start a thread");
    pthread_join(thread, nullptr);
  }
  pthread_attr_destroy(&attributes);
}

// One life of PHP, which begins and ends on a new thread. Returns the signal that ended it.
int runPhp(Server& server, size_t stackBytes, const sigset_t& commands) {
  server.isDraining = false;
  std::latch started{1};
  const std::jthread owner{[&] {
    require(startPhp(server), "start PHP");
    std::fputs("host: started\n", stderr);
    started.count_down();
    std::vector<std::jthread> keepers;
    for (int count = 0; count < server.threads; ++count) {
      keepers.emplace_back([&] { keepOneThreadRunning(server, stackBytes); });
    }
    keepers.clear();
    stopPhp();
  }};
  started.wait();
  int command = 0;
  while (sigwait(&commands, &command) == 0 && command == SIGUSR2) faultAndRecover();
  server.isDraining = true;
  return command;
}

}  // namespace
}  // namespace host

int main(int argc, char** argv) {
  sigset_t commands;
  sigemptyset(&commands);
  for (const int number : {SIGUSR1, SIGUSR2, SIGTERM}) sigaddset(&commands, number);
  pthread_sigmask(SIG_BLOCK, &commands, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  host::installFaultHandler();

  host::Server server;
  size_t stackBytes = 0;
  for (int option; (option = getopt(argc, argv, "l:r:t:w:n:s:d:")) != -1;) {
    host::require(option != '?', "understand the options");
    if (option == 'l') server.listener = host::listenOn(optarg);
    if (option == 'r') server.root = optarg;
    if (option == 't') server.threads = std::atoi(optarg);
    if (option == 'w') server.worker = optarg;
    if (option == 'n') server.scriptsPerThread = std::atoi(optarg);
    if (option == 's') stackBytes = std::atol(optarg) << 10;
    if (option == 'd') server.ini.append(optarg).append("\n");
  }
  host::require(server.listener >= 0 && !server.root.empty(), "do without -l and -r");
  while (host::runPhp(server, stackBytes, commands) == SIGUSR1) continue;
}
