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
  if (const uint16_t known = bits_; (bits & ~known) != 0) bits_ = known | bits;
}

Target Target::of(const zend_class_entry& ce, const FunctionRecord& owner) {
  const auto admitted = owner.admit(&ce);
  return admitted ? Target{*admitted} : other();
}

Target Target::of(const zend_function& function, const FunctionRecord& owner) {
  if (const auto admitted = owner.admit(&function)) return *admitted;
  FunctionRecord* record = recordOf(function);
  const auto admitted = record != nullptr ? owner.admit(record) : std::nullopt;
  if (admitted && !record->cache->isShared()) record->isTarget = true;
  return admitted ? Target{*admitted} : other();
}

Target Target::other() {
  static constexpr char kOther = 0;
  return Target{&kOther};
}

void Targets::add(Target target, uint32_t count) {
  if (target != Target::other()) {
    for (Entry& entry : entries_) {
      if (entry.target == nullptr) entry.target = target.bits();
      if (entry.target == target.bits()) {
        entry.count += count;
        return;
      }
    }
  }
  others += count;
}

void Targets::remove(size_t index) {
  std::shift_left(entries_ + index, entries_ + kLimit, 1);
  entries_[kLimit - 1] = {};
}

std::span<const Targets::Entry> Targets::known() const {
  return {entries_, std::ranges::find_if(
                        entries_, [](const Entry& entry) { return entry.target == nullptr; })};
}

Callee Callee::from(const void* target) {
  const auto bits = reinterpret_cast<uintptr_t>(target);
  if ((bits & 1) != 0) return {nullptr, reinterpret_cast<const FunctionRecord*>(bits - 1)};
  const auto* function = static_cast<const zend_function*>(target);
  return {function, function != nullptr ? recordOf(*function) : nullptr};
}

zend::Lifetime lifetimeOf(const FunctionRecord& record) {
  return record.cache->isShared() ? zend::Lifetime::Server : zend::Lifetime::Request;
}

const Targets& OplineProfile::targetsOrNone() const {
  static constexpr Targets kNone{};
  const Targets* own = targets;
  return own != nullptr ? *own : kNone;
}

const LoopProfile* loopAt(std::span<const LoopProfile> loops, uint32_t header) {
  const auto found = std::ranges::lower_bound(loops, header, {}, &LoopProfile::header);
  return found != loops.end() && found->header == header ? &*found : nullptr;
}

}  // namespace tusk::profile
