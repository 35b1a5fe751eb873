#pragma once

#include "ir/builder.h"
#include "profile/function_record.h"
#include "runtime/builtin_calls.h"
#include "runtime/thread.h"

// The translator's only way to memory. No access states an offset, a width or an alias class of its
// own: all three come from a row of fields.def.
namespace tusk::translate {

using ir::Cond;
using ir::Instr;
using ir::Op;
using ir::Width;

class Field {
 public:
  // The same kind of thing, further on.
  constexpr Field plus(int64_t bytes) const {
    return {name, offset + static_cast<int32_t>(bytes), width, classes};
  }

  const char* name;  // For dumps.
  int32_t offset;
  Width width;
  ir::AliasSet classes;

 private:
  friend struct FieldTable;
  friend class ZvalField;
  constexpr Field(const char* name, int32_t offset, Width width, ir::AliasSet classes)
      : name{name}, offset{offset}, width{width}, classes{classes} {}
};

class ZvalField {
 public:
  constexpr ZvalField plus(int64_t bytes) const {
    return {name, offset + static_cast<int32_t>(bytes), classes};
  }
  // For a base that points to the zval itself.
  constexpr ZvalField atBase() const { return {name, 0, classes}; }

  constexpr Field payload() const { return {name, offset, Width::Bits64, classes}; }
  constexpr Field tag() const { return {name, offset + kTag, Width::Bits32, classes}; }
  constexpr Field typeCode() const { return {name, offset + kTag, Width::Bits8, classes}; }
  constexpr Field extra() const { return {name, offset + kExtra, Width::Bits32, classes}; }

  // Whether it may be a local of code that has a symbol table.
  constexpr bool mayBeVisibleLocal() const { return (classes & ir::alias::Global) != 0; }

  const char* name;
  int32_t offset;
  ir::AliasSet classes;

 private:
  friend struct FieldTable;
  static constexpr int32_t kTag = offsetof(zval, u1);
  static constexpr int32_t kExtra = offsetof(zval, u2);

  constexpr ZvalField(const char* name, int32_t offset, ir::AliasSet classes)
      : name{name}, offset{offset}, classes{classes} {}
};

struct GlobalField {
  enum class Base : uint8_t { Executor, Compiler, Tables };

  constexpr GlobalField plus(int64_t bytes) const { return {base, field.plus(bytes)}; }

  Base base;
  Field field;
};

struct FieldTable {
  static constexpr Field field(const char* name, size_t offset, Width width, ir::AliasSet classes) {
    return {name, static_cast<int32_t>(offset), width, classes};
  }
  static constexpr ZvalField zval(const char* name, size_t offset, ir::AliasSet classes) {
    return {name, static_cast<int32_t>(offset), classes};
  }
};

namespace field {
namespace table {

using namespace ir::alias;

#define FIELD(name, offset, width, classes) \
  inline constexpr Field k##name = FieldTable::field(#name, offset, Width::width, classes);
#define ZVAL(name, offset, classes) \
  inline constexpr ZvalField k##name = FieldTable::zval(#name, offset, classes);
#define GLOBAL(name, base, offset, width, classes)              \
  inline constexpr GlobalField k##name{GlobalField::Base::base, \
                                       FieldTable::field(#name, offset, Width::width, classes)};
#define FIXED(name, offset, width, why) FIELD(name, offset, width, Immutable)
#define FIXED_ZVAL(name, offset, why) ZVAL(name, offset, Immutable)
#define FIXED_GLOBAL(name, base, offset, width, why) GLOBAL(name, base, offset, width, Immutable)
#include "translate/state/fields.def"
#undef FIELD
#undef ZVAL
#undef GLOBAL
#undef FIXED
#undef FIXED_ZVAL
#undef FIXED_GLOBAL

}  // namespace table
using namespace table;
}  // namespace field

class Builder : public ir::Builder {
 public:
  using ir::Builder::Builder;

  Instr* load(Instr* base, Field field, ir::Rep rep = ir::Rep::Word);
  void store(Instr* base, Field field, Instr* value);
  Instr* load(GlobalField global);
  void store(GlobalField global, Instr* value);

  struct Place {
    Instr* base;
    Field field;
  };
  // The executor's globals are found without an instruction.
  Place placeOf(GlobalField global);
  Instr* addressOf(GlobalField global);

 private:
  ir::AliasSet classesAt(const Instr* base, Field field);
  Instr* emitAccess(Instr* access, Field field);
};

}  // namespace tusk::translate
