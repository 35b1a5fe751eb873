#include "profile/viewer.h"

#include "zend/builtins.h"
#include "zend/oplines.h"

namespace tusk::profile {

bool Viewer::maySee(const zend_op_array& code, zend::Origin origin, bool isShared) {
  const std::string_view file = zend::view(code.filename);
  return isServer_ && isShared ? files.mayKnow(file, origin) : files.mayKnowOwn(file);
}

bool Viewer::maySee(const FunctionRecord& record) {
  return record.code != nullptr && maySee(*record.code, record.origin, record.cache->isShared());
}

// Whoever has run the owner had its root, so here the path is enough.
bool Viewer::maySeeFile(const FunctionRecord& owner, const zend_string* file) {
  return isServer_ && owner.cache->isShared() ? files.mayKnow(zend::view(file))
                                              : files.mayKnowOwn(zend::view(file));
}

bool Viewer::maySee(const FunctionRecord& owner, const zend_class_entry& ce) {
  for (zend::Class each = &ce; each != nullptr; each = each->parent) {
    if (each->type == ZEND_USER_CLASS && !maySeeFile(owner, each->info.user.filename)) return false;
  }
  return true;
}

bool Viewer::maySeeClass(const FunctionRecord& owner, const void* target) {
  return target == &kNoScope || maySee(owner, *static_cast<zend::Class>(target));
}

bool Viewer::maySeeCallee(const FunctionRecord& owner, const void* target) {
  if (zend::isDisputed(target)) return false;
  const Callee callee = Callee::from(target);
  if (callee.function == nullptr) return maySee(*callee.record);
  const zend_function& function = *callee.function;
  return (function.common.scope == nullptr || maySee(owner, *function.common.scope)) &&
         (function.type == ZEND_INTERNAL_FUNCTION || maySeeFile(owner, function.op_array.filename));
}

Targets Viewer::visibleClasses(const FunctionRecord& owner, const Targets& classes) {
  return classes.keeping([&](const void* target) { return maySeeClass(owner, target); });
}

Targets Viewer::visibleCallees(const FunctionRecord& owner, const Targets& callees) {
  return callees.keeping([&](const void* target) { return maySeeCallee(owner, target); });
}

bool Viewer::maySeeAllTargetsOf(const FunctionRecord& record) {
  const FunctionProfile* seen = record.profile;
  if (seen == nullptr) return true;
  const auto areVisible = [&](const Targets targets, bool areCallees) {
    return std::ranges::all_of(targets.known(), [&](const Targets::Entry& entry) {
      return areCallees ? zend::isDisputed(entry.target) || maySeeCallee(record, entry.target)
                        : maySeeClass(record, entry.target);
    });
  };
  for (uint32_t index = 0; index < record.code->last; ++index) {
    if (!areVisible(seen->oplines[index].targetsOrNone(), zend::endsCall(record.oplines[index])))
      return false;
  }
  return areVisible(seen->scopes, false);
}

}  // namespace tusk::profile
