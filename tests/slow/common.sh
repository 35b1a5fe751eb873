# shellcheck shell=bash disable=SC2034
# What the slow checks share: a scratch directory, the counts, and PHP's command lines.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

slow=$root/tests/slow
jobs=${TUSK_JOBS:-$(nproc)}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
passed=0 failed=0
system=$(system_version)

# Counts the command's status as one test, and shows its last words if it fails.
check() {
  local title=$1
  shift
  if "$@" >"$scratch/check.txt" 2>&1; then
    passed=$((passed + 1))
    echo "ok   $title"
  else
    failed=$((failed + 1))
    echo "FAIL $title"
    tail -n 30 "$scratch/check.txt" | sed 's/^/     /'
  fi
}

finish() {
  echo "$passed passed, $failed failed"
  ((passed > 0 && failed == 0))
}

# Prints the oldest build of a package that Debian still has, unless that is the installed one.
older_release() {
  local oldest
  oldest=$(apt-cache madison "$1" | awk '{print $3}' | sort -V | head -n 1)
  [[ -n $oldest && $oldest != "$(dpkg-query --show --showformat='${Version}' "$1")" ]] && echo "$oldest"
}

# stops_at_memory_limit EXTENSION PHP: patch releases of 8.2 differ in how they raise that error.
stops_at_memory_limit() {
  "$2" -n -d "zend_extension=$1" -d memory_limit=32M -d tusk.log=/dev/stdout \
    "$root/../shared/faults/processes/patch_release_memory_limit.php" 2000000 2>&1 | tee "$scratch/limit" || true
  grep -q 'Allowed memory size' "$scratch/limit" && grep -q 'peak 3[0-9]M' "$scratch/limit" &&
    grep -q '^entered' "$scratch/limit"
}

# run_php VERSION SETTINGS ARGUMENT... loads Tusk only if there are settings for it, and then fails
# unless compiled code ran.
run_php() {
  local version=$1 setting status=0 settings loading
  local options=(-d include_path=.:/usr/share/php -d memory_limit=1G -d opcache.jit=disable)
  read -ra settings <<<"$2"
  read -ra loading <<<"$(opcache_options "$build/$version/php")"
  shift 2
  if [[ ${settings[*]} == *tusk.* ]]; then
    options+=(-d "zend_extension=$build/$version/tusk.so" -d "tusk.log=$scratch/tusk.log")
  fi
  for setting in "${settings[@]}"; do options+=(-d "$setting"); done
  : >"$scratch/tusk.log"
  timeout 600 "$build/$version/php" "${loading[@]}" "${options[@]}" "$@" || status=$?
  if [[ ${settings[*]} == *tusk.* ]] && ! grep -aq '^entered [1-9]' "$scratch/tusk.log"; then
    echo "no compiled code ran"
    return 1
  fi
  return "$status"
}
