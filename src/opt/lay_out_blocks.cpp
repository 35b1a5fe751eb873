#include <algorithm>

#include "ir/cfg.h"
#include "opt/passes.h"

// Orders each loop's hot blocks, from the inner loops outwards, in chains that follow the heaviest
// edges. An inner loop moves as one piece. Cold blocks come last.
namespace tusk::opt {
namespace {

using namespace ir;

using Chain = std::vector<Block*>;

void propagateCold(const Cfg& cfg) {
  for (Block* block : cfg.order()) {
    const auto predecessors = cfg.forwardPredecessors(block);
    block->cold =
        !predecessors.empty() && (block->cold || std::ranges::all_of(predecessors, &Block::cold));
  }
}

class Layout {
 public:
  Layout(const Unit& unit, const Cfg& cfg)
      : cfg_{cfg},
        forest_{unit, cfg},
        isPlaced_(unit.blockIdLimit()),
        bestPredecessors_(unit.blockIdLimit()),
        loopChains_(forest_.loops().size()) {}

  Chain run() {
    for (const Block* block : cfg_.order()) findBestPredecessor(*block);
    for (const Loop& loop : forest_.loops()) {
      loopChains_[loop.index] = arrange(&loop, loop.members);
      // To the loop around it, the header stands for all of this one.
      isPlaced_[loop.header->id] = false;
    }
    Chain order = arrange(nullptr, cfg_.order());
    for (Block* block : cfg_.reversePostOrder()) {
      if (block->cold) order.push_back(block);
    }
    return order;
  }

 private:
  // Among equals the last one falls through, so that a diamond keeps its order.
  void findBestPredecessor(const Block& block) {
    const Block*& best = bestPredecessors_[block.id];
    for (const Block* predecessor : cfg_.forwardPredecessors(&block)) {
      if (!predecessor->cold && (best == nullptr || predecessor->weight >= best->weight))
        best = predecessor;
    }
  }

  // The loop directly inside `loop` that starts at this block, if any.
  const Loop* innerLoopAt(const Block* block, const Loop* loop) const {
    const Loop* own = forest_.loopOf(block);
    return own != loop && own != nullptr && own->header == block && own->parent == loop ? own
                                                                                        : nullptr;
  }

  bool isWaiting(const Block* block, const Loop* loop) const {
    if (isPlaced_[block->id]) return false;
    if (const Loop* inner = innerLoopAt(block, loop)) return !loopChains_[inner->index].empty();
    return !block->cold && forest_.loopOf(block) == loop;
  }

  Block* fallThroughOf(const Block& block, const Loop* loop) const {
    Block* best = nullptr;
    for (Block* next : block.successors()) {
      if (!isWaiting(next, loop) || bestPredecessors_[next->id] != &block) continue;
      if (best == nullptr || next->weight > best->weight) best = next;
    }
    return best;
  }

  Chain arrange(const Loop* loop, std::span<Block* const> members) {
    Chain order;
    size_t mainLength = 0;
    for (Block* seed : members) {
      if (!isWaiting(seed, loop)) continue;
      for (Block* block = seed; block != nullptr; block = fallThroughOf(*order.back(), loop)) {
        isPlaced_[block->id] = true;
        if (const Loop* inner = innerLoopAt(block, loop)) {
          const Chain chain = std::move(loopChains_[inner->index]);
          order.insert(order.end(), chain.begin(), chain.end());
        } else {
          order.push_back(block);
        }
      }
      if (mainLength == 0) mainLength = order.size();
    }
    if (loop != nullptr && !order.empty()) rotate(*loop, order, mainLength);
    return order;
  }

  // Ends the loop with its likeliest exit test. That branch then goes back to the top or falls out,
  // and the latch falls into the header, so an iteration takes one branch instead of two.
  void rotate(const Loop& loop, Chain& order, size_t mainLength) const {
    const auto mainEnd = order.begin() + static_cast<ptrdiff_t>(mainLength);
    if (std::ranges::count(mainEnd[-1]->successors(), loop.header) == 0) return;
    auto last = mainEnd;
    double heaviest = -1;
    for (auto block = order.begin(); block != mainEnd; ++block) {
      if (forest_.loopOf(*block) != &loop || !(*block)->terminator()->is(Op::Branch)) continue;
      for (const Block* next : (*block)->successors()) {
        if (next->cold || next->weight < heaviest || forest_.contains(loop, next)) continue;
        heaviest = next->weight;
        last = block;
      }
    }
    if (last == mainEnd) return;
    // The side chains go on top, which the jump into the loop passes over anyway.
    std::rotate(order.begin(), last + 1, mainEnd);
    std::rotate(order.begin(), mainEnd, order.end());
  }

  const Cfg& cfg_;
  const LoopForest forest_;
  std::vector<uint8_t> isPlaced_;
  std::vector<const Block*> bestPredecessors_;
  std::vector<Chain> loopChains_;
};

}  // namespace

void layOutBlocks(Unit& unit) {
  const Cfg& cfg = unit.cfg();
  propagateCold(cfg);
  unit.blocks = Layout{unit, cfg}.run();
}

}  // namespace tusk::opt
