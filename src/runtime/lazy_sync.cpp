#include "runtime/lazy_sync.h"

#include <utility>

#include "zend/engine.h"

namespace tusk::runtime {
namespace {

uint64_t exchange(const backend::SyncPoint::Store& store, uint64_t value) {
  const auto swap = [&](auto* cell) -> uint64_t { return std::exchange(*cell, value); };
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
  for (int i = 0, count = point.storeCount(); i < count; ++i) {
    const backend::SyncPoint::Store store = point.store(i);
    exchange(store, store.value);
  }
  forEachRetained(point, retain);
}

void LazySync::makeVisible() {
  if (isVisible()) return;
  const size_t count = point_.storeCount();
  // These come first, since the allocation may bail out.
  forEachRetained(point_, retain);
  undo_ = count <= usualUndo_.size() ? usualUndo_.data()
                                     : static_cast<uint64_t*>(emalloc(count * sizeof(uint64_t)));
  for (int i = 0; std::cmp_less(i, count); ++i) {
    const backend::SyncPoint::Store store = point_.store(i);
    undo_[i] = exchange(store, store.value);
  }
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
  for (int i = point_.storeCount(); i-- > 0;) exchange(point_.store(i), undo_[i]);
  keep();
  forEachRetained(point_, [](zend_refcounted* counted) { GC_DELREF(counted); });
}

}  // namespace tusk::runtime
