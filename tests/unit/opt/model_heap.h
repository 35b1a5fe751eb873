#pragma once

#include <cstdint>

// The memory that random programs work on: a frame, a few objects and one array's elements.
namespace tusk::opt::model {

inline constexpr int64_t kFrame = 0x100000;  // Two zvals each: locals, globals, and a callee's.
inline constexpr int64_t kGlobalsOffset = 32;
inline constexpr int64_t kCalleeOffset = 64;
inline constexpr int64_t kFrameBytes = 96;

inline constexpr int64_t kObjects = kFrame + kFrameBytes;
inline constexpr int64_t kObjectCount = 3;
inline constexpr int64_t kClassOffset = 8;        // After the count.
inline constexpr int64_t kPropertiesOffset = 16;  // Two zvals.
inline constexpr int64_t kObjectBytes = 48;

inline constexpr int64_t kElements = kObjects + kObjectCount * kObjectBytes;
inline constexpr int64_t kElementCount = 8;
inline constexpr int64_t kEnd = kElements + 8 * kElementCount;

// The first zval of each pair mostly holds an object, and the second an integer.
inline constexpr int64_t kZvalBytes = 16;
inline constexpr int64_t kTagOffset = 8;
inline constexpr int64_t kLongTag = 4;
inline constexpr int64_t kObjectTag = 776;

}  // namespace tusk::opt::model
