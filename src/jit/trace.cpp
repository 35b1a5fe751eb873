#include "jit/trace.h"

#include "zend/names.h"

namespace tusk::jit {
namespace {

void add(const TraceStep& step) {
  std::vector<TraceStep>& ring = thisThread->trace;
  if (ring.empty()) return;
  ring[request().traceSteps % ring.size()] = step;
  ++request().traceSteps;
}

const char* causeOf(runtime::ExitToken token) {
  if (token.kind == runtime::ExitKind::Throw) return "exception";
  if (token.kind == runtime::ExitKind::AfterCall) return "after_call";
  return runtime::nameOf(token.reason);
}

}  // namespace

void traceEntry(const profile::Site& site) { add({"enter", nullptr, site.record, site.opline}); }

void traceExit(runtime::ExitToken token, const zend_execute_data& frame) {
  const profile::FunctionRecord* record = profile::recordOf(*frame.func);
  if (record == nullptr) return;
  add({"exit", causeOf(token), record, static_cast<uint32_t>(frame.opline - record->oplines)});
}

void traceReturn(const profile::Site& site) { add({"exit", "return", site.record, site.opline}); }

size_t traceLength() { return std::min<size_t>(request().traceSteps, thisThread->trace.size()); }

void describeTraceEntry(size_t index, fmt::appender out) {
  const std::vector<TraceStep>& ring = thisThread->trace;
  const TraceStep& step = ring[(request().traceSteps - traceLength() + index) % ring.size()];
  fmt::format_to(out, "{} ", step.what);
  if (const zend_op_array* code = step.record->code) {
    zend::appendNameOf(*code, out);
    const uint32_t line =
        step.opline < code->last ? code->opcodes[step.opline].lineno : code->line_start;
    fmt::format_to(out, " {}:{}", zend::view(code->filename), line);
  } else {
    fmt::format_to(out, "{{freed}}");
  }
  if (step.why != nullptr) fmt::format_to(out, " ({})", step.why);
}

}  // namespace tusk::jit
