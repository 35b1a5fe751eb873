#pragma once

#include "jit/state.h"
#include "profile/viewer.h"

// The beginning and the end of a server, of a thread and of a request.
namespace tusk::jit {

// How often this thread has entered compiled code from the interpreter.
inline uint64_t entryCount() { return isReady() ? runtime::tables().run.entries : 0; }

inline profile::Viewer makeViewer() { return profile::Viewer{server.settings.isServer}; }
// What FunctionRecord::origin has for this code.
zend::Origin originFor(const zend_op_array& code, const Store& store);

// The address space that start() takes.
size_t addressesFor(const Settings& settings);
// Maps the caches, before any worker is forked, and starts this thread. Throws std::system_error.
void start(const Settings& settings);
// Gives back all but what the threads have, also after start() has thrown. The engine may start
// Tusk again.
void stop();
// Maps a further thread's cache and tables. Throws std::system_error.
void startThread();

void beginRequest(const PoolVerdict& pool);
// While the request still has its classes and functions.
void finishRequestWork();
void endRequest();
// Whether this request may start to profile or compile something now.
bool mayCompile();
// Tells perf and gdb, if tusk.symbols asks for it.
void announceNewCode();

}  // namespace tusk::jit
