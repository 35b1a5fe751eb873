#include <nlohmann/json.hpp>

#include "dump/dump.h"

namespace tusk::dump {

using nlohmann::json;

// There is one for each instruction, so it is a short array.
void to_json(json& value, const Position& position) {
  value = {position.function, position.opline, position.line};
}

void from_json(const json& value, Position& position) {
  position = {value.at(0), value.at(1), value.at(2)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Instruction, origin, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Block, id, weight, cold, successors, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inlining, call, callee, refusal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Phase, name, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remark, kind, line, count, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, number, text, milliseconds, oplines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Area, name, used, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cache, name, full, areas)

// A word that a later release has added is read as the first.
NLOHMANN_JSON_SERIALIZE_ENUM(Activity, {{Activity::Engine, "engine"},
                                        {Activity::Compiled, "compiled"},
                                        {Activity::Interpreter, "interpreter"},
                                        {Activity::Builtin, "builtin"},
                                        {Activity::Memory, "memory"},
                                        {Activity::ArrayCopy, "arrayCopy"},
                                        {Activity::Collector, "collector"},
                                        {Activity::Backtrace, "backtrace"},
                                        {Activity::Parsing, "parsing"},
                                        {Activity::Compiling, "compiling"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Obstacle, {{Obstacle::None, ""},
                                        {Obstacle::Size, "size"},
                                        {Obstacle::Excluded, "excluded"},
                                        {Obstacle::TopLevel, "topLevel"},
                                        {Obstacle::FullCache, "fullCache"},
                                        {Obstacle::GivenUp, "givenUp"},
                                        {Obstacle::Uncached, "uncached"}})

// There are many of these two as well.
void to_json(json& value, const Frame& frame) {
  value = {frame.caller, frame.function, frame.line, frame.inlined, frame.name};
}

void from_json(const json& value, Frame& frame) {
  frame = {value.at(0), value.at(1), value.at(2), value.at(3), value.at(4)};
}

void to_json(json& value, const Sample& sample) {
  value = {sample.frame, sample.activity, sample.opcode, sample.milliseconds};
}

void from_json(const json& value, Sample& sample) {
  sample = {value.at(0), value.at(1), value.at(2), value.at(3)};
}

// For a type with members that the first dumps of this format lack. Both lists are in parentheses.
#define TUSK_LIST(...) __VA_ARGS__
#define TUSK_FOR_EACH(...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(__VA_ARGS__))
#define TUSK_FROM_OPTIONAL(member) \
  if (nlohmann_json_j.contains(#member)) NLOHMANN_JSON_FROM(member)
#define TUSK_DEFINE_GROWN_TYPE(Type, required, optional)                    \
  void to_json(json& nlohmann_json_j, const Type& nlohmann_json_t) {        \
    TUSK_FOR_EACH(NLOHMANN_JSON_TO, TUSK_LIST required, TUSK_LIST optional) \
  }                                                                         \
  void from_json(const json& nlohmann_json_j, Type& nlohmann_json_t) {      \
    TUSK_FOR_EACH(NLOHMANN_JSON_FROM, TUSK_LIST required)                   \
    TUSK_FOR_EACH(TUSK_FROM_OPTIONAL, TUSK_LIST optional)                   \
  }

TUSK_DEFINE_GROWN_TYPE(Translation,
                       (kind, entry, start, version, replaced, hotBytes, coldBytes, guards,
                        failedGuards, phases, inlining, blocks, machineCode),
                       (hotAddress, abridged))
TUSK_DEFINE_GROWN_TYPE(Time, (compiled, engine, builtins, compiling), (memory, collector))
TUSK_DEFINE_GROWN_TYPE(Function, (name, file, line, time, remarks, source), (oplines, obstacle))
TUSK_DEFINE_GROWN_TYPE(Dump,
                       (tuskVersion, phpVersion, inspected, time, caches, phases, functions,
                        translations),
                       (exitStatus, frames, samples))

namespace {

constexpr const char* kFormatKey = "tuskDump";

void checkIndexes(const Dump& dump) {
  const auto check = [&](uint32_t function) {
    if (function >= dump.functions.size())
      throw std::runtime_error{"it refers to a function that it does not have"};
  };
  const auto checkFrame = [](int32_t frame, ptrdiff_t count) {
    if (frame < kNone || frame >= count)
      throw std::runtime_error{"it refers to a frame that it does not have"};
  };
  for (const Translation& translation : dump.translations) forEachFunctionIndex(translation, check);
  for (const Frame& frame : dump.frames) {
    checkFrame(frame.caller, &frame - dump.frames.data());
    if (frame.function != kNone) check(frame.function);
  }
  for (const Sample& sample : dump.samples) checkFrame(sample.frame, std::ssize(dump.frames));
}

}  // namespace

std::string toJson(const Dump& dump) {
  json value = dump;
  value[kFormatKey] = kFormatVersion;
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

Dump fromJson(std::string_view text) try {
  const json value = json::parse(text);
  if (!value.contains(kFormatKey)) throw std::runtime_error{"Tusk\\dump() did not write it"};
  if (const int version = value[kFormatKey]; version != kFormatVersion) {
    throw std::runtime_error{"it has format " + std::to_string(version) +
                             ", and this tusk reads format " + std::to_string(kFormatVersion)};
  }
  auto dump = value.get<Dump>();
  checkIndexes(dump);
  return dump;
} catch (const json::parse_error& error) {
  throw std::runtime_error{error.byte > text.size()
                               ? "it is cut short"
                               : "it is not JSON at byte " + std::to_string(error.byte)};
} catch (const json::exception& error) {
  const std::string message = error.what();
  throw std::runtime_error{"it is damaged (" + message.substr(message.find("] ") + 2) + ")"};
}

}  // namespace tusk::dump
