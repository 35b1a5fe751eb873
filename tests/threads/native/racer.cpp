// A zend_extension with a data race, which ThreadSanitizer must find where it would find Tusk's.
#include <php.h>

#include <Zend/zend_extensions.h>

namespace {

volatile int requests;

zend_extension describe() {
  zend_extension extension{};
  extension.name = extension.version = extension.author = extension.copyright = "racer";
  extension.activate = [] { requests = requests + 1; };
  return extension;
}

}  // namespace

extern "C" {
zend_extension_version_info extension_version_info = {ZEND_EXTENSION_API_NO,
                                                      ZEND_EXTENSION_BUILD_ID};
zend_extension zend_extension_entry = describe();
}
