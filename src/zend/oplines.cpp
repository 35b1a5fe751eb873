#include "zend/oplines.h"
#include "zend/names.h"

#include <algorithm>
#include <span>

namespace tusk::zend {
namespace {

const zend_op* relativeTo(const zend_op& op, zend_long offset) {
  return ZEND_OFFSET_TO_OPLINE(&op, offset);
}

bool exposesLocals(const zval& functionName) {
  std::string_view name = view(Z_STR(functionName));
  name.remove_prefix(name.rfind('\\') + 1);
  return name == "extract" || name == "compact" || name == "get_defined_vars" ||
         name == "spl_autoload";
}

}  // namespace

bool hasOpData(const zend_op& op) {
  switch (op.opcode) {
    case ZEND_ASSIGN_DIM:
    case ZEND_ASSIGN_OBJ:
    case ZEND_ASSIGN_STATIC_PROP:
    case ZEND_ASSIGN_DIM_OP:
    case ZEND_ASSIGN_OBJ_OP:
    case ZEND_ASSIGN_STATIC_PROP_OP:
    case ZEND_ASSIGN_OBJ_REF:
    case ZEND_ASSIGN_STATIC_PROP_REF:
    case ZEND_FRAMELESS_ICALL_3:
      return true;
    default:
      // DECLARE_ATTRIBUTED_CONST, which only 8.5 can name.
      return op.opcode > ZEND_INIT_PARENT_PROPERTY_HOOK_CALL && (&op)[1].opcode == ZEND_OP_DATA;
  }
}

// Inlined, since loopRangesOf() asks for each opline that PHP compiles.
[[gnu::always_inline]] static inline const zend_op* jumpOperandOf(const zend_op& op) {
  switch (op.opcode) {
    case ZEND_JMP:
    case ZEND_FAST_CALL:
      return OP_JMP_ADDR(&op, op.op1);
    case ZEND_CATCH:
      return (op.extended_value & ZEND_LAST_CATCH) != 0 ? nullptr : OP_JMP_ADDR(&op, op.op2);
    case ZEND_JMPZ:
    case ZEND_JMPNZ:
    case ZEND_JMPZ_EX:
    case ZEND_JMPNZ_EX:
    case ZEND_JMP_SET:
    case ZEND_COALESCE:
    case ZEND_JMP_NULL:
    case ZEND_FE_RESET_R:
    case ZEND_FE_RESET_RW:
    case ZEND_ASSERT_CHECK:
    case ZEND_BIND_INIT_STATIC_OR_JMP:
    case ZEND_JMP_FRAMELESS:
      return OP_JMP_ADDR(&op, op.op2);
    case ZEND_FE_FETCH_R:
    case ZEND_FE_FETCH_RW:
    case ZEND_SWITCH_LONG:
    case ZEND_SWITCH_STRING:
    case ZEND_MATCH:
      return relativeTo(op, static_cast<int32_t>(op.extended_value));
    default:
      return nullptr;
  }
}

// Whether only a few oplines can follow, as behind an autoloader's `require`.
static bool isNearEnd(const zend_op_array& code, const zend_op& op) {
  constexpr ptrdiff_t kFewOplines = 16;
  const std::span rest{&op, static_cast<const zend_op*>(code.opcodes + code.last)};
  return std::ssize(rest) <= kFewOplines && std::ranges::none_of(rest, [](const zend_op& later) {
           return jumpOperandOf(later) != nullptr && jumpOperandOf(later) <= &later;
         });
}

const zend_op* jumpTargetOf(const zend_op& op) {
  return jumpOperandOf((&op)[isSmartBranch(op) ? 1 : 0]);
}

bool fallsThrough(const zend_op& op) {
  switch (op.opcode) {
    case ZEND_JMP:
    case ZEND_FAST_CALL:
    case ZEND_FAST_RET:
    case ZEND_MATCH:
    case ZEND_MATCH_ERROR:
    case ZEND_RETURN:
    case ZEND_RETURN_BY_REF:
    case ZEND_GENERATOR_RETURN:
    case ZEND_THROW:
    case ZEND_EXIT:
    case ZEND_VERIFY_NEVER_TYPE:
      return false;
    default:
      return true;
  }
}

void appendSuccessors(const zend_op_array& code, const zend_op& op,
                      std::vector<const zend_op*>& successors) {
  const zend_op* end = code.opcodes + code.last;
  if (fallsThrough(op) && nextOf(op) < end) successors.push_back(nextOf(op));
  if (const zend_op* target = jumpTargetOf(op)) successors.push_back(target);
  if (op.opcode == ZEND_SWITCH_LONG || op.opcode == ZEND_SWITCH_STRING || op.opcode == ZEND_MATCH) {
    const zval* offset = nullptr;
    ZEND_HASH_FOREACH_VAL(Z_ARRVAL_P(op2(op).literal), offset) {
      successors.push_back(relativeTo(op, Z_LVAL_P(offset)));
    }
    ZEND_HASH_FOREACH_END();
  } else if (op.opcode == ZEND_FAST_RET) {
    for (const zend_try_catch_element& range :
         std::span{code.try_catch_array, static_cast<size_t>(code.last_try_catch)}) {
      if (code.opcodes + range.finally_end != &op) continue;
      const zend_op* finally = code.opcodes + range.finally_op;
      for (const zend_op* call = code.opcodes + range.try_op; call < finally; ++call) {
        if (call->opcode == ZEND_FAST_CALL && jumpTargetOf(*call) == finally) {
          successors.push_back(call + 1);
        }
      }
    }
  }
}

const zend_op* directCatchOf(const zend_op_array& code, const zend_op& op) {
  const auto index = static_cast<uint32_t>(&op - code.opcodes);
  uint32_t clause = 0;
  for (const zend_try_catch_element& range :
       std::span{code.try_catch_array, static_cast<size_t>(code.last_try_catch)}) {
    if (range.try_op > index) break;
    if (index < range.catch_op || index < range.finally_end) clause = range.catch_op;
  }
  if (index >= clause) return nullptr;
  const auto isFreed = [&](const zend_live_range& range) {
    return range.start <= index && index < range.end && range.end <= clause;
  };
  const std::span live{code.live_range, static_cast<size_t>(code.last_live_range)};
  return std::ranges::any_of(live, isFreed) ? nullptr : code.opcodes + clause;
}

bool beginsCall(const zend_op& op) {
  switch (op.opcode) {
    case ZEND_INIT_FCALL:
    case ZEND_INIT_FCALL_BY_NAME:
    case ZEND_INIT_NS_FCALL_BY_NAME:
    case ZEND_INIT_METHOD_CALL:
    case ZEND_INIT_STATIC_METHOD_CALL:
    case ZEND_INIT_DYNAMIC_CALL:
    case ZEND_INIT_USER_CALL:
    case ZEND_INIT_PARENT_PROPERTY_HOOK_CALL:
    case ZEND_NEW:
      return true;
    default:
      return false;
  }
}

bool endsCall(const zend_op& op) {
  return op.opcode == ZEND_DO_FCALL || op.opcode == ZEND_DO_ICALL || op.opcode == ZEND_DO_UCALL ||
         op.opcode == ZEND_DO_FCALL_BY_NAME || op.opcode == ZEND_CALLABLE_CONVERT;
}

bool sendsArgument(const zend_op& op) {
  switch (op.opcode) {
    case ZEND_SEND_VAL:
    case ZEND_SEND_VAL_EX:
    case ZEND_SEND_VAR:
    case ZEND_SEND_VAR_EX:
    case ZEND_SEND_VAR_NO_REF:
    case ZEND_SEND_VAR_NO_REF_EX:
    case ZEND_SEND_REF:
    case ZEND_SEND_FUNC_ARG:
    case ZEND_SEND_USER:
    case ZEND_SEND_UNPACK:
    case ZEND_SEND_ARRAY:
    case ZEND_CHECK_UNDEF_ARGS:
      return true;
    default:
      return false;
  }
}

bool mayMoveCall(const zend_op& op) {
  return op.opcode == ZEND_SEND_UNPACK || op.opcode == ZEND_SEND_ARRAY ||
         (sendsArgument(op) && op.op2_type == IS_CONST);
}

bool mayUseRunTimeCache(uint8_t opcode) {
  if (opcode <= ZEND_IS_SMALLER_OR_EQUAL) return false;
  switch (opcode) {
    case ZEND_ASSIGN:
    case ZEND_ASSIGN_DIM:
    case ZEND_ASSIGN_OP:
    case ZEND_ASSIGN_DIM_OP:
    case ZEND_ASSIGN_REF:
    case ZEND_PRE_INC:
    case ZEND_PRE_DEC:
    case ZEND_POST_INC:
    case ZEND_POST_DEC:
    case ZEND_CAST:
    case ZEND_CASE:
    case ZEND_SPACESHIP:
    case ZEND_FAST_CONCAT:
    case ZEND_ROPE_INIT:
    case ZEND_ROPE_ADD:
    case ZEND_ROPE_END:
    case ZEND_ECHO:
    case ZEND_COUNT:
    case ZEND_TYPE_CHECK:
    case ZEND_CLONE:
    case ZEND_SEPARATE:
    case ZEND_MAKE_REF:
    case ZEND_FETCH_DIM_R:
    case ZEND_FETCH_DIM_W:
    case ZEND_FETCH_DIM_RW:
    case ZEND_FETCH_DIM_IS:
    case ZEND_FETCH_DIM_UNSET:
    case ZEND_FETCH_DIM_FUNC_ARG:
    case ZEND_FETCH_LIST_R:
    case ZEND_FETCH_LIST_W:
    case ZEND_ISSET_ISEMPTY_DIM_OBJ:
    case ZEND_UNSET_DIM:
    case ZEND_INIT_ARRAY:
    case ZEND_ADD_ARRAY_ELEMENT:
    case ZEND_ADD_ARRAY_UNPACK:
    case ZEND_FE_RESET_R:
    case ZEND_FE_RESET_RW:
    case ZEND_FE_FETCH_R:
    case ZEND_FE_FETCH_RW:
    case ZEND_FE_FREE:
    case ZEND_SEND_UNPACK:
    case ZEND_SEND_ARRAY:
    case ZEND_FUNC_GET_ARGS:
      return false;
    default:
      return true;
  }
}

bool mayWriteOp1(const zend_op& op) {
  // Only oplines that are known to leave their operand alone are listed.
  if (op.opcode <= ZEND_IS_SMALLER_OR_EQUAL) return false;
  switch (op.opcode) {
    case ZEND_QM_ASSIGN:
    case ZEND_JMPZ:
    case ZEND_JMPNZ:
    case ZEND_JMPZ_EX:
    case ZEND_JMPNZ_EX:
    case ZEND_JMP_SET:
    case ZEND_JMP_NULL:
    case ZEND_COALESCE:
    case ZEND_CASE:
    case ZEND_CASE_STRICT:
    case ZEND_CAST:
    case ZEND_BOOL:
    case ZEND_FAST_CONCAT:
    case ZEND_SPACESHIP:
    case ZEND_SEND_VAL:
    case ZEND_SEND_VAL_EX:
    case ZEND_SEND_VAR:
    case ZEND_SEND_USER:
    case ZEND_FETCH_DIM_R:
    case ZEND_FETCH_DIM_IS:
    case ZEND_FETCH_LIST_R:
    case ZEND_FETCH_OBJ_R:
    case ZEND_FETCH_OBJ_IS:
    case ZEND_FETCH_OBJ_W:
    case ZEND_FETCH_OBJ_RW:
    case ZEND_ASSIGN_OBJ:
    case ZEND_ASSIGN_OBJ_OP:
    case ZEND_ISSET_ISEMPTY_CV:
    case ZEND_ISSET_ISEMPTY_DIM_OBJ:
    case ZEND_ISSET_ISEMPTY_PROP_OBJ:
    case ZEND_INIT_METHOD_CALL:
    case ZEND_FE_RESET_R:
    case ZEND_INSTANCEOF:
    case ZEND_TYPE_CHECK:
    case ZEND_STRLEN:
    case ZEND_COUNT:
    case ZEND_IN_ARRAY:
    case ZEND_ARRAY_KEY_EXISTS:
    case ZEND_SWITCH_LONG:
    case ZEND_SWITCH_STRING:
    case ZEND_MATCH:
    case ZEND_ECHO:
    case ZEND_CLONE:
    case ZEND_GET_CLASS:
    case ZEND_RETURN:
      return false;
    case ZEND_INIT_ARRAY:
    case ZEND_ADD_ARRAY_ELEMENT:
      return (op.extended_value & ZEND_ARRAY_ELEMENT_REF) != 0;
    case ZEND_OP_DATA: {
      const uint8_t owner = (&op)[-1].opcode;
      return owner == ZEND_ASSIGN_OBJ_REF || owner == ZEND_ASSIGN_STATIC_PROP_REF ||
             owner == ZEND_FRAMELESS_ICALL_3;
    }
    default:
      return true;
  }
}

bool mayWriteOp2(const zend_op& op) {
  switch (op.opcode) {
    case ZEND_ASSIGN_REF:
    case ZEND_FE_FETCH_R:
    case ZEND_FE_FETCH_RW:
    case ZEND_BIND_LEXICAL:
    case ZEND_FRAMELESS_ICALL_2:
    case ZEND_FRAMELESS_ICALL_3:
      return true;
    default:
      return false;
  }
}

bool keepsOp1(const zend_op& op) {
  switch (op.opcode) {
    case ZEND_CASE:
    case ZEND_CASE_STRICT:
    case ZEND_SWITCH_LONG:
    case ZEND_SWITCH_STRING:
    case ZEND_MATCH:
    case ZEND_FETCH_LIST_R:
    case ZEND_COPY_TMP:
      return true;
    default:
      return false;
  }
}

std::vector<LoopRange> loopRangesOf(const zend_op_array& code) {
  std::vector<LoopRange> loops;
  for (const zend_op& jump : std::span{code.opcodes, code.last}) {
    const zend_op* first = jumpOperandOf(jump);
    if (first == nullptr || first > &jump) continue;
    const zend_op* op = &jump > code.opcodes && isSmartBranch((&jump)[-1]) ? &jump - 1 : &jump;
    const zend_op* entry =
        first > code.opcodes && first[-1].opcode == ZEND_JMP ? jumpTargetOf(first[-1]) : first;
    const auto indexOf = [&](const zend_op* opline) {
      return static_cast<uint32_t>(opline - code.opcodes);
    };
    loops.push_back(
        {indexOf(entry > first && entry <= op ? entry : first), indexOf(first), indexOf(op)});
  }
  std::ranges::sort(loops, [](LoopRange a, LoopRange b) {
    return a.header != b.header ? a.header < b.header : a.last > b.last;
  });
  loops.erase(std::ranges::unique(loops, {}, &LoopRange::header).begin(), loops.end());
  return loops;
}

uint32_t bodyStartOf(const zend_op_array& code) {
  uint32_t index = 0;
  while (code.opcodes[index].opcode == ZEND_RECV || code.opcodes[index].opcode == ZEND_RECV_INIT ||
         code.opcodes[index].opcode == ZEND_RECV_VARIADIC) {
    ++index;
  }
  return index;
}

bool hasDynamicScope(const zend_op_array& code) {
  if (code.function_name == nullptr) return true;
  for (const zend_string* name : std::span{code.vars, static_cast<size_t>(code.last_var)}) {
    if (view(name) == "http_response_header") return true;
  }
  return std::ranges::any_of(std::span{code.opcodes, code.last}, [&](const zend_op& op) {
    switch (op.opcode) {
      case ZEND_INCLUDE_OR_EVAL:
        return !isNearEnd(code, op);
      case ZEND_FETCH_R:
      case ZEND_FETCH_W:
      case ZEND_FETCH_RW:
      case ZEND_FETCH_IS:
      case ZEND_FETCH_FUNC_ARG:
      case ZEND_FETCH_UNSET:
      case ZEND_UNSET_VAR:
      case ZEND_ISSET_ISEMPTY_VAR:
        return (op.extended_value & (ZEND_FETCH_GLOBAL | ZEND_FETCH_GLOBAL_LOCK)) == 0;
      case ZEND_INIT_FCALL:
        return exposesLocals(op2(op).literal[0]);
      case ZEND_INIT_FCALL_BY_NAME:
      case ZEND_INIT_NS_FCALL_BY_NAME:
        return exposesLocals(op2(op).literal[1]);
      default:
        return false;
    }
  });
}

zend_string* globalNamedBy(const zend_op& op) {
  const zval* name = op1(op).literal;
  const bool isGlobal = (op.extended_value & (ZEND_FETCH_GLOBAL | ZEND_FETCH_GLOBAL_LOCK)) != 0;
  // The engine answers for a missing global of this name with the frame's object.
  return isGlobal && name != nullptr && Z_TYPE_P(name) == IS_STRING && view(Z_STR_P(name)) != "this"
             ? Z_STR_P(name)
             : nullptr;
}

bool includesCode(const zend_op_array& code) {
  return std::ranges::count(std::span{code.opcodes, code.last}, ZEND_INCLUDE_OR_EVAL,
                            &zend_op::opcode) != 0;
}

uint32_t frameBytesOf(const zend_function& function, uint32_t argumentCount) {
  return zend_vm_calc_used_stack(argumentCount, const_cast<zend_function*>(&function));
}

std::string nameOf(const zend_op_array& code) {
  fmt::memory_buffer name;
  appendNameOf(code, fmt::appender{name});
  return fmt::to_string(name);
}

}  // namespace tusk::zend
