#pragma once

#include "jit/jit.h"

// Saving the profiles of this process, and starting from those of an earlier one. A function that
// has a saved profile skips profiling, and is optimised at its first entry.
namespace tusk::jit {

// Throws saved_profile::Error.
void saveProfile(const std::string& path);

// Before any worker is forked. A file that cannot be used leaves a line in PHP's error log.
void loadProfile(const std::string& path);

void unloadProfile();

// For a record that is new or has been reset: brings its sites forward, if it has a saved profile.
void matchSavedProfile(profile::FunctionRecord& record);
// Under the lease: gives the site's function and its callees their saved profiles. Returns true,
// with a new countdown, if it is better to wait until more of the classes in them are loaded.
bool waitsForSavedProfile(profile::Site& site);
// Such code was made from a complete profile, and lies in the order of its first calls, so
// retranslate-all leaves it alone.
bool isFromSavedProfile(const profile::Site& site);

// At the end of a request, while it still has its classes.
void learnSavedNames();
// For when the store's records are dropped.
void forgetSavedNames(const Store& store);

}  // namespace tusk::jit
