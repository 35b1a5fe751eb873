#include "translate/driver/inlining.h"

#include "translate/driver/control_flow.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"

namespace tusk::translate {
namespace {

constexpr int kDepthLimit = 6;
// A callee this small is smaller than the call.
constexpr uint32_t kTinySize = 10;
constexpr uint32_t kWarmSize = 16;
constexpr uint32_t kHotSize = 70;
// Inlining stops once the translation has this many oplines, but for tiny callees. Five times as
// much doubles an application's code and compile time, and is no faster.
constexpr uint32_t kBudget = 160;
// Calls in one request after which a callee surely has a profile, and a new version pays.
constexpr int64_t kCallsToOutgrow = 300'000;
constexpr int64_t kMostOutgrownExits = 30'000;
constexpr uint8_t kMostOutgrownVersions = 6;
constexpr const char* kNotProfiled = "it has not been profiled";

// The oplines that a translation would take in, leaving out those that cost nothing when inlined.
uint32_t reachedSize(const profile::FunctionSnapshot& function) {
  uint32_t size = 0;
  for (uint32_t index = zend::bodyStartOf(function.code); index < function.code.last; ++index) {
    const zend_op& op = function.code.opcodes[index];
    if (function.oplines[index].count > 0 && !zend::sendsArgument(op))
      size += zend::endsCall(op) ? 4 : 1;
  }
  return size;
}

const char* refusalOf(const Env& env, const Frame& callee, double share) {
  const zend_op_array& code = callee.signature->op_array;
  const profile::FunctionRecord& record = *profile::recordOf(code);
  const profile::FunctionSnapshot* function = env.job.snapshot.find(record);
  const double scale = env.job.options.inliningScale;
  if (!env.job.options.inlining || env.job.troublesome.contains(env.op)) return "inlining is off";
  if (function == nullptr && env.job.snapshot.hasLeftOut(record)) return "it is too large";
  if (function == nullptr || function->oplines[zend::bodyStartOf(code)].count == 0)
    return kNotProfiled;
  if (callee.passed < code.required_num_args) return "arguments are missing";
  if ((code.fn_flags & ZEND_ACC_RETURN_REFERENCE) != 0) return "it returns by reference";
  int depth = 0;
  int recursions = 0;
  for (const Activation* outer = env.activation; outer != nullptr; outer = outer->caller) {
    ++depth;
    recursions += &outer->function == function ? 1 : 0;
  }
  if (depth > kDepthLimit) return "the calls are nested too deeply";
  if (recursions > 1) return "it is recursive";
  const double size = reachedSize(*function) / scale;
  const double weight = env.b.block()->weight * share;
  if (env.b.block()->cold || (weight < 0.02 && size > kTinySize)) return "the call is rare";
  if (size > (weight >= 2 && recursions == 0 ? kHotSize : weight >= 0.2 ? kWarmSize : kTinySize))
    return "it is too large";
  if (env.translatedOplines / scale > (size > kTinySize ? kBudget : 3 * kBudget))
    return "the caller has grown too large";
  const bool isDynamic = zend::hasDynamicScope(code) || zend::includesCode(code);
  return isDynamic ? "it reaches its variables by name" : nullptr;
}

// Functions are profiled one by one, as the account allows, so a caller often comes first.
void outgrowWhenHot(Env& env, const zend_op_array& callee) {
  const Job& job = env.job;
  Builder& b = env.b;
  if (!job.options.mayOutgrow || job.version > kMostOutgrownVersions || b.block()->cold ||
      callee.last > kHotSize || profile::recordOf(callee)->isExcluded)
    return;
  const GlobalField counter = wordFor(env, runtime::Key{&kCallsToOutgrow}
                                               .about(env.admit(&job.record))
                                               .numbered(job.start << CHAR_BIT | job.version));
  Instr* calls = b.add(b.load(counter), 1);
  b.store(counter, calls);
  // The exits end again, since there may be no room for a new version.
  env.exitUnless(b.compare(Cond::AboveEq, b.add(calls, -kCallsToOutgrow), kMostOutgrownExits),
                 ExitReason::Outgrown);
}

}  // namespace

profile::Snapshot snapshotFor(const profile::FunctionRecord& record, const Options& options) {
  const auto scaled = [&](uint32_t size) {
    return static_cast<uint32_t>(size * options.inliningScale);
  };
  return {record, {scaled(kWarmSize), scaled(kHotSize), options.inlining ? kDepthLimit : 0U}};
}

bool shouldInline(Env& env, const Frame& callee, double share) {
  if (env.isTracelet() || !env.b.reachable()) return false;
  const char* refusal = refusalOf(env, callee, share);
  env.report.inlining.push_back(
      {{&env.code(), env.activation->indexOf(*env.op)}, &callee.signature->op_array, refusal});
  if (refusal == kNotProfiled) outgrowWhenHot(env, callee.signature->op_array);
  return refusal == nullptr;
}

void inlineCall(Env& env) {
  StackEntry& entry = env.state.stack.back();
  Frame& frame = env.frames.emplace_back(*entry.frame);
  const profile::FunctionSnapshot& function =
      *env.job.snapshot.find(*profile::recordOf(*frame.signature));
  const zend_op_array& code = function.code;
  frame.locals = code.last_var;
  entry.frame = &frame;
  entry.phase = StackEntry::Phase::Running;

  const zend_op& call = *env.op;
  const profile::OplineSnapshot& seen = *env.profile;
  Activation callee{function, static_cast<uint32_t>(env.state.stack.size() - 1), env.activation};
  callee.graph = &env.graphs.try_emplace(code.opcodes, code).first->second;
  Activation* caller = std::exchange(env.activation, &callee);
  clearLocals(env);
  translateRegion(env, 0);

  env.activation = caller;
  env.merge(callee.returns);
  if (!env.b.reachable()) {
    env.op = &call;
    return;
  }
  env.beginOpline(call, seen);
  // A fatal error would otherwise look at the frame that is gone.
  if (env.state.highestCurrent >= callee.depth) restoreCurrentFrame(env);
}

}  // namespace tusk::translate
