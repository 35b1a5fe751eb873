#include "runtime/helpers.h"

#include <type_traits>

#include "runtime/accessors.h"
#include "runtime/array_builtins.h"
#include "runtime/arrays.h"
#include "runtime/bindings.h"
#include "runtime/builtin_calls.h"
#include "runtime/callables.h"
#include "runtime/calls.h"
#include "runtime/helper_watch.h"
#include "runtime/iterators.h"
#include "runtime/lookups.h"
#include "runtime/math.h"
#include "runtime/property_handlers.h"
#include "runtime/statements.h"
#include "runtime/stress.h"
#include "runtime/string_builtins.h"
#include "runtime/strings.h"
#include "runtime/values.h"
#include "runtime/verify.h"

namespace tusk::runtime {

struct HelperTable {
  template <auto Function, const Helper& Row, typename Result, typename... Parameters>
  static Result checked(Parameters... arguments) {
    if (Row.power >= ir::Power::Collects) {
      // A resolver's state is not visible yet, and its slow path sees to this.
      constexpr bool kIsResolver = (std::is_same_v<Parameters, LazySync&> || ...);
      if (!kIsResolver && stressesSlowPaths() && staysFastUnderStress() == 0) actLikePhpCode();
      return Function(arguments...);
    }
    HelperWatch watch{Row};
    (watch.add(arguments), ...);
    if constexpr (std::is_void_v<Result>) {
      Function(arguments...);
      watch.check();
    } else {
      const Result result = Function(arguments...);
      watch.check();
      return result;
    }
  }

  template <typename Result, typename... Parameters>
  static Helper describe(Result (*function)(Parameters...), const char* name, ir::AliasSet reads,
                         ir::AliasSet writes, ir::Power power) {
    Helper helper;
    helper.name = name;
    helper.address = helper.checkedAddress = reinterpret_cast<const void*>(function);
    helper.reads = reads;
    helper.writes = writes;
    helper.power = power;
    helper.result = std::is_void_v<Result>           ? ir::Rep::None
                    : std::is_same_v<Result, double> ? ir::Rep::Double
                                                     : ir::Rep::Word;
    helper.arity = sizeof...(Parameters);
    return helper;
  }

  template <auto Function, const Helper& Row, typename Result, typename... Parameters>
  static Helper withChecks(Result (*)(Parameters...), Helper helper) {
    helper.checkedAddress =
        reinterpret_cast<const void*>(checked<Function, Row, Result, Parameters...>);
    return helper;
  }
};

Helper Helper::framelessBuiltin(const void* handler) {
  auto* function = reinterpret_cast<FramelessHandler*>(const_cast<void*>(handler));
  return HelperTable::describe(function, "framelessBuiltin", 0, 0, ir::Power::RunsPhp);
}

Helper Helper::builtin(zif_handler handler) {
  return HelperTable::describe(handler, "builtin", 0, 0, ir::Power::RunsPhp);
}

Helper Helper::observedEntry() {
  return HelperTable::describe(enterObserved, "enterObserved", 0, 0, ir::Power::RunsPhp);
}

namespace helper {

using namespace ir::alias;
constexpr ir::AliasSet Nothing = 0;
constexpr ir::AliasSet Array = ArrayHeader | Element;

#define HELPER(function, reads, writes, level)                                  \
  const Helper function = HelperTable::withChecks<runtime::function, function>( \
      runtime::function,                                                        \
      HelperTable::describe(runtime::function, #function, reads, writes, ir::Power::level));
#include "runtime/helpers.def"
#undef HELPER

}  // namespace helper
}  // namespace tusk::runtime
