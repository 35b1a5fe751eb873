#pragma once

#include <gtest/gtest.h>

#include "builder.h"
#include "machine.h"
#include "world.h"

namespace tusk::backend::testing {

// The patterns that matter most. Each target's tests have their exact hot code.
class CodeQuality : public ::testing::Test {
 protected:
  using Cond = ir::Cond;
  using Op = ir::Op;
  using Width = ir::Width;
  using Value = Builder::Value;

  std::string listing() { return '\n' + hotListing(code = install(b.unit)); }
  void end() { b.emit(Op::TailJump, {b.address(stubs().exit)}); }

  void guardTwoTypes() {
    for (int offset : {0x58, 0x68}) {
      Value tag = b.load(b.frame(), offset, Width::Bits8);
      b.emit(Op::Guard, {b.compare(Cond::Eq, tag, b.constant(6))}, b.state());
    }
    end();
  }

  void updateElementAndTestFlag() {
    Value table = b.load(b.frame(), 0);
    Value element =
        b.emit(Op::Add, {table, b.emit(Op::Shl, {b.load(b.frame(), 8), b.constant(3)})});
    b.store(element, 16, b.emit(Op::Add, {b.load(element, 16), b.constant(5)}));
    Value tag = b.load(table, 8, Width::Bits32);
    b.emit(Op::Guard, {b.compare(Cond::NoBits, tag, b.constant(0x100))}, b.state());
    end();
  }

  void takeSquareRoot() {
    Value x = b.emit(Op::BitsToDouble, {b.load(b.frame(), 0)});
    b.store(b.frame(), 8, b.constant(5), Width::Bits32);
    b.store(b.frame(), 16, b.emit(Op::DoubleToBits, {b.emit(Op::FSqrt, {x})}));
    end();
  }

  void sumWithColdCall() {
    ir::Block* header = b.newBlock(100);
    ir::Block* rare = b.newBlock(0, true);
    ir::Block* usual = b.newBlock(100);
    ir::Block* latch = b.newBlock(100);
    ir::Block* again = b.newBlock(99);
    ir::Block* done = b.newBlock();
    Value limit = b.load(b.frame(), 0);
    b.jump(header, {b.constant(0), b.constant(0)});

    b.block = header;
    Value sum = b.unit.newParam(*header, ir::Rep::Word);
    Value i = b.unit.newParam(*header, ir::Rep::Word);
    Value newSum = b.emit(Op::AddChecked, {sum, i}, b.state({sum, i}));
    b.branch(b.compare(Cond::Eq, i, b.constant(7)), rare, usual);
    b.block = rare;
    b.call(takeOneWord, {i});
    b.jump(latch);
    b.block = usual;
    b.jump(latch);
    b.block = latch;
    Value next = b.emit(Op::Add, {i, b.constant(1)});
    b.branch(b.compare(Cond::Lt, next, limit), again, done);
    b.block = again;
    b.jump(header, {newSum, next});
    b.block = done;
    b.ret(newSum);
  }

  void keepValueAcrossPhpCalls() {
    Value x = b.load(b.frame(), 0);
    for (int i = 0; i < 2; ++i) {
      b.emit(Op::CallPhp, {b.load(x, 8), b.emit(Op::Add, {b.frame(), b.constant(0x60)})});
    }
    b.ret(x);
  }

  Builder b;
  MachineCode code;
};

}  // namespace tusk::backend::testing
