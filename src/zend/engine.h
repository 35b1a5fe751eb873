#pragma once

// PHP's headers, and every difference between the versions that Tusk supports. Other folders ask
// for a difference by the name that it has here, and never for a version.

// A thread's globals are then found without a call.
#define ZEND_ENABLE_STATIC_TSRMLS_CACHE 1

// clang-format off
// 8.5 leaves the C linkage off a few of its declarations.
extern "C" {
#include <php.h>
#include <php_main.h>
#include <ext/spl/spl_fixedarray.h>
#include <zend_closures.h>
#include <zend_constants.h>
#include <zend_exceptions.h>
#include <zend_extensions.h>
#include <zend_fibers.h>
#include <zend_generators.h>
#include <zend_interfaces.h>
#include <zend_observer.h>
#include <zend_vm.h>
}
// clang-format on

#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#undef snprintf
#undef vsnprintf

// CMakeLists.txt refuses these too, with advice.
#if PHP_VERSION_ID < 80200 || PHP_VERSION_ID >= 80600 || !defined(HAVE_GCC_GLOBAL_REGS)
#error "Tusk supports PHP 8.2 to 8.5, built with GCC"
#endif

#define TUSK_PHP_83 (PHP_VERSION_ID >= 80300)
#define TUSK_PHP_84 (PHP_VERSION_ID >= 80400)
#define TUSK_PHP_85 (PHP_VERSION_ID >= 80500)

