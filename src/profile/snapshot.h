#pragma once

#include <deque>
#include <map>
#include <vector>

#include "profile/function_record.h"

// All that a compilation knows of a function and its callees, copied at one moment. Other workers
// go on writing the profiles, so the translator reads nothing but this, and none of the engine's
// tables.
namespace tusk::profile {

// What the literal name of an opline's function or class means in the request that took the
// snapshot.
struct Names {
  static Names of(const zend_op& op, const FunctionRecord& owner);

  // These two are null if there is none, or if the owner may not point to it.
  const zend_function* function = nullptr;
  zend::Class ce = nullptr;
  // For an unqualified call in a namespace: which functions of that name there are.
  bool isInNamespace = false;
  bool isGlobal = false;
};

struct OplineSnapshot : OplineProfile {
  Names names;
};

struct FunctionSnapshot {
  explicit FunctionSnapshot(const FunctionRecord& record) : record{record}, code{*record.code} {}
  FunctionSnapshot(const FunctionSnapshot&) = delete;

  const FunctionRecord& record;
  // Never the copy that some frame runs, whose scope and flags are not those of the others.
  const zend_op_array& code;
  // The rest is empty for a tracelet.
  std::vector<OplineSnapshot> oplines;
  std::vector<LoopProfile> loops;
  Targets scopes;
  uint32_t mostArguments = 0;
  bool sawClosure = false;

  // What `oplines` and `loops` point to.
  std::deque<Targets> targets;
  std::vector<Seen> loopTypes;
};

class Snapshot {
 public:
  // For a tracelet, which needs no profile.
  explicit Snapshot(const FunctionRecord& root);
  // The callees to take in. A size is the most oplines that one may have reached.
  struct Callees {
    uint32_t size;
    uint32_t sizeInLoop;
    uint32_t depth;
  };
  Snapshot(const FunctionRecord& root, const Callees& wanted);

  const FunctionSnapshot& root() const { return functions.front(); }
  // Null if it has no profile, or was left out.
  const FunctionSnapshot* find(const FunctionRecord& record) const;
  bool hasLeftOut(const FunctionRecord& record) const { return considered_.contains(&record); }

  std::deque<FunctionSnapshot> functions;

 private:
  struct Candidate {
    const FunctionSnapshot* copy = nullptr;
    bool isInLoop = false;
  };

  // Appends those whose own callees are to be looked at, or at again.
  void addCallees(const Candidate& caller, const Callees& wanted, std::vector<Candidate>& found);
  const FunctionSnapshot& add(const FunctionRecord& record, const FunctionProfile& profile);

  std::map<const FunctionRecord*, Candidate> considered_;
  size_t oplines_ = 0;  // Of the callees.
};

}  // namespace tusk::profile
