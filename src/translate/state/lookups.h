#pragma once

#include "translate/state/operands.h"

// Code that consults the request table and the class cache. What a name meant when the snapshot was
// taken is only a guess in shared code, which checks it once in each request.
namespace tusk::translate {

// A key for what this helper finds out.
inline runtime::Key keyFor(const Helper& helper) { return runtime::Key{&helper}; }

// The word for `key`, which `resolver` gives at its first use in each job. If it cannot, the
// opline is interpreted.
Instr* resolve(Env& env, const Helper& resolver, const runtime::Key& key,
               std::initializer_list<Instr*> args);

// The word for `key`, which is 0 when a request begins.
GlobalField wordFor(Env& env, const runtime::Key& key);

// Asks the class cache about `ce`. If it has no answer, `helper` gets the entry, the class, the
// scope and `subject`.
Instr* askClassCache(Env& env, const Helper& helper, runtime::Key question, Instr* ce,
                     std::optional<zend::Class> scope, const void* subject);

Instr* classOf(Env& env, const Value& object);
// The one class that the opline's profile has seen, if this translation may point to it.
zend::Class onlyClassSeen(const Env& env);
// Guards the object's class, and returns the object with it.
Value requireClass(Env& env, const Value& object, zend::Class ce);
Instr* isInstanceOf(Env& env, const Value& object, zend::Class base);

// The class that an opline names by a literal, by `self`, `parent` or `static`, or in a temporary.
struct ClassOperand {
  Instr* value = nullptr;  // Null if it cannot be had.
  zend::Class known = nullptr;
};
// Then it means that class in every request, which an alias does not.
inline bool namesBuiltInClass(const zval& name, zend::Class ce) {
  return ce->type == ZEND_INTERNAL_CLASS && zend_string_equals_ci(ce->name, Z_STR(name));
}

ClassOperand fetchClass(Env& env, Operand operand);

// Guards that the value passes a type declaration, and returns it as the engine would store it.
// `declared` must outlive the code.
Value requireDeclaredType(Env& env, const Value& value, Type expected, const zend_type& declared,
                          std::optional<zend::Class> scope, const profile::Targets& classes);
// The kinds that a declaration lets through. It says nothing of what a variable holds.
Type kindsOf(const zend_type& declared);

}  // namespace tusk::translate
