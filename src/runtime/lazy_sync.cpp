#include "runtime/lazy_sync.h"

#include <alloca.h>
#include <ranges>
#include <span>
#include <utility>

#include "zend/engine.h"

namespace tusk::runtime {
namespace {

using Store = backend::SyncPoint::Store;

uint64_t exchange(const Store& store) {
  const auto swap = [&](auto* cell) -> uint64_t { return std::exchange(*cell, store.value); };
  return store.bytes == 8 ? swap(static_cast<uint64_t*>(store.address))
                          : swap(static_cast<uint32_t*>(store.address));
}

template <typename Visit>
void forEachRetained(const backend::SyncPoint& point, Visit visit) {
  for (int i = 0, count = point.retainCount(); i < count; ++i) {
    const backend::SyncPoint::Retain retain = point.retain(i);
    if (Z_TYPE_INFO_REFCOUNTED(retain.tag)) visit(static_cast<zend_refcounted*>(retain.payload));
  }
}

void retain(zend_refcounted* counted) { GC_ADDREF(counted); }

}  // namespace

void writeBack(const backend::SyncPoint& point) {
  // The translator bounds a state, to a few kilobytes here.
  const size_t count = point.storeCount();
  const std::span stores{static_cast<Store*>(alloca(count * sizeof(Store))), count};
  point.listStores(stores.data());
  for (const Store& store : stores) exchange(store);
  forEachRetained(point, retain);
}

void LazySync::makeVisible() {
  if (isVisible()) return;
  const size_t count = point_.storeCount();
  // These come first, since the allocation may bail out.
  forEachRetained(point_, retain);
  undo_ = count <= usualUndo_.size() ? usualUndo_.data()
                                     : static_cast<Store*>(emalloc(count * sizeof(Store)));
  // In two steps, or each load would wait for the address of the store before it.
  point_.listStores(undo_);
  for (Store& store : std::span{undo_, count}) store.value = exchange(store);
  if (EG(current_execute_data) != nullptr) opline_ = EG(current_execute_data)->opline;
}

void LazySync::keep() {
  if (undo_ != usualUndo_.data()) efree(undo_);
  undo_ = nullptr;
}

bool LazySync::isLastOwner() const {
  bool isLast = false;
  forEachRetained(point_, [&](zend_refcounted* counted) { isLast |= GC_DELREF(counted) == 0; });
  forEachRetained(point_, retain);
  return isLast;
}

void LazySync::takeBack() {
  if (!isVisible()) return;
  for (const Store& store : std::span(undo_, point_.storeCount()) | std::views::reverse)
    exchange(store);
  keep();
  forEachRetained(point_, [](zend_refcounted* counted) { GC_DELREF(counted); });
}

}  // namespace tusk::runtime
