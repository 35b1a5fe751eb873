#pragma once

#include <array>
#include <atomic>
#include <span>

#include "zend/file_access.h"

// What an operator or the crash guard has decided for the whole running server. It outlives
// opcache's restarts, and is changed without a lock, so that a signal handler can.
namespace tusk::jit {

// Longer text is cut.
template <size_t Size>
class FixedText {
 public:
  static constexpr size_t kLimit = Size - 1;

  void assign(std::string_view text) { bytes_[text.copy(bytes_.data(), kLimit)] = '\0'; }
  const char* c_str() const { return bytes_.data(); }
  std::string_view view() const { return c_str(); }

 private:
  std::array<char, Size> bytes_;
};

struct AddedExclusion {
  bool isCrash() const { return signal != 0; }

  std::atomic<bool> isComplete;
  uint64_t author;       // A zend::requestIdentity().
  FixedText<1024> item;  // For a crash, the function's name.

  // The rest is for a crash.
  int signal;
  uint32_t line;
  zend::Origin origin;
  FixedText<1024> file;
  // The dying worker had no log that it could write to.
  std::atomic<bool> awaitsLogging;
  FixedText<8192> report;
};

class Controls {
 public:
  static constexpr size_t kExclusionLimit = 512;

  // Null if there is no room. It counts once it is published.
  AddedExclusion* reserve() {
    const uint32_t slot = reserved_++;
    return slot < kExclusionLimit ? &added_[slot] : nullptr;
  }
  void publish(AddedExclusion& exclusion) {
    exclusion.isComplete = true;
    ++generation;
  }
  // Some may be incomplete.
  std::span<AddedExclusion> added() {
    return std::span{added_}.first(std::min<size_t>(reserved_, kExclusionLimit));
  }
  bool isFull() const { return reserved_ >= kExclusionLimit; }

  std::atomic<bool> isDisabled;
  std::atomic<uint32_t> generation;
  std::atomic<uint32_t> appliedGeneration;  // To the shared cache.
  std::atomic<uint64_t> crashes;
  std::atomic<uint32_t> loggedLimits;

 private:
  std::atomic<uint32_t> reserved_;
  std::array<AddedExclusion, kExclusionLimit> added_;
};

}  // namespace tusk::jit
