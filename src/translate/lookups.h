#pragma once

#include "translate/operands.h"

// Code that consults the request table and the class cache.
namespace tusk::translate {

enum class Effects : uint8_t { None, MayRunCode };

// The word for `key`, which `resolver` gives at its first use in each request. If it cannot, the
// opline is interpreted.
Instr* resolve(Env& env, const runtime::Key& key, const Helper& resolver,
               std::initializer_list<Instr*> args, Effects effects);

// The address of the word for `key`, which is 0 when a request begins.
Instr* wordFor(Env& env, const runtime::Key& key);

// For a call site or a JMP_FRAMELESS that goes to the global function because none has this
// qualified name. Returns false if one may exist, and the site must be bound by a resolver.
bool assumeUnshadowed(Env& env, const zend_string* qualifiedName, const zend_function* callee);

// Asks the class cache about `ce`. On a miss, `helper` gets the entry, the class, the scope and
// `subject`.
Instr* askClassCache(Env& env, const runtime::Key& question, const Helper& helper, Instr* ce,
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
ClassOperand fetchClass(Env& env, Operand operand);

// Guards that the value passes a type declaration, and returns it as the engine would store it.
// `declared` must outlive the code.
Value requireDeclaredType(Env& env, const Value& value, Type expected, const zend_type& declared,
                          std::optional<zend::Class> scope, const profile::Targets& classes);
// The kinds that a declaration lets through.
Type kindsOf(const zend_type& declared);

}  // namespace tusk::translate
