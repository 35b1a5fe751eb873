#pragma once

#include <array>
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
  explicit LazySync(const backend::SyncPoint& point) : point_{point} {}

  bool isVisible() const { return undo_ != nullptr; }
  void makeVisible();
  // The current opline as it was made visible, before anything could throw.
  const zend_op* opline() const { return opline_; }
  // Whether PHP code has let go of a value whose count compiled code has put off raising. Going on
  // would lose the moment at which it dies.
  bool isLastOwner() const;

  // Leaves memory as compiled code believes it to be.
  void takeBack();

  // For when compiled code will not go on.
  void keep();

 private:
  const backend::SyncPoint& point_;
  backend::SyncPoint::Store* undo_ = nullptr;  // With the values that the stores have replaced.
  const zend_op* opline_ = nullptr;
  std::array<backend::SyncPoint::Store, 24> usualUndo_;
};

}  // namespace tusk::runtime
