#pragma once

#include <string>
#include <vector>

#include "cli/php.h"

namespace tusk::cli {

// What `php -i` prints, which FPM and php-cgi can print too.
class PhpInfo {
 public:
  explicit PhpInfo(std::vector<std::string> command);

  // The second column of the first row of that name in the text from `section` on.
  std::string value(const std::string& name, const std::string& section = "") const;
  PhpBuild build() const;
  // The line of PHP's complaint, if it has been told to load Tusk and could not.
  std::string loadError() const;

 private:
  std::string binary_;
  std::string text_;
};

}  // namespace tusk::cli
