// Stands for a crash reporter: it notes the signal and its sender, and ends the process with 77.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void report(int signal, siginfo_t* info, void* context) {
  dprintf(STDOUT_FILENO, "reporter: signal %d, own %d\n", signal, info->si_pid == getpid());
  _exit(77);
}

__attribute__((constructor)) static void install(void) {
  const struct sigaction action = {.sa_sigaction = report, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, NULL);
}
