# shellcheck shell=bash
# Paths, packages and counting, for the scripts that source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# TUSK_BUILD names another build directory, for every script and tool.
build=$(realpath -m "${TUSK_BUILD:-$root/build}")
# Outside the clone, so that every clone shares one download.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tusk
readonly KNOWN_VERSIONS=(8.2 8.3 8.4 8.4-zts 8.5)
# The distribution's own PHP, which also runs the project's tools. Packages without a version in their
# names, such as php-cli and php-fpm, bring its parts.
readonly SYSTEM_PHP=/usr/bin/php.default

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

contains() {
  local wanted=$1
  shift
  [[ " $* " == *" $wanted "* ]]
}

# tally COMMAND... runs a suite, and adds the counts of its last line to $passed and $failed. If it fails
# without counting a failure, or has no such line, that is one failure.
tally() {
  local output status=0 failures=1
  output=$(mktemp)
  "$@" | tee "$output" || status=$?
  if [[ $(tail -n 1 "$output") =~ ([0-9]+)\ passed,\ ([0-9]+)\ failed ]]; then
    passed=$((passed + BASH_REMATCH[1])) failures=${BASH_REMATCH[2]}
  fi
  failed=$((failed + (status != 0 && failures == 0 ? 1 : failures)))
  rm "$output"
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  local package missing=()
  command -v dpkg-query >/dev/null || fail "this script needs Debian's packages: $*"
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  as_root "${apt[@]}" update </dev/null >&2
  as_root "${apt[@]}" install --no-install-recommends "${missing[@]}" </dev/null >&2
}

# configure DIRECTORY OPTION... runs CMake only when its options change: Ninja notices everything else.
configure() {
  local directory=$1 options=("${@:2}") stamp=$1/cmake-options IFS=$'\n'
  [[ -f $directory/build.ninja && -f $stamp && $(<"$stamp") == "${options[*]}" ]] && return 0
  cmake -S "$root" -B "$directory" -G Ninja --log-level=WARNING "${options[@]}"
  echo "${options[*]}" >"$stamp"
}

# Prints the version of the system's PHP: 8.2 on Debian 12, and 8.4 on Debian 13.
system_version() {
  local binary
  [[ -x $SYSTEM_PHP ]] || install_packages php-cli
  binary=$(readlink -e "$SYSTEM_PHP") || fail "$SYSTEM_PHP is missing: install php-cli"
  echo "${binary##*/php}"
}

# Prints the name of the build that runs under an emulator: the system's PHP, but for AArch64.
emulated_version() {
  echo "$(system_version)-aarch64"
}

# opcache_options PHP [OPTION]... prints the option that loads opcache, unless that PHP has it anyway.
opcache_options() {
  "$@" -r 'echo extension_loaded("Zend OPcache") ? "" : "-dzend_extension=opcache";'
}

# Prints the PHP versions that scripts/build has set up, one a line.
built_versions() {
  local version
  for version in "${KNOWN_VERSIONS[@]}"; do
    if [[ -x $build/$version/php ]]; then echo "$version"; fi
  done
}

# Prints the PHP versions to test: those in TUSK_PHP, or else all that are built.
tested_versions() {
  if [[ -n ${TUSK_PHP:-} ]]; then xargs -n 1 <<<"$TUSK_PHP"; else built_versions; fi
}

# unpack_packages NAME PACKAGE... prints a directory of the cache that holds the files of those Debian
# packages. Unlike installing, this starts no service and switches no PHP extension on.
unpack_packages() {
  local directory=$cache/$1 scratch
  shift
  if [[ ! -d $directory ]]; then
    mkdir -p "$cache"
    scratch=$(mktemp -d "$cache/download.XXXXXX")
    (
      cd "$scratch" || exit
      apt-get -qq download "$@" || { as_root apt-get -qq update && apt-get -qq download "$@"; } || exit
      for archive in *.deb; do dpkg-deb --extract "$archive" files || exit; done
      [[ -d $directory ]] || mv -T files "$directory"
    ) >"$scratch/log" 2>&1 || cat "$scratch/log" >&2
    rm -rf "$scratch"
  fi
  [[ -d $directory ]] || fail "cannot download $*"
  echo "$directory"
}

# prepare_own_apt TYPE RELEASE [OPTION]... sets the array `apt` to an apt-get that keeps an index of its own in
# the current directory, for the configured mirror. So the system's stays as it is.
prepare_own_apt() {
  local mirror
  mirror=$(debian_mirror)
  apt=(apt-get -qq -o "Dir::Etc::sourcelist=$PWD/sources.list" -o Dir::Etc::sourceparts=-
    -o "Dir::State::lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)" "${@:3}")
  mkdir -p lists/partial
  echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >sources.list
  "${apt[@]}" update
}

# download_source RELEASE PACKAGE puts a source package of Debian's into the current directory.
download_source() {
  local apt
  prepare_own_apt deb-src "$1"
  "${apt[@]}" source --download-only --only-source "$2"
}

# The corpus is written for the libraries of one release, such as its Symfony 5 and PHPUnit 9.
can_run_corpus() {
  grep -qx VERSION_CODENAME=bookworm /etc/os-release
}

debian_mirror() {
  # shellcheck disable=SC2016 # The variable is apt's.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sort -u | grep -m 1 . ||
    fail "apt knows no mirror of Debian: run apt-get update"
}

# Prints the path of Debian's xdebug.so for the system's PHP. The package is only unpacked, because
# installing it would switch Xdebug on for every PHP program on the machine.
fetch_xdebug() {
  local directory
  directory=$(unpack_packages xdebug "php$(system_version)-xdebug") && find "$directory" -name xdebug.so
}

# Prints a directory with Debian 12's pcov, Tideways, uopz and Excimer for the system's PHP; elsewhere, nothing.
fetch_neighbours() {
  if [[ $(system_version) == 8.2 ]]; then unpack_packages extensions php8.2-{pcov,tideways,uopz} php-excimer; fi
}
