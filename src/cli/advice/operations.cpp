#include <algorithm>

#include "cli/advice/advice.h"
#include "cli/text.h"

namespace tusk::cli::advice {
namespace {

using dump::Activity;

// Time in the engine's routines is told apart by what they do, or else by the opcode they serve.
struct Operation {
  std::optional<Activity> activity;
  std::string_view opcodes;
  const char* cause;
  const char* what;
  std::string_view remedy;
};

constexpr Operation kOperations[] = {
    {Activity::Collector, "", "collector",
     "The cycle collector searches the objects and arrays for garbage. This line starts it most.",
     "While you build a large structure that stays, call `gc_disable()` before and `gc_enable()` "
     "after. If it is garbage, avoid cycles, such as a child that points to its parent."},
    {Activity::ArrayCopy, "", "arrayCopy",
     "This line changes an array that is also held elsewhere, so PHP first copies all of it.",
     "Change the one array in place: take it by reference (`array &$list`), keep it in an object, "
     "or `unset()` the other variable first."},
    {Activity::Backtrace, "THROW CATCH HANDLE_EXCEPTION", "exception",
     "This line makes or handles exceptions, each of which records the whole stack of calls.",
     "For an outcome that is common, return `null` or `false`, and keep exceptions for rare ones."},
    {Activity::Parsing, "INCLUDE_OR_EVAL DECLARE_CLASS DECLARE_CLASS_DELAYED", "loading",
     "PHP loads and compiles code here.",
     "Load a file once, and keep what it returns. Switch opcache on (`opcache.enable_cli=1` for a "
     "command), and replace `eval()` by a closure or a file."},
    {{},
     "CONCAT FAST_CONCAT ROPE_INIT ROPE_ADD ROPE_END",
     "string",
     "This line builds a new string, and copies all of its parts into it.",
     "Leave a long string where it is: append to it with `.=`, or collect the parts in an array "
     "and "
     "`implode()` them once. Build a string that does not change before the loop."},
    {{},
     "ADD_ARRAY_UNPACK SEND_UNPACK SEND_ARRAY",
     "spread",
     "This line spreads an array, which copies each of its elements.",
     "To add to an array, append in place with `$all[] = $item`. To pass one, pass it whole."},
    {{},
     "FETCH_DIM_R FETCH_DIM_W FETCH_DIM_RW FETCH_DIM_IS ASSIGN_DIM ASSIGN_DIM_OP UNSET_DIM "
     "ISSET_ISEMPTY_DIM_OBJ ARRAY_KEY_EXISTS",
     "element",
     "This line looks up or stores elements, for which arrays hash keys and grow.",
     "Read an element once, into a variable. Lists with the keys 0, 1, 2 are fastest, and for "
     "records with fixed keys, objects with declared properties."},
    {{},
     "IS_EQUAL IS_NOT_EQUAL IS_IDENTICAL IS_NOT_IDENTICAL IS_SMALLER IS_SMALLER_OR_EQUAL SPACESHIP "
     "CASE CASE_STRICT",
     "comparison",
     "This line compares strings, arrays or values of different types.",
     "Compare ints, enum cases or ids, and use `===`, which converts nothing."},
    {{},
     "FETCH_OBJ_R FETCH_OBJ_W FETCH_OBJ_RW FETCH_OBJ_IS ASSIGN_OBJ ASSIGN_OBJ_OP "
     "ISSET_ISEMPTY_PROP_OBJ",
     "property",
     "This line leaves properties to the engine, which finds and checks them by name.",
     "Declare the properties that hot code uses, in place of `stdClass` or `__get()`, and read "
     "each once, into a variable."},
    {{},
     "ECHO",
     "output",
     "This line writes output.",
     "Write in large pieces: collect the text first, or call `ob_start(null, 65536)`."},
    {Activity::Memory, "", "memory", "This line allocates and frees objects, arrays or strings.",
     "Make fewer of them: create what does not change before the loop, change one object in place "
     "of making the next, or keep plain numbers in variables."}};

const Operation* operationOf(const dump::Sample& sample) {
  const auto find = [](auto fits) {
    const Operation* found = std::ranges::find_if(kOperations, fits);
    return found != std::end(kOperations) ? found : nullptr;
  };
  const Operation* byActivity =
      find([&](const Operation& each) { return each.activity == sample.activity; });
  // The interpreter unwinds for compiled code too.
  if (sample.opcode == "HANDLE_EXCEPTION" && sample.activity == Activity::Interpreter)
    return operationOf({sample.frame, Activity::Backtrace, ""});
  if (sample.activity != Activity::Engine && sample.activity != Activity::Memory) return byActivity;
  const Operation* byOpcode = find([&](const Operation& each) {
    return std::ranges::count(split(each.opcodes, ' '), sample.opcode) > 0;
  });
  return byOpcode != nullptr ? byOpcode : byActivity;
}

}  // namespace

std::optional<Advice> onOperation(const dump::Sample& sample) {
  const Operation* operation = operationOf(sample);
  if (operation == nullptr) return std::nullopt;
  return Advice{operation->cause, operation->what, operation->remedy};
}

}  // namespace tusk::cli::advice
