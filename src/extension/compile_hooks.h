#pragma once

namespace tusk::extension {

// Wraps the engine's compiler, outside opcache, to attach the code that opcache does not store.
void hookCompiler();

}  // namespace tusk::extension
