#include "profile/scramble.h"

#include "zend/oplines.h"

namespace tusk::profile {
namespace {

class Scrambler {
 public:
  // Most compilations get few lies, so that their code still runs far.
  explicit Scrambler(std::minstd_rand& dice) : dice_{dice}, odds_{8U << dice() % 6} {}

  void run(FunctionSnapshot& function) {
    for (uint32_t index = 0; index < function.code.last; ++index) {
      OplineSnapshot& opline = function.oplines[index];
      const uint32_t otherIndex = dice_() % function.code.last;
      OplineSnapshot& other = function.oplines[otherIndex];
      for (Seen OplineProfile::*operand : {&OplineProfile::op1, &OplineProfile::op2,
                                           &OplineProfile::data, &OplineProfile::element}) {
        alter(opline.*operand, other.*operand);
      }
      alterCounts(opline, other);
      if (opline.targets != nullptr) alter(*opline.targets);
      // Callees must not turn up among classes.
      if (zend::endsCall(function.code.opcodes[index]) ==
              zend::endsCall(function.code.opcodes[otherIndex]) &&
          other.targets != nullptr && lies(4)) {
        std::swap(opline.targets, other.targets);
      }
    }
    for (Seen& seen : function.loopTypes)
      alter(seen, function.loopTypes[dice_() % function.loopTypes.size()]);
    alter(function.scopes);
    if (lies(4)) function.mostArguments = dice_() % 8;
    if (lies(4)) function.sawClosure = !function.sawClosure;
  }

 private:
  bool lies(uint32_t weight = 1) { return dice_() % odds_ < weight; }

  void alter(Seen& seen, Seen other) {
    if (!lies()) return;
    const auto bits = seen.bits();
    const uint16_t one = 1 << dice_() % 15;
    const uint16_t choices[] = {0, other.bits(), static_cast<uint16_t>(bits | one),
                                static_cast<uint16_t>(bits & dice_())};
    seen = Seen(choices[dice_() % std::size(choices)]);
  }

  void alter(Targets& targets) {
    if (!targets.known().empty() && lies(2)) targets.remove(dice_() % targets.known().size());
    if (lies(2)) targets.others = dice_() % 2 * 1000;
  }

  void alterCounts(OplineSnapshot& opline, const OplineSnapshot& other) {
    if (opline.count > 0 && lies()) opline.count = dice_() % 8 == 0 ? 0 : 1 + dice_() % 4096;
    if (opline.count == 0 && other.count > 0 && lies(2)) opline.count = other.count;
    if (lies()) opline.position = dice_() % 8;
    if (lies()) ++opline.misses;
    for (const Saw what :
         {Saw::UsedResult, Saw::UnusedResult, Saw::Undeclared, Saw::FixedArray, Saw::NoAccessor}) {
      if (lies()) opline.note(what, !opline.saw(what));
    }
  }

  std::minstd_rand& dice_;
  const uint32_t odds_;
};

}  // namespace

void scramble(Snapshot& snapshot, std::minstd_rand& dice) {
  Scrambler scrambler{dice};
  for (FunctionSnapshot& function : snapshot.functions) scrambler.run(function);
}

}  // namespace tusk::profile
