#pragma once

#include "jit/jit.h"

// The file that tusk.log names. These do nothing without one.
namespace tusk::jit {

// When PHP starts, perhaps as root. False, with errno set, if the file cannot be written.
bool openLog();
void closeLog();

const char* nameOf(TranslationKind kind);
void logTranslation(TranslationKind kind, const zend_op_array& code, uint32_t opline, size_t bytes);
void logEntries(uint64_t entries);

}  // namespace tusk::jit
