# shellcheck shell=bash
# Builds what the tests of threads need, for scripts that have sourced scripts/common.sh.
# shellcheck disable=SC2154 # $root and $build are that file's.

readonly THREAD_SAFE=8.4-zts
threads=$root/tests/threads

thread_safe_prefix() {
  local php
  php=$(realpath -e "$build/$THREAD_SAFE/php" 2>/dev/null) ||
    fail "PHP $THREAD_SAFE is not built: run scripts/build --all"
  echo "${php%/bin/*}"
}

# compile_with_php OUTPUT ARGUMENT...
compile_with_php() {
  local prefix includes
  prefix=$(thread_safe_prefix)
  read -ra includes < <("$prefix/bin/php-config" --includes)
  g++ -std=c++20 -g1 -Wall -Wextra -Werror "${includes[@]/#-I/-isystem}" -o "$@"
}

# build_programs DIRECTORY [ARGUMENT FOR THE HOST'S COMPILER]...
build_programs() {
  local prefix
  prefix=$(thread_safe_prefix)
  compile_with_php "$1/host" "$threads"/host/*.cpp "${@:2}" -pthread "-L$prefix/lib" "-Wl,-rpath,$prefix/lib" -lphp
  g++ -std=c++20 -Wall -Wextra -Werror -o "$1/deny_write_execute" "$threads/native/deny_write_execute.cpp"
}

# play PROGRAMS [OPTION]... [PATTERN]... runs scenarios with what build_programs has left in that directory.
play() {
  "$SYSTEM_PHP" "$threads/main.php" "--programs=$1" "${@:2}"
}
