#include "extension/owners.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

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

bool imports(const link_map& library, std::string_view function) {
  uintptr_t start = 0;
  size_t size = 0;
  for (const Elf64_Dyn* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) start = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
  }
  // Not every loader relocates the entry.
  if (start < library.l_addr) start += library.l_addr;
  const std::string_view names{reinterpret_cast<const char*>(start), size};
  return names.find(function) != std::string_view::npos;
}

std::string remedyFor(const std::string& name) {
  const auto* known = std::ranges::find_if(kSwitches, [&](auto row) { return row.first == name; });
  return known != std::end(kSwitches) ? std::string{known->second} : "unload " + name;
}

std::string blame(const std::vector<std::string>& names, std::string_view deed) {
  if (names.empty())
    return fmt::format("a part of this PHP's own binary {}; use a PHP without that", deed);
  std::vector<std::string> remedies(names.size());
  std::ranges::transform(names, remedies.begin(), remedyFor);
  return fmt::format("the extension {} {}; {}", fmt::join(names, " or "), deed,
                     fmt::join(remedies, " and "));
}

}  // namespace

std::string blameOwnerOf(const void* address, std::string_view deed) {
  if (const link_map* library = libraryOf(address); isExtension(library))
    return blame({nameOf(*library)}, deed);
  if (std::getenv("USE_ZEND_DTRACE") != nullptr)
    return fmt::format("DTrace {}; unset USE_ZEND_DTRACE", deed);
  return blame({}, deed);
}

std::string blameCallersOf(std::string_view function, std::string_view deed) {
  std::vector<std::string> names;
  for (const zend_module_entry* module : zend::pointersIn<zend_module_entry>(module_registry)) {
    const link_map* library = libraryOf(module->name);
    if (isExtension(library) && imports(*library, function)) names.emplace_back(module->name);
  }
  return blame(names, deed);
}

}  // namespace tusk::extension
