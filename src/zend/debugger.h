#pragma once

#include "zend/engine.h"

namespace tusk::zend {

// The extension that the code which is being compiled will call at each statement, or null.
inline const zend_extension* findDebugger() {
  if ((CG(compiler_options) & ZEND_COMPILE_EXTENDED_INFO) == 0) return nullptr;
  for (const zend_llist_element* each = zend_extensions.head; each != nullptr; each = each->next) {
    const auto* extension = reinterpret_cast<const zend_extension*>(each->data);
    if (extension->statement_handler != nullptr || extension->fcall_begin_handler != nullptr ||
        extension->fcall_end_handler != nullptr)
      return extension;
  }
  return nullptr;
}

}  // namespace tusk::zend
