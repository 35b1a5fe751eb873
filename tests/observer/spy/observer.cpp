#include "observer.h"

#include <algorithm>
#include <array>
#include <map>

#include "log.h"

namespace spy {
namespace {

struct Request {
  std::map<std::string, Hook> hooks;  // By lower-case name.
  // The run-time caches of the functions that the engine has asked about, and whether they now have
  // the handlers.
  std::map<const void*, bool> isObserved;
  bool isInClosure = false;
};
thread_local Request request;

std::string keyOf(std::string_view name) {
  std::string key{name};
  zend_str_tolower(key.data(), key.size());
  return key;
}

// By its name alone, so that the choice does not depend on the order of calls.
bool isInRandomSet(const std::string& key) {
  // Their results depend on addresses.
  constexpr std::string_view kUnsteady[] = {"strcmp", "strncmp", "substr_compare",
                                            "memory_get_usage"};
  if (std::ranges::count(kUnsteady, key) != 0) return false;
  auto mixed = zend_hash_func(key.data(), key.size()) ^ static_cast<uint64_t>(INI_INT("spy.seed"));
  for (int round = 0; round < 2; ++round) mixed = (mixed ^ (mixed >> 32)) * 0x9e3779b97f4a7c15;
  return static_cast<zend_long>((mixed >> 32) % 100) < INI_INT("spy.percent");
}

// A copy, since a closure may remove it. Its values are borrowed.
Hook hookOf(const zend_function& function) {
  const std::string key = keyOf(nameOf(function));
  const auto found = request.hooks.find(key);
  return found != request.hooks.end() ? found->second : Hook{.logs = isInRandomSet(key)};
}

void replace(zval& place, const zval& value) {
  zval old = place;
  ZVAL_COPY_DEREF(&place, const_cast<zval*>(&value));
  zval_ptr_dtor(&old);
}

void replaceArgument(zend_execute_data* frame, zend_ulong index, const zval& value) {
  if (index >= ZEND_CALL_NUM_ARGS(frame)) return;
  zval* argument = argumentOf(frame, index);
  // The engine frees arguments beyond the parameters only if it is told to.
  if (ZEND_USER_CODE(frame->func->type) && index >= frame->func->op_array.num_args)
    ZEND_ADD_CALL_FLAG(frame, ZEND_CALL_FREE_EXTRA_ARGS);
  ZVAL_DEREF(argument);
  replace(*argument, value);
}

void listArguments(zend_execute_data* frame, zval& list) {
  array_init(&list);
  for (uint32_t index = 0; index < ZEND_CALL_NUM_ARGS(frame); ++index) {
    zval copy;
    ZVAL_COPY_DEREF(&copy, argumentOf(frame, index));
    if (!Z_ISUNDEF(copy)) zend_hash_index_add(Z_ARR(list), index, &copy);
  }
}

// As an agent does, it hides the pending exception from the closure, and drops the closure's own.
void callClosure(zval closure, zend_execute_data* frame, const zval* result, zval& answer) {
  ZVAL_UNDEF(&answer);
  zend_object* pending = EG(exception);
  const bool isExiting =
      pending != nullptr && (zend_is_unwind_exit(pending) || zend_is_graceful_exit(pending));
  if (Z_ISUNDEF(closure) || request.isInClosure || isExiting) return;
  std::array<zval, 3> arguments{};
  listArguments(frame, arguments[0]);
  arguments[1] = result != nullptr && !Z_ISUNDEF_P(result) ? *result : EG(uninitialized_zval);
  arguments[2] = EG(uninitialized_zval);
  if (pending != nullptr) ZVAL_OBJ(&arguments[2], pending);

  const zend_op* place = frame->opline;
  const zend_op* thrower = EG(opline_before_exception);
  EG(exception) = nullptr;
  request.isInClosure = true;
  call_user_function(nullptr, nullptr, &closure, &answer, arguments.size(), arguments.data());
  request.isInClosure = false;
  zend_clear_exception();
  EG(exception) = pending;
  EG(opline_before_exception) = thrower;
  frame->opline = place;
  zval_ptr_dtor(arguments.data());
}

void onBegin(zend_execute_data* frame) {
  const Hook hook = hookOf(*frame->func);
  if (hook.logs) logBegin(frame);
  if (!Z_ISUNDEF(hook.argument)) replaceArgument(frame, hook.argumentIndex, hook.argument);
  zval answer;
  callClosure(hookOf(*frame->func).before, frame, nullptr, answer);
  if (Z_TYPE(answer) == IS_ARRAY) {
    zend_ulong index = 0;
    zval* value = nullptr;
    ZEND_HASH_FOREACH_NUM_KEY_VAL(Z_ARR(answer), index, value) {
      replaceArgument(frame, index, *value);
    }
    ZEND_HASH_FOREACH_END();
  }
  zval_ptr_dtor(&answer);
}

void onEnd(zend_execute_data* frame, zval* result) {
  const Hook hook = hookOf(*frame->func);
  if (hook.logs) logEnd(frame, result);
  const bool hasResult = result != nullptr && EG(exception) == nullptr && !Z_ISREF_P(result);
  if (hasResult && !Z_ISUNDEF(hook.result)) replace(*result, hook.result);
  zval answer;
  callClosure(hookOf(*frame->func).after, frame, result, answer);
  if (hasResult && Z_TYPE(answer) > IS_NULL) replace(*result, answer);
  zval_ptr_dtor(&answer);
}

const void* runTimeCacheOf(const zend_function& function) {
  return ZEND_MAP_PTR(function.common.run_time_cache) != nullptr ? RUN_TIME_CACHE(&function.common)
                                                                 : nullptr;
}

zend_observer_fcall_handlers chooseHandlers(zend_execute_data* frame) {
  const std::string key = keyOf(nameOf(*frame->func));
  const bool isWanted = request.hooks.contains(key) || isInRandomSet(key);
  request.isObserved[runTimeCacheOf(*frame->func)] = isWanted;
  if (!isWanted) return {nullptr, nullptr};
  return {onBegin, onEnd};
}

zend_function* findFunction(std::string_view key) {
  const HashTable* table = EG(function_table);
  if (const size_t colons = key.find("::"); colons != std::string_view::npos) {
    const void* ce = zend_hash_str_find_ptr(EG(class_table), key.data(), colons);
    if (ce == nullptr) return nullptr;
    table = &static_cast<const zend_class_entry*>(ce)->function_table;
    key.remove_prefix(colons + 2);
  }
  return static_cast<zend_function*>(zend_hash_str_find_ptr(table, key.data(), key.size()));
}

// From 8.4 on, the engine also says which handler comes next.
template <typename Remove, typename Handler>
void removeHandler(Remove remove, zend_function* function, Handler handler) {
  if constexpr (Handler next = nullptr; requires { remove(function, handler, &next); }) {
    remove(function, handler, &next);
  } else {
    remove(function, handler);
  }
}

// The engine itself asks about a function that has yet to be called.
void setObserved(const std::string& key, bool isWanted) {
  zend_function* function = findFunction(key);
  if (function == nullptr) return;
  const auto asked = request.isObserved.find(runTimeCacheOf(*function));
  if (asked == request.isObserved.end() || std::exchange(asked->second, isWanted) == isWanted)
    return;
  if (isWanted) {
    zend_observer_add_begin_handler(function, onBegin);
    zend_observer_add_end_handler(function, onEnd);
  } else {
    removeHandler(zend_observer_remove_begin_handler, function, onBegin);
    removeHandler(zend_observer_remove_end_handler, function, onEnd);
  }
}

void release(Hook hook) {
  for (zval* value : {&hook.argument, &hook.result, &hook.before, &hook.after})
    zval_ptr_dtor(value);
}

}  // namespace

void registerObserver() { zend_observer_fcall_register(chooseHandlers); }

Hook& addHook(std::string_view name) {
  const std::string key = keyOf(name);
  setObserved(key, true);
  return request.hooks[key];
}

void removeHook(std::string_view name) {
  const std::string key = keyOf(name);
  setObserved(key, false);
  if (const auto removed = request.hooks.extract(key)) release(removed.mapped());
}

void endRequest() {
  for (const auto& [key, hook] : std::exchange(request, {}).hooks) release(hook);
}

}  // namespace spy
