#include "opt/join_copier.h"

#include <algorithm>

#include "ir/fold.h"
#include "opt/edit.h"

namespace tusk::opt {
namespace {

using namespace ir;

Instr* inputOf(const Instr& jump, const Instr* param) {
  const auto& params = jump.targets[0]->params;
  return jump.args[std::ranges::find(params, param) - params.begin()];
}

std::optional<int64_t> evaluate(const Instr& jump, const Instr* value, int depth) {
  if (value->is(Op::Param) && value->block == jump.targets[0]) value = inputOf(jump, value);
  if (value->isConst()) return value->imm;
  if (value->block != jump.targets[0] || depth == 0 || value->args.size() != 2) return std::nullopt;
  const std::optional<int64_t> lhs = evaluate(jump, value->args[0], depth - 1);
  const std::optional<int64_t> rhs = evaluate(jump, value->args[1], depth - 1);
  if (!lhs || !rhs) return std::nullopt;
  if (value->is(Op::Cmp)) return compare(value->cond, value->width, *lhs, *rhs);
  return foldWords(value->op, *lhs, *rhs);
}

}  // namespace

std::optional<int64_t> constantAfter(const Instr& jump, const Instr* value) {
  constexpr int kMaxDepth = 3;
  return evaluate(jump, value, kMaxDepth);
}

JoinCopier::JoinCopier(Unit& unit, Block& predecessor)
    : unit_{unit}, predecessor_{predecessor}, join_{*predecessor.successors().front()} {}

void JoinCopier::copy(std::span<Instr* const> instrs) {
  std::pmr::vector<Instr*> out;
  for (const Instr* instr : instrs) {
    Instr* clone = cloneOf(unit_, *instr);
    for (Instr*& arg : clone->args) arg = valueOf(arg);
    clone->state = mapState(unit_, clone->state, [&](Instr* value) { return valueOf(value); });
    copies_.emplace_back(instr, emit(unit_, clone, out));
  }
  for (Instr* instr : out) insertBeforeTerminator(predecessor_, instr);
}

Instr* JoinCopier::valueOf(Instr* value) const {
  if (value->block != &join_) return value;
  if (value->is(Op::Param)) return inputOf(*predecessor_.terminator(), value);
  return std::ranges::find(copies_, value, [](const auto& copy) { return copy.first; })->second;
}

}  // namespace tusk::opt
