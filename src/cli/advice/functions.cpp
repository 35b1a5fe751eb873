#include <fmt/format.h>

#include "cli/advice/advice.h"
#include "cli/text.h"

namespace tusk::cli::advice {
namespace {

// Fewer are the normal cost of learning.
constexpr uint64_t kManyFailures = 1000;

Advice interpreted(const std::string& reason, std::string_view remedy) {
  return {"interpreted", "It runs in the interpreter, since " + reason + ".", remedy};
}

}  // namespace

std::optional<Advice> onObstacle(const dump::Function& function) {
  switch (function.obstacle) {
    case dump::Obstacle::None:
      break;
    case dump::Obstacle::Size:
      return interpreted(
          fmt::format("its {} oplines are more than tusk.max_function_size", function.oplines),
          "Move its hot loops into functions of their own, or raise `tusk.max_function_size`.");
    case dump::Obstacle::Excluded:
      return interpreted("it is excluded from compiling",
                         "See to `tusk.exclude` and `tusk.only`. `Tusk\\status()` also lists the "
                         "functions that a crash has excluded.");
    case dump::Obstacle::TopLevel:
      return interpreted("it is top-level code that has no loop, or is excluded",
                         "Move what runs often into a function, and see to `tusk.exclude` and "
                         "`tusk.only`.");
    case dump::Obstacle::FullCache:
      return interpreted("the code cache is full", "Raise `tusk.cache_size`.");
    case dump::Obstacle::GivenUp:
      return interpreted(
          "Tusk could not compile a part of it, or that part got slower by it",
          "Move its hot loops into small functions whose variables keep their types.");
    case dump::Obstacle::Uncached:
      return interpreted("opcache does not hold it, and so each request starts anew",
                         "Switch opcache on, give it enough `opcache.memory_consumption`, and load "
                         "the code from a file rather than with `eval()`.");
  }
  return std::nullopt;
}

std::optional<Advice> onMagicMethod(const dump::Function& function) {
  const std::string name = lowercase(function.name);
  if (name.ends_with("::__get") || name.ends_with("::__set") || name.ends_with("::__isset")) {
    return Advice{"magic",
                  fmt::format("This line uses properties that are not declared, each with a call "
                              "of {}().",
                              function.name),
                  "Declare the properties that hot code uses, or read each once, into a variable."};
  }
  if (name.ends_with("::__call") || name.ends_with("::__callstatic")) {
    return Advice{
        "magic",
        fmt::format("This line calls a method that is not declared, by way of {}() and "
                    "an array of the arguments.",
                    function.name),
        "Declare the methods that hot code calls, or call the object behind it directly."};
  }
  return std::nullopt;
}

std::optional<Advice> onRemark(const dump::Remark& remark) {
  if (remark.kind == "type") {
    return Advice{"types", "Compiled code tests for several types here: " + remark.text + ".",
                  "Keep a variable to one type: start a sum of floats with `0.0`, convert input "
                  "once, and declare the types of parameters."};
  }
  if (remark.kind == "classes") {
    return Advice{"classes", "Compiled code tells many classes apart here: " + remark.text + ".",
                  "Up to four classes are called directly. Handle the objects class by class, or "
                  "put what differs between them into a property of one class."};
  }
  if (remark.count < kManyFailures) return std::nullopt;
  return Advice{"guard",
                fmt::format("Compiled code has handed over to the interpreter {} times: {}.",
                            remark.count, remark.text),
                "Keep the odd case out of the hot loop: give values one type, make sure that keys "
                "exist or use `??`, and mask an int before it overflows."};
}

Advice onWarmUp() {
  return {"interpreted", "This time was spent in the interpreter, in code not yet compiled.",
          "Change nothing yet. Tusk compiles what runs often, so look at a longer run, or at a "
          "server that is warm."};
}

Advice onRecursion() {
  return {"recursion", "The function calls itself here, very often.",
          "If the same arguments come again, keep the results in an array and look there first."};
}

Advice onPlainWork() {
  return {"work", "This line has no costly operation, but it runs very often.",
          "Run it less: move what does not change out of the loop, stop the loop early, or replace "
          "an inner loop that searches by an array with keys."};
}

}  // namespace tusk::cli::advice
