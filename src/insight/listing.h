#pragma once

#include <map>

#include "dump/dump.h"
#include "zend/engine.h"

namespace tusk::insight {

// Reads each source file once.
class Listings {
 public:
  // The function's lines that have oplines. Their text is empty if this process may not read it.
  std::vector<dump::SourceLine> linesOf(const zend_op_array& code);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace tusk::insight
