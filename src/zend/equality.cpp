#include "zend/equality.h"

#include <algorithm>
#include <span>

#include "ir/hash_index.h"
#include "zend/oplines.h"

namespace tusk::zend {
namespace {

bool sameString(zend_string* a, zend_string* b) {
  return a == nullptr || b == nullptr ? a == b : zend_string_equals(a, b);
}

bool sameOpline(const zend_op& a, const zend_op& b) {
  // All but the handler.
  constexpr size_t kStart = offsetof(zend_op, op1);
  return std::memcmp(&a.op1, &b.op1, sizeof a - kStart) == 0;
}

bool sameValue(const zval& a, const zval& b);

bool sameArray(zend_array* a, zend_array* b) {
  if (a == nullptr || b == nullptr) return a == b;
  const auto differ = [](const void* left, const void* right) {
    return sameValue(*static_cast<const zval*>(left), *static_cast<const zval*>(right)) ? 0 : 1;
  };
  return a->nNextFreeElement == b->nNextFreeElement && zend_hash_compare(a, b, differ, true) == 0;
}

// Numbers are compared by their bits, since 0.0 is identical to -0.0.
bool sameValue(const zval& a, const zval& b) {
  if (Z_TYPE(a) != Z_TYPE(b) || Z_TYPE(a) > IS_ARRAY) return false;
  if (Z_TYPE(a) == IS_ARRAY) return sameArray(Z_ARR(a), Z_ARR(b));
  if (Z_TYPE(a) == IS_STRING) return zend_string_equals(Z_STR(a), Z_STR(b));
  return Z_TYPE(a) <= IS_TRUE || Z_LVAL(a) == Z_LVAL(b);
}

bool sameType(const zend_type& a, const zend_type& b) {
  return a.type_mask == b.type_mask && !ZEND_TYPE_HAS_LIST(a) &&
         (!ZEND_TYPE_HAS_NAME(a) || sameString(ZEND_TYPE_NAME(a), ZEND_TYPE_NAME(b)));
}

bool sameParameter(const zend_arg_info& a, const zend_arg_info& b) {
  return sameString(a.name, b.name) && sameType(a.type, b.type);
}

bool sameTry(const zend_try_catch_element& a, const zend_try_catch_element& b) {
  return std::memcmp(&a, &b, sizeof a) == 0;
}

bool sameHeader(const zend_op_array& a, const zend_op_array& b) {
  return a.last == b.last && a.fn_flags == b.fn_flags &&
         a.required_num_args == b.required_num_args && a.T == b.T && a.cache_size == b.cache_size &&
         a.line_start == b.line_start && a.line_end == b.line_end && a.attributes == nullptr &&
         b.attributes == nullptr && sameString(a.filename, b.filename) &&
         sameString(a.function_name, b.function_name) && sameString(a.doc_comment, b.doc_comment);
}

}  // namespace

bool areEqual(const zend_op_array* left, const zend_op_array* right) {
  const zend_op_array& a = *left;
  const zend_op_array& b = *right;
  const auto same = [&](auto items, auto count, auto equal, uint32_t more = 0) {
    return std::ranges::equal(std::span(a.*items, a.*count + more),
                              std::span(b.*items, b.*count + more), equal);
  };
  using Code = zend_op_array;
  return sameHeader(a, b) && same(&Code::opcodes, &Code::last, sameOpline) &&
         same(&Code::literals, &Code::last_literal, sameValue) &&
         same(&Code::vars, &Code::last_var, sameString) &&
         same(&Code::arg_info, &Code::num_args, sameParameter,
              (a.fn_flags & ZEND_ACC_VARIADIC) != 0 ? 1 : 0) &&
         ((a.fn_flags & ZEND_ACC_HAS_RETURN_TYPE) == 0 ||
          sameType(a.arg_info[-1].type, b.arg_info[-1].type)) &&
         same(&Code::try_catch_array, &Code::last_try_catch, sameTry) &&
         sameArray(a.static_variables, b.static_variables) &&
         same(&Code::dynamic_func_defs, &Code::num_dynamic_func_defs, areEqual);
}

uint64_t hashOf(const zend_op_array& code) {
  uint64_t hash = ir::mixHash(code.last, zend_string_hash_val(code.filename));
  for (const zend_op& op : std::span{code.opcodes, code.last})
    hash = ir::mixHash(hash, uint64_t{op.lineno} << 32 | op.op1.num << 8 | op.opcode);
  for (zend_string* name : std::span{code.vars, static_cast<size_t>(code.last_var)})
    hash = ir::mixHash(hash, zend_string_hash_val(name));
  for (const zval& literal : std::span{code.literals, static_cast<size_t>(code.last_literal)}) {
    if (Z_TYPE(literal) == IS_STRING)
      hash = ir::mixHash(hash, zend_string_hash_val(Z_STR(literal)));
    if (Z_TYPE(literal) == IS_LONG || Z_TYPE(literal) == IS_DOUBLE)
      hash = ir::mixHash(hash, Z_LVAL(literal));
  }
  for (const zend_op_array* nested : nestedIn(code)) hash = ir::mixHash(hash, hashOf(*nested));
  return hash;
}

}  // namespace tusk::zend
