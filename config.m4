dnl For phpize, PIE and Docker's PHP images. CMake does the building: see packaging/Makefile.frag.

PHP_ARG_ENABLE([tusk],
  [whether to enable Tusk],
  [AS_HELP_STRING([--enable-tusk], [Build the Tusk JIT])],
  [yes])

if test "$PHP_TUSK" != "no"; then
  AC_PATH_PROG([CMAKE], [cmake])
  test -n "$CMAKE" || AC_MSG_ERROR([Tusk needs CMake; docs/install.md lists what else it needs])
  "$CMAKE" -S "$abs_srcdir" -B cmake-build -G Ninja "-DTUSK_PHP_CONFIGS=$PHP_CONFIG" ||
    AC_MSG_ERROR([CMake has failed; docs/install.md lists what Tusk needs])

  PHP_ZEND_EX='$(phplibdir)/tusk.so'
  TUSK_PHP_NAME=$("$PHP_CONFIG" --version | cut -d . -f 1,2)
  if grep -q 'define ZTS 1' "$("$PHP_CONFIG" --include-dir)/main/php_config.h"; then
    TUSK_PHP_NAME=$TUSK_PHP_NAME-zts
  fi
  PHP_ADD_BUILD_DIR([modules])
  PHP_SUBST([CMAKE])
  PHP_SUBST([TUSK_PHP_NAME])
  PHP_ADD_MAKEFILE_FRAGMENT([$abs_srcdir/packaging/Makefile.frag], [.], [.])
fi
