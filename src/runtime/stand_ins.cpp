#include "runtime/stand_ins.h"

#include <algorithm>

#include "runtime/array_builtins.h"
#include "runtime/array_callbacks.h"
#include "runtime/iterators.h"

namespace tusk::runtime {
namespace {

constexpr StandIn kResumers[] = {{"Generator::send", sendToGenerator}};
constexpr StandIn kComputers[] = {{"array_merge", mergeArrays}};

zif_handler find(std::span<const StandIn> standIns, const zend_function& builtin) {
  std::string name{zend::view(builtin.common.function_name)};
  if (builtin.common.scope != nullptr)
    name = std::string{zend::view(builtin.common.scope->name)} + "::" + name;
  const auto found = std::ranges::find(standIns, name, &StandIn::name);
  return found != standIns.end() ? found->handler : nullptr;
}

}  // namespace

zif_handler findStandInThatCallsBack(const zend_function& builtin) {
  return find(builtin.common.scope != nullptr ? kResumers : callbackStandIns(), builtin);
}

zif_handler findStandInThatComputes(const zend_function& builtin) {
  return find(kComputers, builtin);
}

}  // namespace tusk::runtime
