#pragma once

namespace tusk::cache {

// Tells whether any process may be running a shared cache's code. It is a file lock, so it ends
// with a process that is killed, and a forked child must enter for itself.
class Presence {
 public:
  // Before any worker is forked. Throws std::system_error.
  void open();
  void close();

  // Without open(), nobody asks and this always succeeds.
  bool enter() const;
  void leave() const;
  bool hasOthers() const;

 private:
  int descriptor_ = -1;
};

}  // namespace tusk::cache
