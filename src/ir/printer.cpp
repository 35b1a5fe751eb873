#include "ir/printer.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <iterator>
#include <vector>

#include "ir/spelling.h"

namespace tusk::ir {
namespace {

template <typename Enum>
std::string_view nameOf(std::span<const std::string_view> names, Enum value) {
  return names[static_cast<size_t>(value)];
}

class Printer {
 public:
  void numberInOrder(const Unit& unit) {
    valueNumbers_.assign(unit.instrIdLimit(), UINT32_MAX);
    blockNumbers_.assign(unit.blockIdLimit(), UINT32_MAX);
    uint32_t values = 0;
    uint32_t blocks = 0;
    for (const Block* block : unit.blocks) {
      blockNumbers_[block->id] = blocks++;
      for (const Instr* param : block->params) valueNumbers_[param->id] = values++;
      for (const Instr* instr : block->instrs) {
        if (instr->rep != Rep::None) valueNumbers_[instr->id] = values++;
      }
    }
  }

  void writeBlock(const Block& block) {
    writeLabel(&block);
    if (!block.params.empty()) {
      write("(");
      writeList(block.params, [&](const Instr* param) { writeDefinition(*param); });
      write(")");
    }
    if (block.weight != 1) write(" weight({})", block.weight);
    if (block.cold) write(" cold");
    if (block.hoistExit != nullptr) writeState("hoistExit", *block.hoistExit);
    write(":\n");
    for (const Instr* instr : block.instrs) {
      write("  ");
      writeInstr(*instr);
      write("\n");
    }
  }

  void writeInstr(const Instr& instr) {
    if (instr.rep != Rep::None) {
      writeDefinition(instr);
      write(" = ");
    }
    write("{}", infoOf(instr.op).name);
    writeVariant(instr);
    if (!instr.args.empty()) write(" ");
    writeList(instr.args, [&](const Instr* arg) { writeValue(arg); });
    writeAttributes(instr);
    if (!instr.targets.empty()) write(" -> ");
    writeList(instr.targets, [&](const Block* target) { writeLabel(target); });
    if (instr.name != nullptr) {
      const std::string_view name = instr.name;
      write("  ; {}", name.substr(0, name.find('\n')));
    }
  }

  std::string take() { return std::move(text_); }

 private:
  template <typename... Args>
  void write(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
  }

  template <typename Items, typename WriteItem>
  void writeList(const Items& items, WriteItem writeItem) {
    std::string_view separator;
    for (const auto& item : items) {
      text_ += separator;
      writeItem(item);
      separator = ", ";
    }
  }

  static bool hasRootCheck(const Instr& instr) {
    return (instr.is(Op::Release) || instr.is(Op::CheckRoot) || instr.is(Op::Hold)) &&
           instr.imm > 0 && instr.imm < std::ssize(spelling::kRootChecks);
  }

  void writeVariant(const Instr& instr) {
    std::vector<std::string_view> words;
    if (instr.is(Op::Cmp) || instr.is(Op::FCmp))
      words.push_back(nameOf(spelling::kConds, instr.cond));
    if (instr.width != Width::Bits64) words.push_back(nameOf(spelling::kWidths, instr.width));
    if (hasRootCheck(instr)) words.push_back(nameOf(spelling::kRootChecks, instr.imm));
    if (!words.empty()) write("<{}>", fmt::join(words, ","));
  }

  void writeAttributes(const Instr& instr) {
    if (instr.imm != 0 && !hasRootCheck(instr)) {
      write(" imm(");
      writeInteger(instr.imm);
      write(")");
    }
    writeAliasSet("reads", instr.reads);
    writeAliasSet("writes", instr.writes);
    if (instr.power != Power::None) write(" power({})", nameOf(spelling::kPowers, instr.power));
    if (instr.isAnchored) write(" anchored");
    if (instr.stays) write(" stays");
    if (instr.protectsNothing) write(" protectsNothing");
    if (instr.origin != 0) write(" origin({})", instr.origin);
    if (instr.state != nullptr) writeState("state", *instr.state);
  }

  void writeAliasSet(std::string_view keyword, AliasSet classes) {
    if (classes == 0) return;
    std::vector<std::string_view> words;
    for (const auto& [name, members] : spelling::kAliasUnions) {
      if ((classes & members) != members) continue;
      words.push_back(name);
      classes &= ~members;
    }
    for (size_t bit = 0; bit < std::size(spelling::kAliasClasses); ++bit) {
      if ((classes >> bit & 1) != 0) words.push_back(spelling::kAliasClasses[bit]);
    }
    write(" {}({})", keyword, fmt::join(words, "|"));
  }

  void writeState(std::string_view keyword, const State& state) {
    write(" {}(", keyword);
    writeInteger(static_cast<int64_t>(state.token));
    const auto writeStore = [&](const Writeback& store) {
      write(", store");
      if (store.width != Width::Bits64) write("<{}>", nameOf(spelling::kWidths, store.width));
      write("(");
      writeValue(store.base);
      write(", {}, ", store.offset);
      writeValue(store.value);
      write(")");
    };
    for (const Writeback& store : state.stores) writeStore(store);
    for (const FixedStore* store : state.fixedStores) writeStore(*store);
    for (const PendingRetain& retain : state.retains) {
      write(", retain(");
      writeValue(retain.payload);
      write(", ");
      writeValue(retain.tag);
      write(")");
    }
    write(")");
  }

  void writeDefinition(const Instr& instr) {
    writeValue(&instr);
    if (instr.rep != Rep::Word) write(":{}", nameOf(spelling::kReps, instr.rep));
  }

  void writeValue(const Instr* value) {
    if (value == nullptr) {
      write("null");
    } else if (value->isConst()) {
      writeInteger(value->imm);
    } else if (value->is(Op::ConstDouble)) {
      writeDouble(value->imm);
    } else if (value->is(Op::FramePointer)) {
      write("fp");
    } else if (value->is(Op::ThreadPointer)) {
      write("tp");
    } else {
      write("v{}", valueNumbers_.empty() ? value->id : valueNumbers_[value->id]);
    }
  }

  void writeLabel(const Block* block) {
    if (block == nullptr) return write("null");
    write("b{}", blockNumbers_.empty() ? block->id : blockNumbers_[block->id]);
  }

  // Large numbers are mostly addresses and masks.
  void writeInteger(int64_t value) {
    constexpr int64_t kLargestDecimal = 0xffffff;
    if (value > kLargestDecimal) return write("{:#x}", value);
    write("{}", value);
  }

  void writeDouble(int64_t bits) {
    const auto value = std::bit_cast<double>(bits);
    if (!std::isfinite(value)) return write("double({:#x})", static_cast<uint64_t>(bits));
    const std::string digits = fmt::format("{}", value);
    write("{}{}", digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "");
  }

  std::string text_;
  std::vector<uint32_t> valueNumbers_;
  std::vector<uint32_t> blockNumbers_;
};

}  // namespace

std::string print(const Unit& unit, Numbering numbering) {
  Printer printer;
  if (numbering == Numbering::InOrder) printer.numberInOrder(unit);
  for (const Block* block : unit.blocks) printer.writeBlock(*block);
  return printer.take();
}

std::string print(const Instr& instr) {
  Printer printer;
  printer.writeInstr(instr);
  return printer.take();
}

}  // namespace tusk::ir
