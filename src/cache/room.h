#pragma once

#include <array>
#include <atomic>
#include <bitset>

#include "cache/code_writing.h"

// Memory that areas take in chunks as they grow, so that none runs out while there is room. All of
// it works without a lock, in a signal handler, and if another process is killed halfway.
namespace tusk::cache {

class Area;

// A chunk has one address as code and another as data if the room is shared, since a process
// cannot change what its siblings may do with a page. Only one of the two is ever touched.
class Room {
 public:
  enum class Contents : uint8_t { CodeAndData, Data };

  static size_t addressesFor(size_t size, Sharing sharing, Contents contents);
  Room(AddressSpace& space, size_t size, Sharing sharing, Contents contents,
       CodeWriting writing = CodeWriting::ByProtection);

  // Into what an executable area has just handed out. Throws std::system_error.
  void writeCode(uint8_t* address, std::span<const uint8_t> code);

  size_t size() const { return chunkBytes_ * chunkCount_; }
  size_t chunkBytes() const { return chunkBytes_; }
  size_t freeBytes() const;
  bool isShared() const { return sharing_ == Sharing::WithForks; }

 private:
  friend class Area;
  static constexpr size_t kChunkLimit = 512;

  uint8_t* startFor(Access access) const { return access == Access::Executable ? code_ : data_; }
  // The offset of `count` chunks in a row, or size() if there are none.
  size_t claim(const Area& area, size_t count);
  bool claimAt(const Area& area, size_t first, size_t count);
  bool open(size_t first, size_t count, Access access);
  void keepChunksOf(const Area& area);
  // All of the area's but those that are kept.
  void giveBack(const Area& area);

  uint8_t* code_;
  uint8_t* data_;
  size_t chunkBytes_;
  size_t chunkCount_;
  Sharing sharing_;
  CodeWriting writing_;
  // A private room's code that is written by a second mapping lies in shared pages, which a fork
  // does not copy. So each side copies a chunk before it next writes there. This is the last
  // forkCount().
  std::array<uint32_t, kChunkLimit> forks_{};
  std::array<std::atomic<const Area*>, kChunkLimit> owners_{};
  std::bitset<kChunkLimit> kept_;
};

// Memory that is handed out from front to back, and taken back all at once.
class Area {
 public:
  // An area that grows from the room's start stays in one piece. The others come from its end.
  enum class Growth : uint8_t { FromStart, FromEnd };

  // Takes its first chunk, which it never gives back. Throws std::system_error.
  Area(Room& room, Access access, Growth growth = Growth::FromEnd);

  size_t used() const { return used_; }
  // If no other area were to grow.
  size_t capacity() const { return used() + room().size() + room_.freeBytes(); }
  bool contains(const void* address) const;
  // What take() will hand out next.
  std::span<uint8_t> room() const;
  // Makes room() at least this large. False if the room is used up.
  bool reserve(size_t size);
  // Null if there is no room. Data is zeroed.
  uint8_t* take(size_t size);
  // Whether either of those two has failed.
  bool isExhausted() const { return exhausted_; }

  // Makes all that has been taken so far survive clear(). Before any worker is forked.
  void keep();
  // Nothing may be running in the area, or be taking from it.
  void clear();

 private:
  friend class Room;
  struct alignas(8) Range {
    uint32_t start;
    uint32_t end;
  };

  Room& room_;
  uint8_t* base_;
  Access access_;
  Growth growth_;
  std::atomic<Range> free_{};
  std::atomic<size_t> used_ = 0;
  Range keptFree_{};
  size_t keptUsed_ = 0;
  std::atomic<bool> exhausted_ = false;
};

}  // namespace tusk::cache
