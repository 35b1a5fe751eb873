#pragma once

#include <map>
#include <string>

#include "zend/engine.h"

// Opcache holds the code of all pools. Tusk tells a script only of files that it could read itself.
namespace tusk::zend {

// Tells a file from one that has its path in another chroot, or had it under another owner.
using Origin = uint64_t;
// Of the file that holds this script, as it is now; 0 if there is none.
Origin originOf(std::string_view script);

// Equal for requests with the same user, root and open_basedir. Safe in a signal handler.
uint64_t requestIdentity();

// Asks the system once for each file.
class FileAccess {
 public:
  // For code that this process has loaded, which need not have a file.
  bool mayKnowOwn(std::string_view script);
  // For code that any worker may have loaded.
  bool mayKnow(std::string_view script);
  bool mayKnow(std::string_view script, Origin origin);

 private:
  struct Answer {
    bool isForbidden;
    Origin origin;
  };

  const Answer& ask(std::string_view script);

  std::map<std::string, Answer, std::less<>> answers_;
};

// From the script's working directory, which in a thread-safe PHP is not the process's.
std::string absolutePath(const char* path);

}  // namespace tusk::zend
