#include "translate/state/builder.h"

namespace tusk::translate {

ir::AliasSet Builder::classesAt(const Instr* base, Field field) {
  const bool isInOtherFrame = field.classes == ir::alias::Frame && !base->is(Op::FramePointer);
  return isInOtherFrame ? ir::alias::Stack : field.classes;
}

Instr* Builder::load(Instr* base, Field field, ir::Rep rep) {
  return ir::Builder::load(base, field.offset, classesAt(base, field), field.width, rep);
}

void Builder::store(Instr* base, Field field, Instr* value) {
  ir::Builder::store(base, field.offset, classesAt(base, field), value, field.width);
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
