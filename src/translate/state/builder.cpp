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

Instr* Builder::load(GlobalField global) {
  const auto [base, field] = placeOf(global);
  return load(base, field);
}

void Builder::store(GlobalField global, Instr* value) {
  const auto [base, field] = placeOf(global);
  store(base, field, value);
}

// In a thread-safe PHP, the thread pointer is the address of the executor's globals.
Builder::Place Builder::placeOf(GlobalField global) {
  Instr* executor = zend::kIsThreadSafe ? unit().threadPointer() : pointer(zend::executorGlobals());
  switch (global.base) {
    case GlobalField::Base::Executor:
      return {executor, global.field};
    case GlobalField::Base::Compiler:
      if (zend::kIsThreadSafe) return {executor, global.field.plus(zend::compilerGlobalsOffset())};
      return {pointer(zend::compilerGlobals()), global.field};
    case GlobalField::Base::Tables:
      break;
  }
  if (!zend::kIsThreadSafe) return {pointer(&runtime::tables()), global.field};
  return {load(executor, field::kThreadTables.plus(runtime::tablesOffset())), global.field};
}

Instr* Builder::addressOf(GlobalField global) {
  const auto [base, field] = placeOf(global);
  return add(base, field.offset);
}

}  // namespace tusk::translate
