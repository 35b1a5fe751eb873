#pragma once

#include <alloca.h>

#include <cstdint>

#include "backend/sync_point.h"
#include "zend/engine.h"

namespace tusk::runtime {

// Makes the VM's state visible for good, before leaving compiled code.
void writeBack(const backend::SyncPoint& point);

// Makes it visible on a slow path, but only once something turns out to need it. There is no
// destructor, since the engine may leave by longjmp.
class LazySync {
 public:
  // `undo` has room for a word for each of the point's stores.
  LazySync(const backend::SyncPoint& point, uint64_t* undo) : point_{point}, undo_{undo} {}

  bool isVisible() const { return visible_; }
  void makeVisible();
  // The current opline as it was made visible, before anything could throw.
  const zend_op* opline() const { return opline_; }
  // Leaves memory as compiled code believes it to be.
  void takeBack();

 private:
  const backend::SyncPoint& point_;
  uint64_t* undo_;
  const zend_op* opline_ = nullptr;
  bool visible_ = false;
};

// A macro, because the room must be in the caller's own frame.
#define TUSK_LAZY_SYNC(point) \
  ::tusk::runtime::LazySync { point, static_cast<uint64_t*>(alloca((point).storeCount() * 8)) }

}  // namespace tusk::runtime
