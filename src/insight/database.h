#pragma once

#include <atomic>
#include <span>
#include <string_view>

#include <optional>
#include <vector>
#include "profile/function_record.h"
#include "runtime/exit_token.h"

// The translation database: what was compiled and what has happened to it since. Each code cache
// has one, in its own memory, so all workers of a server share it. Compiled code never touches it.
namespace tusk::insight {

using profile::FunctionRecord;

class CallTree;

inline constexpr size_t kPhaseLimit = 32;

// From `offset` to the next mark, the code came from this opline. Cold code follows hot code.
struct SourceMark {
  uint32_t offset;
  uint32_t opline : 20;
  uint32_t function : 12;  // An index into Translation::functions, as are the two below.
};

struct InlineRecord {
  const char* refusal;  // Null if it was inlined.
  uint32_t opline;
  uint16_t caller;
  uint16_t callee;
};

// A block of the IR.
struct BlockRecord {
  uint32_t id;
  bool cold;
  double weight;
  std::span<const uint32_t> successors;
  std::span<const char> text;
  std::span<const SourceMark> instructions;  // Where in `text` each starts.
};

// An opline as a translation has taken it in. That of a function which is inlined twice has two.
struct Place {
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t caller;  // The place of the call, if it is inlined.
  uint32_t opline : 20;
  uint32_t function : 12;
};

// From `offset` to the next mark, the code came from this place.
struct PlaceMark {
  uint32_t offset;
  uint32_t place;
};

// What is kept of a translation only with tusk.inspect.
struct Details {
  std::span<const InlineRecord> inlining;
  std::span<const uint32_t> phaseMicroseconds;  // In the order of Database::phases.
  std::span<const BlockRecord> blocks;
  std::span<const Place> places;
  std::span<const PlaceMark> placeMarks;
};

// No code is installed without one.
struct Translation {
  struct Position {
    const FunctionRecord* record;
    uint32_t opline;
    uint32_t caller = Place::kNone;
  };

  // Its own function, and those that are inlined into it.
  std::span<const FunctionRecord* const> contents() const { return functions.first(contentCount); }
  // Where in its code the address is, with the cold code counted behind the hot.
  std::optional<size_t> offsetOf(const void* address) const;
  // With Details, the very opline and the way to its callers. Else the first opline of its line.
  Position innermostAt(size_t offset) const;
  std::optional<Position> callerOf(const Position& inlined) const;
  std::pair<const FunctionRecord*, uint32_t> positionAt(size_t offset) const;

  const Translation* older;
  const FunctionRecord* record;
  const profile::Site* site;  // Null for a tracelet.
  const Details* details;
  std::span<const uint8_t> hot;
  std::span<const uint8_t> cold;
  std::span<const uint8_t> data;
  // Its contents, and then the callees that Details says were not inlined.
  std::span<const FunctionRecord* const> functions;
  std::span<const SourceMark> marks;
  uint32_t contentCount;
  uint32_t start;
  uint32_t guards;
  uint16_t frameBytes;
  uint8_t version;
};

// Something that has happened at an opline, with a count. All but failed guards need tusk.inspect.
struct Event {
  enum class Kind : uint8_t {
    Profiled,
    GuardFailed,
    Surprise,    // Where a guard has failed, an operand had a type that the profile lacked.
    TypeChange,  // The opline has given a variable or property another type.
  };
  enum class Subject : uint8_t { None, Op1, Op2, Data, Element, Class, Local };

  struct Key {
    bool operator==(const Key&) const = default;

    Kind kind;
    const FunctionRecord* record = nullptr;
    uint32_t opline = 0;
    // The site of a failed guard's translation, or a surprising class.
    const void* address = nullptr;
    uint32_t number = 0;  // That translation's version, or the local that is the subject.
    runtime::ExitReason reason = {};
    Subject subject = Subject::None;
    uint16_t typesBefore = 0;
    uint16_t typesAfter = 0;
  };

  const Event* next;
  Key key;
  mutable cache::Racy<uint64_t> count;
  uint32_t serial;
};

struct PhaseTotal {
  std::string_view name;
  cache::Racy<uint64_t> nanoseconds;
};

class Database {
 public:
  Database(cache::CodeCache& cache, cache::Area* notes) : cache{cache}, notes_{notes} {}

  bool isInspecting() const { return notes_ != nullptr; }
  // Zeroed room for events and details, or null if there is none.
  template <typename T>
  T* allocate(size_t count = 1) {
    return reinterpret_cast<T*>(
        (isInspecting() ? *notes_ : cache.metadata).take(sizeof(T) * count));
  }

  // Returns the new count. Needs no lease.
  uint64_t count(const Event::Key& key);
  // In the order in which they began.
  std::vector<const Event*> events() const;
  // The oldest first, of those that were made after `known`.
  std::vector<const Translation*> translations(const Translation* known = nullptr) const;
  // The one whose code or data has the address, or null. Safe in a signal handler.
  const Translation* translationAt(const void* address) const;
  // The cache's code is gone, or the oplines that it was made from.
  void forget();

  cache::CodeCache& cache;
  std::atomic<const Translation*> newest = nullptr;
  std::atomic<CallTree*> callTree = nullptr;  // The shared database has the samples of all code.
  std::atomic<uint32_t> epoch = 0;            // How often it has forgotten.
  PhaseTotal phases[kPhaseLimit] = {};
  cache::Published<size_t> phaseCount;

 private:
  using Bucket = std::atomic<const Event*>;

  size_t bucketCount() const { return isInspecting() ? 8192 : 1024; }

  // With tusk.inspect, room apart from the cache, so that looking on cannot fill it.
  cache::Area* notes_;
  std::atomic<Bucket*> buckets_ = nullptr;  // Made with the first event.
  std::atomic<uint32_t> eventCount_ = 0;
};

// The caller makes the cache keep what this allocates. With `inspect`, it adds a space for notes.
Database* createDatabase(cache::CodeCache& cache, bool inspect,
                         std::vector<cache::AddressSpace>& spaces);

}  // namespace tusk::insight
