// The instructions that reach the runtime through the stubs: exits, slow calls and reference
// counts.
#include "backend/refcount_layout.h"
#include "backend/x64/emitter.h"

namespace tusk::backend {
namespace {

using namespace Xbyak::util;

constexpr CodeLabel kNoStub{kNone};

const void* stubFor(const void* const (&forms)[2], const Instruction& instruction) {
  return forms[(instruction.live & kDoubleRegisters) != 0];
}

void callWithRecord(Emitter& e, const void* const (&forms)[2], const Instruction& instruction) {
  e.pushRecord(e.recordOf(instruction).address);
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
  e.pushRecord(record.address);
  e.as.jumpTo(e.stubs.exit);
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
    e.as.test(byte[gpr64(payload) + refcount::kContentFlagsOffset], refcount::kCollectableFlag);
    e.as.jumpIf(Flags::E, path.resume);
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
  const Xbyak::Reg64 payload = gpr64(e.function.inputs(instruction)[0].reg);
  SlowPath& path = e.slowPaths.emplace_back(&instruction, e.as.newLabel(), done);
  if (instruction.op != Opcode::CheckRoot) {
    e.as.dec(dword[payload + refcount::kCountOffset]);
    e.as.jumpIf(Flags::E, path.entry);
  }
  const ir::RootCheck check = rootCheckOf(instruction);
  if (check == ir::RootCheck::None) return;
  const Xbyak::Address typeInfo = dword[payload + refcount::kTypeInfoOffset];
  e.as.test(typeInfo, refcount::kNeedsNoRootMask);
  e.as.jumpIf(Flags::E, path.entry);
  if (check == ir::RootCheck::Direct) return;
  path.referenceEntry = e.as.newLabel();
  e.as.cmp(typeInfo, refcount::kReferenceTypeInfo);
  e.as.jumpIf(Flags::E, path.referenceEntry);
}

}  // namespace

void emitRefcount(Emitter& e, const Instruction& instruction) {
  const std::span inputs = e.function.inputs(instruction);
  const CodeLabel done = e.as.newLabel();
  if (inputs.size() == 2) {
    if (isRegister(inputs[1].reg)) {
      e.as.test(gpr(inputs[1].reg, 32), ir::kCountedTagBit);
    } else {
      e.as.test(*e.place(inputs[1], 8, 1), ir::kCountedTagBit >> 8);
    }
    e.as.jumpIf(Flags::E, done);
  }
  if (instruction.op == Opcode::Retain) {
    e.as.inc(dword[gpr64(inputs[0].reg) + refcount::kCountOffset]);
  } else {
    emitRelease(e, instruction, done);
  }
  if (e.target.stressesReleases && instruction.state != kNone) {
    e.loadConstant(kScratch, 0);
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
  const Reg to = e.function.results(instruction)[0].reg;
  if (e.target.threads) {
    e.as.mov(gpr(to), qword[gpr64(kThreadPointer) + e.target.threads->resolveTable]);
    e.as.mov(gpr(to), qword[gpr64(to) + instruction.imm]);
  } else if (e.target.canAddress(instruction.imm)) {
    e.as.mov(gpr(to), *e.absolute(instruction.imm));
  } else {
    e.loadConstant(to, instruction.imm);
    e.as.mov(gpr(to), qword[gpr64(to)]);
  }
  e.as.test(gpr(to), gpr(to));
  const CodeLabel unresolved = e.as.newLabel();
  e.as.jumpIf(Flags::E, unresolved);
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
