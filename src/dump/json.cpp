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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Translation, kind, entry, start, version, replaced, hotBytes,
                                   coldBytes, guards, failedGuards, phases, inlining, blocks,
                                   machineCode)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remark, kind, line, count, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Time, compiled, engine, builtins, compiling)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, number, text, milliseconds, oplines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Function, name, file, line, time, remarks, source)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Area, name, used, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cache, name, full, areas)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dump, tuskVersion, phpVersion, inspected, time, caches, phases,
                                   functions, translations)

namespace {

constexpr const char* kFormatKey = "tuskDump";

void checkIndexes(const Dump& dump) {
  const auto check = [&](uint32_t function) {
    if (function >= dump.functions.size())
      throw std::runtime_error{"it refers to a function that it does not have"};
  };
  for (const Translation& translation : dump.translations) {
    check(translation.start.function);
    for (const Inlining& inlining : translation.inlining) {
      check(inlining.call.function);
      check(inlining.callee);
    }
    for (const Instruction& instruction : translation.machineCode)
      check(instruction.origin.function);
    for (const Block& block : translation.blocks) {
      for (const Instruction& instruction : block.code) check(instruction.origin.function);
    }
  }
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
