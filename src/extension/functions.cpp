#include "extension/functions.h"

#include <SAPI.h>

#include <ranges>

#include "extension/ini.h"
#include "extension/metrics.h"
#include "extension/status.h"
#include "extension/thread.h"
#include "insight/dumping.h"
#include "jit/backlog.h"
#include "jit/function_pattern.h"
#include "jit/jump_start.h"
#include "jit/selection.h"
#include "jit/standing.h"

extern "C" {
#include <ext/spl/spl_exceptions.h>
}

namespace tusk::extension {
namespace {

decltype(zend_ini_entry::on_modify) earlierOnDisable = nullptr;

// As opcache decides it, whether or not that is loaded.
bool isRestricted() {
  constexpr char kName[] = "opcache.restrict_api";
  char* allowed = nullptr;
  if (iniEntry(kName) == nullptr) cfg_get_string(kName, &allowed);
  const std::string_view prefix = allowed != nullptr ? allowed : iniText(kName);
  const char* script = SG(request_info).path_translated;
  return !std::string_view{script != nullptr ? script : ""}.starts_with(prefix);
}

bool warnsIfRestricted() {
  if (!isRestricted()) return false;
  php_error_docref(nullptr, E_WARNING, "Tusk's functions are restricted by opcache.restrict_api");
  return true;
}

bool warnsIfUnableToSwitch() {
  if (warnsIfRestricted()) return true;
  if (!jit::isReady())
    php_error_docref(nullptr, E_WARNING, "Tusk is off, as %s", reasonForBeingOff().data());
  return !jit::isReady();
}

void returnScratchText(zval* return_value) {
  RETVAL_STRINGL(thisThread->scratchText.data(), thisThread->scratchText.size());
  std::string{}.swap(thisThread->scratchText);
}

ZEND_FUNCTION(status) {
  ZEND_PARSE_PARAMETERS_NONE();
  if (warnsIfRestricted()) RETURN_FALSE;
  describeStatus(*return_value);
}

ZEND_FUNCTION(metrics) {
  ZEND_PARSE_PARAMETERS_NONE();
  if (warnsIfRestricted()) RETURN_FALSE;
  zval status;
  describeStatus(status);
  thisThread->scratchText = metricsOf(status);
  zval_ptr_dtor(&status);
  returnScratchText(return_value);
}

ZEND_FUNCTION(dump) {
  ZEND_PARSE_PARAMETERS_NONE();
  if (warnsIfRestricted()) RETURN_FALSE;
  thisThread->scratchText = dumpAsJson();
  returnScratchText(return_value);
}

ZEND_FUNCTION(save_profile) {
  char* path = nullptr;
  size_t length = 0;
  if (zend_parse_parameters(ZEND_NUM_ARGS(), "p", &path, &length) != SUCCESS) RETURN_THROWS();
  std::string& refusal = thisThread->scratchText;
  if (isRestricted()) {
    refusal = "opcache.restrict_api does not allow it";
  } else if (!reasonForBeingOff().empty()) {
    (refusal = "Tusk is off, as ") += reasonForBeingOff();
  } else if (php_check_open_basedir_ex(path, 0) != 0) {
    refusal = "open_basedir does not allow it";
  } else {
    try {
      jit::saveProfile(zend::absolutePath(path));
      RETURN_NULL();
    } catch (const std::runtime_error& error) {
      refusal = error.what();
    }
  }
  zend_throw_exception_ex(spl_ce_RuntimeException, 0, "Tusk cannot save a profile to %s: %s", path,
                          refusal.c_str());
}

bool switchTo(bool isOn) {
  if (warnsIfUnableToSwitch()) return false;
  jit::server.controls->isDisabled = !isOn;
  jit::reconsiderStanding();
  return true;
}

ZEND_FUNCTION(enable) {
  ZEND_PARSE_PARAMETERS_NONE();
  RETURN_BOOL(switchTo(true));
}

ZEND_FUNCTION(disable) {
  ZEND_PARSE_PARAMETERS_NONE();
  RETURN_BOOL(switchTo(false));
}

// Returns what went wrong, and then has added nothing that it could not read.
std::string addExclusions(std::span<const zval> lists) {
  std::vector<std::string> items;
  for (const zval& list : lists)
    std::ranges::move(jit::splitList(zend::view(Z_STR(list))), std::back_inserter(items));
  for (const std::string& item : items) {
    if (item.size() > decltype(jit::AddedExclusion::item)::kLimit) return "an item is too long";
    if (item.find('\0') != std::string::npos || !jit::FunctionPattern::parse(item))
      return "cannot read \"" + item + "\": " + jit::FunctionPattern::kAdvice;
  }
  const bool fits = std::ranges::all_of(items, jit::addExclusion);
  jit::forgetBacklog();
  for (jit::Store* store : {jit::thisThread->uncached, jit::server.shared}) {
    if (store->cache->isShared() && !jit::hasJoined()) continue;
    jit::applyExclusions(*store, jit::Lease{store->cache->lease});
  }
  return fits ? "" : "there is no room for more exclusions; move them to tusk.exclude and reload";
}

ZEND_FUNCTION(exclude) {
  zval* arguments = nullptr;
  int count = 0;
  if (zend_parse_parameters(ZEND_NUM_ARGS(), "+", &arguments, &count) != SUCCESS) RETURN_THROWS();
  for (int index = 0; index < count; ++index) {
    zend_string* text = nullptr;
    if (zend_parse_arg_str(&arguments[index], &text, false, index + 1)) continue;
    zend_argument_type_error(index + 1, "must be of type string, %s given",
                             zend_zval_type_name(&arguments[index]));
    RETURN_THROWS();
  }
  if (warnsIfUnableToSwitch()) RETURN_FALSE;
  thisThread->scratchText = addExclusions({arguments, static_cast<size_t>(count)});
  RETVAL_BOOL(thisThread->scratchText.empty());
  if (!thisThread->scratchText.empty())
    php_error_docref(nullptr, E_WARNING, "%s", thisThread->scratchText.c_str());
}

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_MASK_EX(kStatusSignature, 0, 0, MAY_BE_ARRAY | MAY_BE_FALSE)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_MASK_EX(kTextSignature, 0, 0, MAY_BE_STRING | MAY_BE_FALSE)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(kSaveProfileSignature, 0, 1, IS_VOID, 0)
ZEND_ARG_TYPE_INFO(0, path, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(kSwitchSignature, 0, 0, _IS_BOOL, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(kExcludeSignature, 0, 1, _IS_BOOL, 0)
ZEND_ARG_TYPE_INFO(0, items, IS_STRING, 0)
ZEND_ARG_VARIADIC_TYPE_INFO(0, more, IS_STRING, 0)
ZEND_END_ARG_INFO()

void removeListedFunctions(std::string list) {
  zend_str_tolower(list.data(), list.size());
  std::ranges::replace(list, ' ', ',');
  for (const std::string& item : jit::splitList(list)) {
    const char* name = item.c_str() + (item.starts_with('\\') ? 1 : 0);
    if (std::string_view{name}.starts_with("tusk\\")) zend_disable_functions(name);
  }
}

// Only FPM removes functions for a pool, and only between requests.
ZEND_INI_MH(onDisable) {
  if (new_value != nullptr && !EG(active) && stage == ZEND_INI_STAGE_ACTIVATE)
    removeListedFunctions(ZSTR_VAL(new_value));
  if (earlierOnDisable == nullptr) return SUCCESS;
  return earlierOnDisable(entry, new_value, mh_arg1, mh_arg2, mh_arg3, stage);
}

}  // namespace

// clang-format off
const zend_function_entry kFunctions[] = {
    ZEND_NS_FE("Tusk", status, kStatusSignature)
    ZEND_NS_FE("Tusk", metrics, kTextSignature)
    ZEND_NS_FE("Tusk", dump, kTextSignature)
    ZEND_NS_FE("Tusk", save_profile, kSaveProfileSignature)
    ZEND_NS_FE("Tusk", enable, kSwitchSignature)
    ZEND_NS_FE("Tusk", disable, kSwitchSignature)
    ZEND_NS_FE("Tusk", exclude, kExcludeSignature)
    ZEND_FE_END};
// clang-format on

void heedDisabledFunctions() {
  removeListedFunctions(std::string{iniText("disable_functions")});
  if (std::string_view{sapi_module.name} != "fpm-fcgi") return;
  earlierOnDisable = std::exchange(iniEntry("disable_functions")->on_modify, onDisable);
}

std::string dumpAsJson() {
  return dump::toJson(insight::makeDump(jit::makeViewer(), jit::hasJoined()));
}

}  // namespace tusk::extension
