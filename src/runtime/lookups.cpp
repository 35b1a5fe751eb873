#include "runtime/lookups.h"

#include "profile/function_record.h"
#include "runtime/calls.h"
#include "zend/oplines.h"

namespace tusk::runtime {
namespace {

// `name` is followed by its lowercase form.
zend_class_entry* peekClass(const zval* name) {
  zend_string* written = Z_STR(name[0]);
  zend_class_entry* cached = ZSTR_HAS_CE_CACHE(written) && ZSTR_VALID_CE_CACHE(written)
                                 ? ZSTR_GET_CE_CACHE(written)
                                 : nullptr;
  return cached != nullptr ? cached
                           : const_cast<zend_class_entry*>(zend::findLoadedClass(Z_STR(name[1])));
}

zend_class_entry* fetchClass(LazySync& sync, const zval* name) {
  if (zend_class_entry* loaded = peekClass(name)) return loaded;
  sync.makeVisible();
  return zend_fetch_class_by_name(Z_STR(name[0]), Z_STR(name[1]),
                                  ZEND_FETCH_CLASS_DEFAULT | ZEND_FETCH_CLASS_EXCEPTION);
}

bool hasEvaluatedConstants(zend::Class ce) {
  if ((ce->ce_flags & ZEND_ACC_CONSTANTS_UPDATED) != 0) return true;
  const auto* own =
      ZEND_MAP_PTR(ce->mutable_data) != nullptr
          ? static_cast<const zend_class_mutable_data*>(ZEND_MAP_PTR_GET_IMM(ce->mutable_data))
          : nullptr;
  return own != nullptr && (own->ce_flags & ZEND_ACC_CONSTANTS_UPDATED) != 0;
}

bool evaluateConstants(LazySync& sync, zend_class_entry* ce) {
  if (hasEvaluatedConstants(ce)) return true;
  sync.makeVisible();
  return zend_update_class_constants(ce) == SUCCESS;
}

const zend_class_constant* findQuietConstant(zend_class_entry* ce, zend_string* name) {
  if ((ce->ce_flags & ZEND_ACC_TRAIT) != 0) return nullptr;
  const auto* constant =
      static_cast<const zend_class_constant*>(zend_hash_find_ptr(CE_CONSTANTS_TABLE(ce), name));
  return constant != nullptr && !zend::isDeprecated(*constant) ? constant : nullptr;
}

bool isReady(zend::Class ce, const zend_class_constant& constant) {
  // The first use of any constant of a backed enum evaluates them all.
  const bool isBacked = (ce->ce_flags & ZEND_ACC_ENUM) != 0 && ce->enum_backing_type != IS_UNDEF;
  return Z_TYPE(constant.value) != IS_CONSTANT_AST && (!isBacked || hasEvaluatedConstants(ce));
}

zval* staticValueOf(zend_class_entry* ce, const zend_property_info& property) {
  if (CE_STATIC_MEMBERS(ce) == nullptr) zend_class_init_statics(ce);
  zval* value = CE_STATIC_MEMBERS(ce) + property.offset;
  ZVAL_DEINDIRECT(value);
  return value;
}

uintptr_t answerForRequest(ClassCacheEntry& entry, zend::Class ce, zend::Class scope,
                           const zval* value) {
  rememberForRequest(entry, ce, scope, reinterpret_cast<uintptr_t>(value));
  return reinterpret_cast<uintptr_t>(value);
}

uintptr_t answerStaticProperty(ClassCacheEntry& entry, zend::Class ce, zend::Class scope,
                               zend_string* name, bool mustBeBound) {
  const zend_property_info* property = zend::findStaticProperty(ce, name, scope);
  if (property == nullptr || !hasEvaluatedConstants(ce)) return 0;
  const zval* value = staticValueOf(const_cast<zend_class_entry*>(ce), *property);
  if (mustBeBound && ZEND_TYPE_IS_SET(property->type) && !Z_ISREF_P(value)) return 0;
  return answerForRequest(entry, ce, scope, value);
}

// Lets the engine's handler do what a first use needs, and drops the result.
bool runForEffect(LazySync& sync, const zend_op* op, const void* handler) {
  sync.makeVisible();
  zend_execute_data* frame = EG(current_execute_data);
  interpretOne(frame, op, handler);
  if (EG(exception) != nullptr) return false;
  zval_ptr_dtor_nogc(ZEND_CALL_VAR(frame, op->result.var));
  return true;
}

// For an answer that depends on the two classes alone.
void remember(ClassCacheEntry& entry, zend::Class ce, zend::Class scope, uintptr_t value) {
  using Lasting = zend::ProcessPointer<const zend_class_entry>;
  const auto lastingClass = Lasting::of(ce);
  const auto lastingScope = Lasting::of(scope);
  lastingClass&& lastingScope ? rememberForProcess(entry, *lastingClass, *lastingScope, value)
                              : rememberForRequest(entry, ce, scope, value);
}

uintptr_t answer(ClassCacheEntry& entry, zend::Class ce, zend::Class scope, uintptr_t value) {
  if (value != 0) remember(entry, ce, scope, value);
  return value;
}

uintptr_t answerMethod(ClassCacheEntry& entry, zend::Class ce, zend::Class scope,
                       const zend_function* method, const zend_op& op, uint32_t staticFlag) {
  const bool plain = method != nullptr &&
                     (method->common.fn_flags & ZEND_ACC_STATIC) == staticFlag &&
                     isPlainCallee(method, op.extended_value) != 0;
  return answer(entry, ce, scope, plain ? reinterpret_cast<uintptr_t>(method) : 0);
}

const zend_property_info* findStandardProperty(zend::Class ce, zend::Class scope,
                                               zend_string* name) {
  return zend::hasStandardHandlers(ce) ? zend::findProperty(ce, name, scope) : nullptr;
}

}  // namespace

const void* findFunction(LazySync&, zend_string* lowercaseName, const zend_function* expected) {
  return zend::findFunction(lowercaseName) == expected ? expected : nullptr;
}

const void* findSoleFunction(LazySync& sync, const zval* names, const zend_function* expected) {
  if (zend::findFunction(Z_STR(names[2])) != nullptr) return nullptr;
  return findFunction(sync, Z_STR(names[1]), expected);
}

const void* findLoadedClass(LazySync&, const zval* name, zend::Class expected) {
  return peekClass(name) == expected ? expected : nullptr;
}

const void* loadClass(LazySync& sync, const zval* name, zend::Class expected) {
  return fetchClass(sync, name) == expected ? expected : nullptr;
}

const void* prepareClass(LazySync& sync, zend_class_entry* ce) {
  return evaluateConstants(sync, ce) ? CE_DEFAULT_PROPERTIES_TABLE(ce) + 1 : nullptr;
}

const void* findClassConstant(LazySync& sync, const zend_op* op, const void* handler,
                              zend_class_entry* ce) {
  if (ce == nullptr) ce = fetchClass(sync, zend::op1(*op).literal);
  const zend_class_constant* constant =
      ce != nullptr ? findQuietConstant(ce, Z_STR_P(zend::op2(*op).literal)) : nullptr;
  if (constant == nullptr) return nullptr;
  if ((ZEND_CLASS_CONST_FLAGS(constant) & ZEND_ACC_PUBLIC) == 0) {
    sync.makeVisible();
    if (!zend::mayUse(ZEND_CLASS_CONST_FLAGS(constant), constant->ce,
                      EG(current_execute_data)->func->common.scope))
      return nullptr;
  }
  return isReady(ce, *constant) || runForEffect(sync, op, handler) ? &constant->value : nullptr;
}

const void* findConstant(LazySync&, zend_string* name) {
  const auto* constant =
      static_cast<const zend_constant*>(zend_hash_find_ptr(EG(zend_constants), name));
  const bool usable =
      constant != nullptr && (ZEND_CONSTANT_FLAGS(constant) & CONST_DEPRECATED) == 0;
  return usable ? &constant->value : nullptr;
}

const void* findReadyStaticProperty(LazySync&, zend_class_entry* ce,
                                    const zend_property_info* property) {
  return staticValueOf(ce, *property);
}

const void* findStaticProperty(LazySync& sync, zend_class_entry* ce,
                               const zend_property_info* property) {
  return evaluateConstants(sync, ce) ? staticValueOf(ce, *property) : nullptr;
}

uintptr_t askStaticProperty(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                            zend_string* name) {
  return answerStaticProperty(*entry, ce, scope, name, false);
}

uintptr_t askBoundStaticProperty(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                                 zend_string* name) {
  return answerStaticProperty(*entry, ce, scope, name, true);
}

uintptr_t askClassConstant(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                           zend_string* name) {
  const zend_class_constant* constant = findQuietConstant(const_cast<zend_class_entry*>(ce), name);
  if (constant == nullptr || !isReady(ce, *constant) ||
      !zend::mayUse(ZEND_CLASS_CONST_FLAGS(constant), constant->ce, scope))
    return 0;
  return answerForRequest(*entry, ce, scope, &constant->value);
}

uintptr_t askMethod(ClassCacheEntry* entry, zend::Class ce, zend::Class scope, const zend_op* op) {
  return zend::hasStandardHandlers(ce) ? askMethodOfAnyClass(entry, ce, scope, op) : 0;
}

uintptr_t askMethodOfAnyClass(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                              const zend_op* op) {
  zend_string* name = Z_STR(zend::op2(*op).literal[1]);
  return answerMethod(*entry, ce, scope, zend::findMethod(ce, name, scope), *op, 0);
}

uintptr_t askStaticMethod(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                          const zend_op* op) {
  zend_string* name = Z_STR(zend::op2(*op).literal[1]);
  const zend_function* method =
      ce->get_static_method == nullptr ? zend::findStaticMethod(ce, name, scope) : nullptr;
  return answerMethod(*entry, ce, scope, method, *op, ZEND_ACC_STATIC);
}

uintptr_t askReadableProperty(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                              zend_string* name) {
  const zend_property_info* property = findStandardProperty(ce, scope, name);
  return answer(*entry, ce, scope, property != nullptr ? property->offset : 0);
}

uintptr_t askWritableProperty(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                              zend_string* name) {
  const zend_property_info* property = findStandardProperty(ce, scope, name);
  if (property == nullptr || (property->flags & ZEND_ACC_READONLY) != 0 ||
      !zend::mayWrite(*property, scope)) {
    return 0;
  }
  const uintptr_t types = ZEND_TYPE_IS_SET(property->type)
                              ? ZEND_TYPE_PURE_MASK(property->type) & MAY_BE_ANY
                              : MAY_BE_ANY | MAY_BE_UNDEF;
  return answer(*entry, ce, scope, types << 32 | property->offset);
}

uintptr_t askInstanceOf(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                        zend::Class base) {
  const uintptr_t isInstance = zend::isInstance(ce, base) ? 1 : 0;
  remember(*entry, ce, scope, isInstance);
  return isInstance;
}

uintptr_t askSatisfies(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                       const zend_type* type) {
  return answer(*entry, ce, scope, zend::surelySatisfies(ce, *type, scope) ? 1 : 0);
}

uintptr_t isInstanceOfName(zend::Class ce, const zval* name) {
  zend::Class base =
      zend_lookup_class_ex(Z_STR(name[0]), Z_STR(name[1]), ZEND_FETCH_CLASS_NO_AUTOLOAD);
  return base != nullptr && zend::isInstance(ce, base) ? 1 : 0;
}

zend::Class findClassNamed(zend_string* name) {
  return zend_lookup_class_ex(name, nullptr, ZEND_FETCH_CLASS_NO_AUTOLOAD);
}

uintptr_t isSubclass(zend::Class ce, zend::Class base) {
  return base != nullptr && zend::isInstance(ce, base) ? 1 : 0;
}

uintptr_t isPlainCallee(const zend_function* function, uint32_t argumentCount) {
  return zend::isCalledPlainly(*function, argumentCount) && profile::recordOf(*function) != nullptr;
}

}  // namespace tusk::runtime
