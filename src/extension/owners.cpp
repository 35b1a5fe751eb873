#include "extension/owners.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>

#include "zend/tables.h"

namespace tusk::extension {
namespace {

constexpr std::pair<std::string_view, std::string_view> kSwitches[] = {
    {"xdebug", "set xdebug.mode=off"},
    {"pcov", "set pcov.enabled=0"},
    {"uopz", "set uopz.disable=1"},
};

const link_map* libraryOf(const void* address) {
  Dl_info symbol;
  void* library = nullptr;
  dladdr1(address, &symbol, &library, RTLD_DL_LINKMAP);
  return static_cast<const link_map*>(library);
}

bool isExtension(const link_map* library) {
  return library != nullptr && library != libraryOf(reinterpret_cast<const void*>(execute_ex));
}

std::string nameOf(const link_map& library) {
  for (const zend_module_entry* module : zend::pointersIn<zend_module_entry>(module_registry)) {
    if (libraryOf(module->name) == &library) return module->name;
  }
  return library.l_name;
}

std::string remedyFor(const std::string& name) {
  const auto* known = std::ranges::find_if(kSwitches, [&](auto row) { return row.first == name; });
  return known != std::end(kSwitches) ? std::string{known->second} : "unload " + name;
}

}  // namespace

std::string blameOwnerOf(const void* address, std::string_view deed) {
  if (const link_map* library = libraryOf(address); isExtension(library)) {
    const std::string name = nameOf(*library);
    return fmt::format("the extension {} {}; {}", name, deed, remedyFor(name));
  }
  if (std::getenv("USE_ZEND_DTRACE") != nullptr)
    return fmt::format("DTrace {}; unset USE_ZEND_DTRACE", deed);
  return fmt::format("a part of this PHP's own binary {}; use a PHP without that", deed);
}

}  // namespace tusk::extension
