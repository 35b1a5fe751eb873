#include <cstdlib>

#include "saved_profile/merge.h"
#include "saved_profile/text.h"

// Any text is refused with an Error, or else survives printing, and merging with itself.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace tusk::saved_profile;
  Profile profile;
  try {
    profile = parse({data, size});
  } catch (const Error&) {
    return 0;
  }
  const std::string text = print(profile);
  const Profile again = parse(text);
  if (print(again) != text) std::abort();
  merge(profile, again);
  parse(print(profile));
  return 0;
}
