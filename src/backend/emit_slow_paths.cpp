// The instructions that reach the runtime through the stubs: exits, slow calls and reference
// counts.
#include <algorithm>

#include "backend/emit_rules.h"

namespace tusk::backend {
namespace {

constexpr CodeLabel kNoStub{kNone};

const void* stubFor(const void* const (&forms)[2], const Instruction& instruction) {
  return forms[(instruction.live & kDoubleRegisters) != 0];
}

void passRecord(Emitter& e, DataArea::Record record) {
  e.passRecord(static_cast<int32_t>(record.address - static_cast<const uint8_t*>(e.stubs.exit)));
}

void callWithRecord(Emitter& e, const void* const (&forms)[2], const Instruction& instruction) {
  passRecord(e, e.recordOf(instruction));
  e.as.callTo(stubFor(forms, instruction));
  for (const Operand& result : e.function.results(instruction)) e.move(result.reg, kResultWord);
}

CodeLabel& exitStubOf(Emitter& e, DataArea::Record record) {
  if (record.number >= e.exitStubs.size()) e.exitStubs.resize(2 * record.number + 8, kNoStub);
  return e.exitStubs[record.number];
}

void emitExitStub(Emitter& e, DataArea::Record record) {
  CodeLabel& stub = exitStubOf(e, record);
  if (stub != kNoStub) return e.as.jump(stub);
  stub = e.as.labelHere();
  passRecord(e, record);
  e.as.jumpTo(e.stubs.exit);
}

bool needsUndo(Function& f, const Instruction& instruction) {
  if (instruction.op != Opcode::AddChecked && instruction.op != Opcode::SubChecked) return false;
  const Reg overwritten = f.results(instruction)[0].reg;
  return std::ranges::any_of(f.observed(instruction),
                             [&](const Operand& value) { return value.reg == overwritten; });
}

void emitExitPath(Emitter& e, const SlowPath& path) {
  const DataArea::Record record = e.recordOf(*path.instruction);
  const bool undoes = needsUndo(e.function, *path.instruction);
  if (const CodeLabel stub = exitStubOf(e, record); stub != kNoStub && !undoes) {
    return e.as.bindLike(path.entry, stub);
  }
  e.as.bind(path.entry);
  if (undoes) emitUndo(e, *path.instruction);
  emitExitStub(e, record);
}

ir::RootCheck rootCheckOf(const Instruction& instruction) {
  return instruction.state == kNone ? ir::RootCheck::None
                                    : static_cast<ir::RootCheck>(instruction.imm);
}

void emitReleasePath(Emitter& e, const SlowPath& path) {
  const Instruction& instruction = *path.instruction;
  const Reg payload = e.function.inputs(instruction)[0].reg;
  if (rootCheckOf(instruction) == ir::RootCheck::ThroughReference) {
    e.as.bind(path.referenceEntry);
    jumpIfContentIsUncollectable(e, payload, path.resume);
  }
  e.as.bind(path.entry);
  e.move(kScratch, payload);
  if (instruction.op == Opcode::ReleaseString) {
    e.as.callTo(stubFor(e.stubs.freeString, instruction));
  } else {
    callWithRecord(e, e.stubs.release, instruction);
  }
  e.as.jump(path.resume);
}

void emitRelease(Emitter& e, const Instruction& instruction, CodeLabel done) {
  const Reg payload = e.function.inputs(instruction)[0].reg;
  SlowPath& path = e.slowPaths.emplace_back(&instruction, e.as.newLabel(), done);
  if (instruction.op != Opcode::CheckRoot) emitDecrement(e, payload, path.entry);
  const ir::RootCheck check = rootCheckOf(instruction);
  if (check == ir::RootCheck::ThroughReference) path.referenceEntry = e.as.newLabel();
  if (check != ir::RootCheck::None) emitRootCheck(e, payload, check, path);
}

}  // namespace

void emitRefcount(Emitter& e, const Instruction& instruction) {
  const std::span inputs = e.function.inputs(instruction);
  const CodeLabel done = e.as.newLabel();
  if (inputs.size() == 2) jumpIfUncounted(e, inputs[1], done);
  if (instruction.op == Opcode::Retain) {
    emitIncrement(e, inputs[0].reg);
  } else {
    emitRelease(e, instruction, done);
  }
  if (e.target.options.stressesReleases && instruction.state != kNone) {
    e.storeConstant(kScratch, Operand::constant(0));
    callWithRecord(e, e.stubs.release, instruction);
  }
  e.as.bind(done);
}

CodeLabel deferExit(Emitter& e) {
  return e.slowPaths.emplace_back(e.current, e.as.newLabel()).entry;
}

void emitExit(Emitter& e, const Instruction& instruction) {
  emitExitStub(e, e.recordOf(instruction));
}

void emitSlowCall(Emitter& e, const Instruction& instruction) {
  callWithRecord(e, e.stubs.slowCall, instruction);
}

void emitResolve(Emitter& e, const Instruction& instruction) {
  const CodeLabel unresolved = e.as.newLabel();
  emitResolvedWord(e, instruction, unresolved);
  e.slowPaths.push_back({&instruction, unresolved, e.as.labelHere()});
}

void emitSlowPath(Emitter& e, const SlowPath& path) {
  e.current = path.instruction;
  switch (path.instruction->op) {
    case Opcode::ReleaseString:
    case Opcode::Release:
    case Opcode::CheckRoot:
      return emitReleasePath(e, path);
    case Opcode::Resolve:
      e.as.bind(path.entry);
      callWithRecord(e, e.stubs.resolve, *path.instruction);
      return e.as.jump(path.resume);
    default:
      return emitExitPath(e, path);
  }
}

}  // namespace tusk::backend
