#pragma once

#include <cstdint>

// All that the back end knows of the engine's counted values.
namespace tusk::backend::refcount {

inline constexpr int kCountOffset = 0;
inline constexpr int kTypeInfoOffset = 4;
// Any of these bits says that a value is a collector root already, or can never be one.
inline constexpr uint32_t kNeedsNoRootMask = 0xfffffc10;

inline constexpr uint8_t kReferenceType = 10;  // The low byte of a reference's tag.
inline constexpr uint32_t kReferenceTypeInfo = 0x1a;
inline constexpr int kContentOffset = 8;
// The flags in the tag of a reference's content.
inline constexpr int kContentFlagsOffset = 17;
inline constexpr uint8_t kCollectableFlag = 2;

// The cycle collector's buffer of roots; zend/collector.h explains it.
inline constexpr int kRootPlacesOffset = 0;
inline constexpr int kRootsProtectedOffset = 10;
inline constexpr int kFirstFreeRootOffset = 12;
inline constexpr int kRootsEndOffset = 16;
inline constexpr int kRootThresholdOffset = 20;
inline constexpr int kRootCountOffset = 28;
inline constexpr uint32_t kRootPlaceLimit = 512 * 1024;
inline constexpr int kRootPlaceShift = 10;
inline constexpr uint32_t kSuspectColour = 0xc0000000;

}  // namespace tusk::backend::refcount
