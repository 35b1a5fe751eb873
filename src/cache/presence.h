#pragma once

#include <fcntl.h>

#include <mutex>

namespace tusk::cache {

// Tells whether any thread of any process is using something that they share. It is a read lock
// on one byte of a file, which a process holds while any of its threads has entered. So it ends
// with a process that is killed.
class Presence {
 public:
  Presence() = default;
  Presence(const Presence&) = delete;
  ~Presence() { close(); }

  // On a file of its own, before any worker is forked. Throws std::system_error.
  void open();
  // Takes over a descriptor that no other process has. The lock belongs to that and not to the
  // process, so even this process sees it when it asks for locks through another descriptor.
  void adopt(int descriptor, off_t byte);
  void close();
  bool isOpen() const { return descriptor_ >= 0; }

  // Without a file, nobody asks and this always succeeds.
  bool enter();
  void leave();
  bool hasAnyone();

  // In a forked child, where no thread has entered.
  void forgetThreads();

 private:
  bool setLock(short type) const;

  int descriptor_ = -1;
  off_t byte_ = 0;
  int command_ = F_SETLK;
  std::mutex mutex_;
  int threads_ = 0;
};

}  // namespace tusk::cache
