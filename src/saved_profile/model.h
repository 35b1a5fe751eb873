#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

// A profile with names in place of pointers, as a file holds it. docs/servers.md has the format.
namespace tusk::saved_profile {

// Its message names the cause in words for the user.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A class or a callee that an opline has met.
struct Target {
  enum class Kind : uint8_t {
    Class,
    Function,
    Method,   // Class::method
    Code,     // A key of Profile::functions, for a callee with no lasting name.
    NoScope,  // Code that runs outside any class.
  };

  Kind kind = Kind::Class;
  std::string name;
  uint32_t count = 0;

  bool operator==(const Target&) const = default;
};

struct Targets {
  static constexpr size_t kLimit = 4;

  std::vector<Target> known;
  uint32_t others = 0;

  bool isEmpty() const { return known.empty() && others == 0; }
  bool operator==(const Targets&) const = default;
};

// A set of kinds of value, with the bits of profile::Seen.
using Types = uint16_t;

// The members mean what those of profile::OplineProfile do.
struct Opline {
  static constexpr uint8_t kVariedPosition = 0xff;
  static constexpr uint8_t kUsedResult = 1;
  static constexpr uint8_t kUnusedResult = 2;
  static constexpr uint8_t kUndeclaredProperty = 4;
  static constexpr uint8_t kFixedArray = 8;
  static constexpr uint8_t kNoAccessor = 16;

  uint32_t count = 0;
  Types op1 = 0;
  Types op2 = 0;
  Types data = 0;
  Types element = 0;
  uint8_t position = 0;
  uint8_t misses = 0;
  uint8_t flags = 0;
  Targets targets;

  bool operator==(const Opline&) const = default;
};

struct Loop {
  struct Local {
    Types onEntry = 0;
    Types onBackEdge = 0;

    bool operator==(const Local&) const = default;
  };

  uint32_t entries = 0;
  std::vector<Local> locals;

  bool operator==(const Loop&) const = default;
};

// A place at which the function had an optimised translation.
struct Site {
  bool hoistingFailed = false;

  bool operator==(const Site&) const = default;
};

// The maps' keys are opline indexes. A prologue is the site at 0.
struct Function {
  uint32_t mostArguments = 0;
  Targets scopes;
  std::map<uint32_t, Site> sites;
  std::map<uint32_t, Loop> loops;
  std::map<uint32_t, Opline> oplines;

  bool operator==(const Function&) const = default;
};

struct Profile {
  std::string phpVersion;  // As in "8.2".
  // By NAME#FINGERPRINT, where the fingerprint is a hash of the function's code.
  std::map<std::string, Function, std::less<>> functions;

  bool operator==(const Profile&) const = default;
};

}  // namespace tusk::saved_profile
