#pragma once

namespace tusk::extension {

// Wraps opcache_compile_file(), when Tusk starts.
void hookCompilingAhead();
// Wraps the engine's compiler, outside opcache, to attach the code that opcache does not store.
void hookCompiler();
// The engine sets its own again if it starts once more.
void forgetCompilerHooks();

}  // namespace tusk::extension
