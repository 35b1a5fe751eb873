#include "zend/heap.h"

namespace tusk::zend {
namespace {

using namespace heap;

constexpr size_t kLargePages = 3;
constexpr size_t kTrialSizes[] = {32, 56, 320, 3000, kLargePages* ZEND_MM_PAGE_SIZE};
using Blocks = std::array<void*, std::size(kTrialSizes)>;

bool isUnderstood = false;

Start& enginesHeap() { return *reinterpret_cast<Start*>(zend_mm_get_heap()); }

// Two blocks that the engine has freed must be found where and as tryToAllocate() expects.
bool freesAsExpected(size_t bytes) {
  Start& heap = enginesHeap();
  const size_t bin = kBinOfWords[bytes / sizeof(void*)];
  auto* first = static_cast<uintptr_t*>(emalloc(bytes));
  auto* second = static_cast<uintptr_t*>(emalloc(bytes));
  const auto link = reinterpret_cast<uintptr_t>(second);
  std::fill_n(first, kBinBytes[bin] / sizeof(uintptr_t), 0);
  const size_t before = zend_memory_usage(false);
  efree(second);
  efree(first);
  const uintptr_t last = lastWordOf(first, bin);
  return heap.bytes == before - 2 * size_t{kBinBytes[bin]} &&
         heap.peakBytes == zend_memory_peak_usage(false) &&
         heap.firstFree(bin) == reinterpret_cast<uintptr_t>(first) && *first == link &&
         last == (kShadowsFreeLists ? heap.shadowOf(link) : 0);
}

// The map lies behind the heap, whose size differs between patch releases.
bool findPageMap(const Blocks& blocks) {
  constexpr size_t kLastOffset = ZEND_MM_PAGE_SIZE - ZEND_MM_PAGES * sizeof(uint32_t);
  for (pageMapOffset = sizeof(Start); pageMapOffset <= kLastOffset;
       pageMapOffset += sizeof(uint32_t)) {
    if (std::ranges::all_of(blocks, [](void* block) {
          const uint32_t info = pageInfoOf(block, enginesHeap());
          return ((info & kHoldsSmallBlocks) == 0 || (info & kBinMask) < kBinCount) &&
                 capacityOf(block) == zend_mem_block_size(block);
        }))
      return true;
  }
  return false;
}

}  // namespace

void examineHeap() {
  isUnderstood = !ZEND_DEBUG && is_zend_mm() && enginesHeap().isCustom == 0 &&
                 std::ranges::all_of(kTrialSizes, [](size_t bytes) {
                   return bytes > ZEND_MM_MAX_SMALL_SIZE || freesAsExpected(bytes);
                 });
  findThreadsHeap();
  if (!isUnderstood) return;
  Blocks blocks{};
  std::ranges::transform(kTrialSizes, blocks.begin(), [](size_t bytes) { return emalloc(bytes); });
  isUnderstood = findPageMap(blocks);
  for (void* block : blocks) efree(block);
  findThreadsHeap();
}

void findThreadsHeap() { current = isUnderstood ? &enginesHeap() : &unknown; }

}  // namespace tusk::zend
