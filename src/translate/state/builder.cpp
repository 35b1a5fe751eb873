#include "translate/state/builder.h"

namespace tusk::translate {

ir::AliasSet Builder::classesAt(const Instr* base, Field field) {
  const bool isInOtherFrame = field.classes == ir::alias::Frame && !base->is(Op::FramePointer);
  return isInOtherFrame ? ir::alias::Stack : field.classes;
}

Instr* Builder::emitAccess(Instr* access, Field field) {
  access->imm = field.offset;
  access->width = field.width;
  access->name = field.name;
  return emit(access);
}

Instr* Builder::load(Instr* base, Field field, ir::Rep rep) {
  Instr* instr = unit().newInstr(Op::Load, {base});
  instr->reads = classesAt(base, field);
  instr->rep = rep;
  return emitAccess(instr, field);
}

void Builder::store(Instr* base, Field field, Instr* value) {
  Instr* instr = unit().newInstr(Op::Store, {base, value});
  instr->writes = classesAt(base, field);
  emitAccess(instr, field);
}

Instr* Builder::baseOf(GlobalField global) {
  switch (global.base) {
    case GlobalField::Base::Executor:
      return pointer(&executor_globals);
    case GlobalField::Base::Compiler:
      return pointer(&compiler_globals);
    case GlobalField::Base::RequestTable:
      return pointer(runtime::requestTable);
    case GlobalField::Base::ClassCache:
      break;
  }
  return pointer(runtime::classCache());
}

}  // namespace tusk::translate
