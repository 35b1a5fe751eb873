#include "runtime/bindings.h"

#include <algorithm>
#include <atomic>

#include "runtime/calls.h"
#include "runtime/thread.h"
#include "zend/oplines.h"

namespace tusk::runtime {
namespace {

// The engine's other mark in the slot of a JMP_FRAMELESS.
constexpr uintptr_t kBoundToNamespace = 1;

// Shared by all workers. Names that collide only make their sites slower.
struct ShadowFlags {
  std::atomic<uint64_t> changes;
  cache::Racy<uint8_t> byName[cache::kSmallestPageSize];
};
static_assert(sizeof(ShadowFlags) <= kShadowBytes);

ShadowFlags* flags = nullptr;
cache::Racy<uint8_t>& flagOf(std::string_view name) {
  size_t hash = 0;
  for (const char letter : name) hash = hash * 31 + zend_tolower_ascii(letter);
  return flags->byName[hash % sizeof flags->byName];
}

// The engine takes a function in a slot to have its own cache already.
void* callable(zend_function* callee) {
  if (callee != nullptr) cacheOfAny(*callee);
  return callee;
}

void* findCallee(const zval* names) {
  zend_function* own = zend::findFunction(Z_STR(names[1]));
  return callable(own != nullptr ? own : zend::findFunction(Z_STR(names[2])));
}

void* findQuietConstant(const zval* names) {
  void* found = zend_hash_find_ptr(EG(zend_constants), Z_STR(names[1]));
  if (found == nullptr) found = zend_hash_find_ptr(EG(zend_constants), Z_STR(names[2]));
  const auto* constant = static_cast<const zend_constant*>(found);
  return found != nullptr && (ZEND_CONSTANT_FLAGS(constant) & CONST_DEPRECATED) == 0 ? found
                                                                                     : nullptr;
}

void* findBinding(const zend_op& op) {
  if (op.opcode == ZEND_INIT_NS_FCALL_BY_NAME) return findCallee(zend::op2(op).literal);
  if (op.opcode == ZEND_FETCH_CONSTANT) return findQuietConstant(zend::op2(op).literal);
  const bool isShadowed = zend::findFunction(Z_STR_P(zend::op1(op).literal)) != nullptr;
  return reinterpret_cast<void*>(isShadowed ? kBoundToNamespace : kBoundToFrameless);
}

}  // namespace

void mapShadowFlags(cache::AddressSpace& space) {
  flags = reinterpret_cast<ShadowFlags*>(
      space.map(kShadowBytes, cache::Sharing::WithForks, cache::Access::Writable).data());
}

void noteFunction(const zend_function& function) {
  const zend_string* name = function.common.function_name;
  if (const zend_property_info* hooked =
          ZEND_USER_CODE(function.type) ? zend::propertyOfHook(function.op_array) : nullptr)
    flagOf(zend_get_unmangled_property_name(hooked->name)) = 1;
  if (name == nullptr || (function.common.fn_flags & ZEND_ACC_CLOSURE) != 0 ||
      zend::view(name).find('\\') == std::string_view::npos) {
    return;
  }
  flagOf(zend::view(name)) = 1;
  ++flags->changes;
}

const cache::Racy<uint8_t>& shadowFlagOf(const zend_string* name) {
  return flagOf(zend::view(name));
}

const void* bindName(const zend_op* op, zend_function* caller) {
  void*& bound = cacheSlot(*caller, bindingSlotOf(*op));
  if (bound == nullptr) bound = findBinding(*op);
  return bound;
}

const void* resolveBinding(LazySync&, const zend_op* op, zend_function* caller) {
  return bindName(op, caller);
}

Key unfilledSlotKey(profile::Admitted<profile::FunctionRecord> caller, const zend_op& op,
                    profile::Admitted<zend_function> callee) {
  return Key{&flags}.about(callee).about(caller).numbered(bindingSlotOf(op));
}

void fillSlotsIfShadowed(const KeyNumbers& words) {
  // A caller that runs after its flag is set does not leave itself.
  const uint64_t changes = flags->changes;
  if (std::exchange(thisThread->shadowChangesSeen, changes) == changes) return;
  words.forEach([](const Key::Head& key, uint32_t number) {
    auto* caller = static_cast<zend_function*>(tables().words[number]);
    if (key.purpose != &flags || caller == nullptr) return;
    auto* callee = static_cast<zend_function*>(const_cast<void*>(key.subjects[0]));
    void*& bound = cacheSlot(*caller, key.number);
    if (bound == nullptr)
      bound = callee != nullptr ? callable(callee) : reinterpret_cast<void*>(kBoundToFrameless);
  });
}

}  // namespace tusk::runtime