namespace tusk::zend {

// An assignment copies its result and lets go of its source before it releases the old value.
inline constexpr bool kReleasesOldValueLast = TUSK_PHP_83;
// The check of a return type may replace a reference by its content, even if that passes as it is.
// Which patch releases do so is left to the engine's handler.
inline constexpr bool kUnwrapsCheckedReturns = TUSK_PHP_83;
// An interrupt is served while the frame of the built-in that it hit is still current.
inline constexpr bool kInterruptsBuiltins = TUSK_PHP_84;
// The allocator keeps a second, scrambled copy of each link in its lists of free blocks.
inline constexpr bool kShadowsFreeLists = TUSK_PHP_84;
inline constexpr bool kHasPropertyHooks = TUSK_PHP_84;
// How far behind the place where it resumes a suspended generator's opline is.
inline constexpr int kResumeDistance = TUSK_PHP_84 ? 1 : 0;
// htmlspecialchars('') is the interned empty string.
inline constexpr bool kSkipsEscapingNothing = TUSK_PHP_85;
// array_map() and its like have a count of their own of each argument while their callback runs.
inline constexpr bool kHoldsCallbackArguments = !TUSK_PHP_85;
inline constexpr bool kFilterStopsAtException = TUSK_PHP_85;
// A typed static property becomes a reference when it is an argument of a callee that was not known
// while compiling, even if that takes it by value.
inline constexpr bool kBindsStaticArguments = !TUSK_PHP_85;
// ord() of anything but one byte, and chr() of anything but a byte's value, are deprecated.
inline constexpr bool kDeprecatesOddCharacters = TUSK_PHP_85;

// The start of a Fiber's native stack, which no header declares.
struct FiberStack {
  char* bottom;
  size_t size;
};

// The engine's closure object, which no header declares.
struct Closure {
  zend_object object;
  zend_function function;
  zval boundThis;
  zend_class_entry* calledScope;
};

// What an SplFixedArray begins with, which no header declares.
struct FixedArray {
  zend_ulong size;
  zval* elements;
};

inline const FixedArray& fixedArrayOf(const zend_object& object) {
  return *reinterpret_cast<const FixedArray*>(reinterpret_cast<const char*>(&object) -
                                              object.handlers->offset);
}

// Calling a function with one of these flags may warn.
#if TUSK_PHP_85
inline constexpr uint32_t kWarnsOnCall = ZEND_ACC_DEPRECATED | ZEND_ACC_NODISCARD;
#else
inline constexpr uint32_t kWarnsOnCall = ZEND_ACC_DEPRECATED;
#endif

inline bool isDeprecated(const zend_class_constant& constant) {
  return TUSK_PHP_83 && (ZEND_CLASS_CONST_FLAGS(&constant) & ZEND_ACC_DEPRECATED) != 0;
}

#if TUSK_PHP_84
inline constexpr uint32_t kRestrictedWrite = ZEND_ACC_PPP_SET_MASK;
// A virtual property of a built-in class has neither hooks nor a slot.
inline bool hasHooks(const zend_property_info& property) {
  return property.hooks != nullptr || (property.flags & ZEND_ACC_VIRTUAL) != 0;
}
inline constexpr size_t kHookCountOffset = offsetof(zend_class_entry, num_hooked_props);
inline bool hasHooks(const zend_class_entry& ce) { return ce.num_hooked_props != 0; }
// A hook that the property lacks is null.
inline std::span<zend_function*> hooksOf(const zend_property_info& property) {
  return {property.hooks, property.hooks != nullptr ? size_t{ZEND_PROPERTY_HOOK_COUNT} : 0};
}
inline bool isVirtual(const zend_property_info& property) {
  return (property.flags & ZEND_ACC_VIRTUAL) != 0;
}
// Null unless the function is a hook.
inline const zend_property_info* propertyOfHook(const zend_op_array& code) {
  return code.prop_info;
}
inline constexpr int64_t kCachedGetHookBit = ZEND_PROPERTY_HOOK_SIMPLE_GET_BIT;
// From the three words that an opline has in the run-time cache.
inline const zend_property_info* cachedHookedProperty(void* const* cache) {
  return IS_HOOKED_PROPERTY_OFFSET(reinterpret_cast<uintptr_t>(cache[1]))
             ? static_cast<const zend_property_info*>(cache[2])
             : nullptr;
}
#else
inline constexpr uint32_t kRestrictedWrite = 0;
inline bool hasHooks(const zend_property_info&) { return false; }
inline constexpr size_t kHookCountOffset = 0;
inline bool hasHooks(const zend_class_entry&) { return false; }
inline std::span<zend_function*> hooksOf(const zend_property_info&) { return {}; }
inline bool isVirtual(const zend_property_info&) { return false; }
inline const zend_property_info* propertyOfHook(const zend_op_array&) { return nullptr; }
inline constexpr int64_t kCachedGetHookBit = 0;
inline const zend_property_info* cachedHookedProperty(void* const*) { return nullptr; }
#endif

// Opcodes that this version never emits, so that code can name them all the same.
#if !TUSK_PHP_83
#define ZEND_BIND_INIT_STATIC_OR_JMP 203
#endif
#if TUSK_PHP_84
#define ZEND_EXIT 79
#else
#define ZEND_FRAMELESS_ICALL_0 204
#define ZEND_FRAMELESS_ICALL_1 205
#define ZEND_FRAMELESS_ICALL_2 206
#define ZEND_FRAMELESS_ICALL_3 207
#define ZEND_JMP_FRAMELESS 208
#define ZEND_INIT_PARENT_PROPERTY_HOOK_CALL 209
#endif

// The built-in that a FRAMELESS_ICALL calls.
inline const zend_function* framelessFunction([[maybe_unused]] const zend_op& op) {
#if TUSK_PHP_84
  return ZEND_FLF_FUNC(&op);
#else
  return nullptr;
#endif
}

inline void* framelessHandler([[maybe_unused]] const zend_op& op) {
#if TUSK_PHP_84
  return ZEND_FLF_HANDLER(&op);
#else
  return nullptr;
#endif
}

inline void serveInterruptInBuiltin([[maybe_unused]] zend_execute_data* call) {
#if TUSK_PHP_84
  if (zend_atomic_bool_load_ex(&EG(vm_interrupt))) zend_fcall_interrupt(call);
#endif
}

inline void clearExtraFlags([[maybe_unused]] zend_object& object) {
#if TUSK_PHP_84
  object.extra_flags = 0;
#endif
}

inline bool isLazy([[maybe_unused]] const zend_object& object) {
#if TUSK_PHP_84
  return object.extra_flags != 0 && zend_object_is_lazy(const_cast<zend_object*>(&object));
#else
  return false;
#endif
}

// The handlers of instances of a class, if the class alone tells; else null.
inline const zend_object_handlers* handlersOf(const zend_class_entry& ce) {
  if (ce.create_object != nullptr) return nullptr;
#if TUSK_PHP_83
  return ce.default_object_handlers;
#else
  return (ce.ce_flags & ZEND_ACC_ENUM) != 0 ? nullptr : &std_object_handlers;
#endif
}

inline std::string_view view(const zend_string* string) {
  return {ZSTR_VAL(string), ZSTR_LEN(string)};
}

}  // namespace tusk::zend

#undef TUSK_PHP_83
#undef TUSK_PHP_84
#undef TUSK_PHP_85
