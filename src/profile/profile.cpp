#include "profile/profile.h"

#include <algorithm>

#include "profile/function_record.h"

namespace tusk::profile {

static_assert(ir::types::Object == ir::Type::ofCode(IS_OBJECT) &&
              ir::types::Reference == ir::Type::ofCode(IS_REFERENCE) &&
              ir::types::Indirect == ir::Type::ofCode(IS_INDIRECT) &&
              ir::types::Error == ir::Type::ofCode(_IS_ERROR));

void Seen::add(const zval& value) {
  const zval* content = &value;
  unsigned bits = 0;
  if (Z_TYPE_P(content) == IS_INDIRECT) {
    bits |= ir::types::Indirect.bits();
    content = Z_INDIRECT_P(content);
  }
  if (Z_ISREF_P(content)) {
    bits |= ir::types::Reference.bits();
    content = Z_REFVAL_P(content);
  } else {
    bits |= kDirect;
  }
  if (Z_TYPE_P(content) <= IS_RESOURCE) bits |= 1U << Z_TYPE_P(content);
  if (Z_TYPE_P(content) == IS_ARRAY && HT_IS_INITIALIZED(Z_ARR_P(content))) {
    bits |= HT_IS_PACKED(Z_ARR_P(content)) ? kPacked : kHash;
  }
  // Writing only what is new keeps the line in every worker's cache.
  if ((bits & ~bits_) != 0) bits_ |= bits;
}

void Targets::add(const void* target) {
  if (target != nullptr) {
    for (Entry& entry : entries) {
      if (entry.target == nullptr) entry.target = target;
      if (entry.target == target) {
        ++entry.count;
        return;
      }
    }
  }
  ++others;
}

std::span<const Targets::Entry> Targets::known() const {
  return {entries, std::ranges::find(entries, nullptr, &Entry::target)};
}

Callee Callee::from(const void* target) {
  const auto bits = reinterpret_cast<uintptr_t>(target);
  if ((bits & 1) != 0) return {nullptr, reinterpret_cast<const FunctionRecord*>(bits - 1)};
  const auto* function = static_cast<const zend_function*>(target);
  return {function, function != nullptr ? recordOf(*function) : nullptr};
}

const void* Callee::toTarget() const {
  if (function != nullptr || record == nullptr) return function;
  return reinterpret_cast<const char*>(record) + 1;
}

const Targets& OplineProfile::targetsOrNone() const {
  static constexpr Targets kNone{};
  return targets != nullptr ? *targets : kNone;
}

const LoopProfile* FunctionProfile::loopAt(uint32_t header) const {
  const auto found = std::ranges::lower_bound(loops, header, {}, &LoopProfile::header);
  return found != loops.end() && found->header == header ? &*found : nullptr;
}

}  // namespace tusk::profile
