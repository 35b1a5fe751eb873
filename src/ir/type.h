#pragma once

#include <bit>
#include <cstdint>

namespace tusk::ir {

// What is known of a PHP value: a union of kinds, where bit n stands for the engine's type code n,
// refined for objects by an exact class or a base class. A constant is a Const payload, and a value
// that is known to be counted, or not, has a Const tag.
class Type {
 public:
  constexpr Type() = default;
  constexpr explicit Type(uint16_t bits) : bits_{bits} {}
  static constexpr Type ofCode(int code) { return Type{static_cast<uint16_t>(1 << code)}; }

  constexpr uint16_t bits() const { return bits_; }
  constexpr bool isEmpty() const { return bits_ == 0; }
  constexpr bool isSingle() const { return std::has_single_bit(bits_); }
  constexpr int lowestCode() const { return std::countr_zero(bits_); }
  constexpr int highestCode() const { return std::bit_width(bits_) - 1; }
  // These two compare kinds only.
  constexpr bool is(Type other) const { return (bits_ & ~other.bits_) == 0; }
  constexpr bool mayBe(Type other) const { return (bits_ & other.bits_) != 0; }

  // If the value is an object, it is an instance of this class. Opaque here; null if not known.
  constexpr const void* baseClass() const { return class_; }
  constexpr const void* exactClass() const { return exact_ ? class_ : nullptr; }
  constexpr Type withClass(const void* objectClass, bool exact) const {
    Type refined{bits_};
    refined.class_ = objectClass;
    refined.exact_ = exact && objectClass != nullptr;
    return refined;
  }

  constexpr Type operator|(Type other) const {
    const Type both{static_cast<uint16_t>(bits_ | other.bits_)};
    if ((other.bits_ & kObjectBit) == 0) return both.withClass(class_, exact_);
    if ((bits_ & kObjectBit) == 0) return both.withClass(other.class_, other.exact_);
    return class_ == other.class_ ? both.withClass(class_, exact_ && other.exact_) : both;
  }
  constexpr Type operator&(Type other) const {
    const Type both{static_cast<uint16_t>(bits_ & other.bits_)};
    const Type& better = exact_ || other.class_ == nullptr ? *this : other;
    return (both.bits_ & kObjectBit) != 0 ? both.withClass(better.class_, better.exact_) : both;
  }
  constexpr Type operator-(Type other) const {
    return *this & Type{static_cast<uint16_t>(~other.bits_)};
  }
  constexpr bool operator==(const Type&) const = default;

 private:
  static constexpr uint16_t kObjectBit = 1 << 8;

  const void* class_ = nullptr;
  uint16_t bits_ = 0;
  bool exact_ = false;
};

namespace types {
inline constexpr Type Undef = Type::ofCode(0);
inline constexpr Type Null = Type::ofCode(1);
inline constexpr Type False = Type::ofCode(2);
inline constexpr Type True = Type::ofCode(3);
inline constexpr Type Long = Type::ofCode(4);
inline constexpr Type Double = Type::ofCode(5);
inline constexpr Type String = Type::ofCode(6);
inline constexpr Type Array = Type::ofCode(7);
inline constexpr Type Object = Type::ofCode(8);
inline constexpr Type Resource = Type::ofCode(9);
inline constexpr Type Reference = Type::ofCode(10);
inline constexpr Type Indirect = Type::ofCode(12);  // Points to the zval that a write will go to.
inline constexpr Type Error = Type::ofCode(15);     // Stands for an Indirect that could not be had.

inline constexpr Type Bool = False | True;
inline constexpr Type Number = Long | Double;
inline constexpr Type TagOnly = Undef | Null | Bool;
inline constexpr Type Uncounted = TagOnly | Number;
// Freeing one of these may run PHP code.
inline constexpr Type Container = Array | Object | Resource | Reference;
inline constexpr Type Counted = String | Container;
inline constexpr Type Plain = (Uncounted | Counted) - Undef - Reference;
inline constexpr Type Stored = Plain | Undef | Reference;
inline constexpr Type Any = Stored | Indirect | Error;
}  // namespace types

}  // namespace tusk::ir
