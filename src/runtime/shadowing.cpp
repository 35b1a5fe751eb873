#include "runtime/shadowing.h"

#include <atomic>

#include "runtime/calls.h"
#include "zend/oplines.h"

namespace tusk::runtime {
namespace {

// The engine's marks in the cache slot of a JMP_FRAMELESS.
constexpr uintptr_t kShadowed = 1;
constexpr uintptr_t kFrameless = 2;

// Shared by all workers. Names that collide only make their sites slower.
struct ShadowFlags {
  std::atomic<uint64_t> changes;
  uint8_t byName[cache::kPageSize];
};
static_assert(sizeof(ShadowFlags) <= kShadowBytes);

ShadowFlags* flags = nullptr;
uint64_t changesSeen = 0;

uint8_t& flagOf(const zend_string* name) {
  size_t hash = 0;
  for (const char letter : zend::view(name)) hash = hash * 31 + zend_tolower_ascii(letter);
  return flags->byName[hash % sizeof flags->byName];
}

zend_function* functionNamed(const zval& lowercaseName) {
  return static_cast<zend_function*>(zend_hash_find_ptr(EG(function_table), Z_STR(lowercaseName)));
}

void* bindCall(const zend_op& op, zend_function& caller, zend_function* callee) {
  void*& bound = cacheSlot(caller, op.result.num);
  if (bound == nullptr && callee != nullptr) {
    if (callee->type == ZEND_USER_FUNCTION) runTimeCacheOf(callee->op_array);
    bound = callee;
  }
  return bound;
}

uintptr_t bindJump(const zend_op& op, zend_function& caller, uintptr_t mark) {
  auto& bound = reinterpret_cast<uintptr_t&>(cacheSlot(caller, op.extended_value));
  if (bound == 0) bound = mark;
  return bound;
}

}  // namespace

void mapShadowFlags(cache::AddressSpace& space) {
  constexpr auto kShared = cache::AddressSpace::Sharing::WithForks;
  flags = reinterpret_cast<ShadowFlags*>(space.map(kShadowBytes, kShared, false).data());
}

void noteCompiledFunction(const zend_op_array& code) {
  if (code.function_name == nullptr || (code.fn_flags & ZEND_ACC_CLOSURE) != 0 ||
      zend::view(code.function_name).find('\\') == std::string_view::npos) {
    return;
  }
  flagOf(code.function_name) = 1;
  ++flags->changes;
}

const uint8_t* shadowFlagOf(const zend_string* name) { return &flagOf(name); }

Key unboundSiteKey(const zend_op& op, const zend_function* callee) { return {&flags, &op, callee}; }

void bindSitesIfShadowed(const KeyNumbers& words) {
  // A site that runs after its flag is set does not leave its function.
  const uint64_t changes = flags->changes;
  if (std::exchange(changesSeen, changes) == changes) return;
  words.forEach([](const Key& key, uint32_t number) {
    auto* caller = static_cast<zend_function*>(*requestWord(number));
    if (key.what != &flags || caller == nullptr) return;
    const auto& op = *static_cast<const zend_op*>(key.first);
    if (op.opcode == ZEND_JMP_FRAMELESS) {
      bindJump(op, *caller, kFrameless);
    } else {
      bindCall(op, *caller, static_cast<zend_function*>(const_cast<void*>(key.second)));
    }
  });
}

const void* bindNamespacedCall(LazySync&, const zend_op* op, zend_function* caller,
                               const zend_function* expected) {
  const zval* names = zend::op2(*op).literal;
  zend_function* function = functionNamed(names[1]);
  if (function == nullptr) function = functionNamed(names[2]);
  return bindCall(*op, *caller, function) == expected ? expected : nullptr;
}

const void* bindFramelessJump(LazySync&, const zend_op* op, zend_function* caller) {
  const bool isShadowed = functionNamed(*zend::op1(*op).literal) != nullptr;
  return bindJump(*op, *caller, isShadowed ? kShadowed : kFrameless) == kFrameless ? op : nullptr;
}

}  // namespace tusk::runtime
