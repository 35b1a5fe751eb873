#pragma once

#include "cli/php.h"

namespace tusk::cli::site {

// The FPM or php-cgi that runs the pools, with the user's configuration.
class Server {
 public:
  // The choice names such a binary, or the command-line PHP beside one. Throws unless Tusk is on.
  Server(PhpChoice choice, bool eager);

  // `overridden` will come from an ini file, so the user's -d must not hide it.
  std::vector<std::string> command(bool withTusk, const IniLines& overridden) const;
  // "PHP 8.2 (/usr/sbin/php-fpm8.2)", say.
  std::string describe() const;
  bool isFpm() const { return isFpm_; }
  bool hasOpcache() const { return hasOpcache_; }
  size_t retranslatesAfter() const { return retranslatesAfter_; }  // Requests; 0 for never.
  const std::string& exclusions() const { return exclusions_; }    // Its tusk.exclude.
  const std::string& openBasedir() const { return openBasedir_; }

 private:
  PhpChoice choice_;
  PhpBuild build_;
  IniLines defaults_;
  bool isFpm_ = false;
  bool hasOpcache_ = false;
  size_t retranslatesAfter_ = 0;
  std::string exclusions_;
  std::string openBasedir_;
};

}  // namespace tusk::cli::site
