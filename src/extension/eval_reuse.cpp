#include "extension/eval_reuse.h"

#include <algorithm>
#include <array>
#include <span>

#include "jit/attach.h"

namespace tusk::extension {
namespace {

struct Kept {
  zend_string* source = nullptr;
  zend_op_array* script = nullptr;
};

std::array<Kept, 16> kept;
size_t keptCount = 0;
bool isEnding = false;

std::span<zend_op_array*> nestedIn(const zend_op_array& code) {
  return {code.dynamic_func_defs, code.num_dynamic_func_defs};
}

// These declare something, or keep in the run-time cache what a later run would find anew.
bool remembersFirstRun(const zend_op& op) {
  switch (op.opcode) {
    case ZEND_FETCH_CONSTANT:
      return (op.op1.num & IS_CONSTANT_UNQUALIFIED_IN_NAMESPACE) != 0;
    case ZEND_DECLARE_FUNCTION:
    case ZEND_DECLARE_CLASS:
    case ZEND_DECLARE_CLASS_DELAYED:
    case ZEND_DECLARE_ANON_CLASS:
    case ZEND_INIT_NS_FCALL_BY_NAME:
    case ZEND_JMP_FRAMELESS:
      return true;
    default:
      return false;
  }
}

bool canRunAgain(const zend_op_array& code) {
  return std::ranges::none_of(std::span{code.opcodes, code.last}, remembersFirstRun) &&
         std::ranges::all_of(nestedIn(code), [](auto* nested) { return canRunAgain(*nested); });
}

// One source can compile differently, after ini_set() for example.
bool areEqual(const zend_op_array* left, const zend_op_array* right) {
  const auto sameOpline = [](const zend_op& a, const zend_op& b) {
    return a.opcode == b.opcode && a.op1_type == b.op1_type && a.op2_type == b.op2_type &&
           a.extended_value == b.extended_value;
  };
  const auto sameLiteral = [](zval& a, zval& b) {
    return Z_TYPE(a) == Z_TYPE(b) && Z_TYPE(a) <= IS_ARRAY && zend_is_identical(&a, &b);
  };
  return std::ranges::equal(std::span{left->opcodes, left->last},
                            std::span{right->opcodes, right->last}, sameOpline) &&
         std::ranges::equal(std::span(left->literals, left->last_literal),
                            std::span(right->literals, right->last_literal), sameLiteral) &&
         std::ranges::equal(nestedIn(*left), nestedIn(*right), areEqual);
}

void release(Kept& entry) {
  if (entry.source == nullptr) return;
  zend_string_release(std::exchange(entry.source, nullptr));
  destroy_op_array(entry.script);
}

}  // namespace

void shareEval(zend_op_array& script, zend_string* source) {
  if (script.num_dynamic_func_defs == 0 || script.static_variables != nullptr || isEnding ||
      !canRunAgain(script))
    return;
  auto* entry = std::ranges::find_if(kept, [&](const Kept& earlier) {
    return earlier.source != nullptr && zend_string_equals(earlier.source, source) &&
           zend_string_equals(earlier.script->filename, script.filename) &&
           areEqual(earlier.script, &script);
  });
  if (entry != kept.end()) {
    destroy_op_array(&script);
  } else {
    entry = &kept[keptCount++ % kept.size()];
    release(*entry);
    // A copy that is running may outlive the entry, and its record points here.
    auto* lasting = static_cast<zend_op_array*>(zend_arena_alloc(&CG(arena), sizeof script));
    *entry = {zend_string_copy(source), &(*lasting = script)};
    jit::attachUncached(*lasting);
  }
  script = *entry->script;
  ++*script.refcount;
}

void startSharingEvals() {
  kept = {};
  isEnding = false;
}

void stopSharingEvals() {
  isEnding = true;
  for (Kept& entry : kept) release(entry);
}

}  // namespace tusk::extension
