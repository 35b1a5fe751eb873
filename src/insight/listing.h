#pragma once

#include <map>
#include <set>

#include "dump/dump.h"
#include "zend/engine.h"

namespace tusk::insight {

// Reads each source file once.
class Listings {
 public:
  // The lines with these numbers, and those that have oplines of `code`, which may be null. Their
  // text is empty if this process may not read it.
  std::vector<dump::SourceLine> linesOf(const std::string& path, const zend_op_array* code,
                                        const std::set<uint32_t>& numbers);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace tusk::insight
