#pragma once

#include <functional>

#include "profile/function_record.h"
#include "profile/viewer.h"
#include "saved_profile/model.h"

// Between a function's profile and its saved form, which has names in place of pointers.
namespace tusk::profile {

// The site's key in saved_profile::Function::sites.
uint32_t savedKeyOf(const Site& site);

// The record has a profile, and all that this points to is alive.
saved_profile::Function toSaved(const FunctionRecord& record, Viewer& viewer);

// Its result is empty if there is no such thing.
using TargetFinder = std::function<Target(const saved_profile::Target&)>;

// Fills an empty profile of the record's function. Leaves out what does not fit that function.
void fillFromSaved(const FunctionRecord& record, FunctionProfile& profile,
                   const saved_profile::Function& saved, const TargetFinder& find);

}  // namespace tusk::profile
