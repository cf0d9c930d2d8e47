# shellcheck shell=bash
# Finds the tools that ./dev needs. What is missing goes into the user's cache directory, where
# every checkout shares it; nothing else on the machine is changed.

declare -r tools="${XDG_CACHE_HOME:-$HOME/.cache}/cellguard"
declare gradle

have() { command -v "$1" >/dev/null; }

fail() {
  echo "dev: $*" >&2
  exit 1
}

# conda_install NAME SPEC...: installs from conda-forge into $tools/NAME, once.
conda_install() {
  local prefix="$tools/$1" conda
  [[ -e $prefix/.complete ]] && return
  conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  echo "dev: installing $1 into $prefix" >&2
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "${@:2}" >&2 && touch "$prefix/.complete"
}

find_jdk() {
  local version
  version=$("${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version 2>&1) || version=
  if ! [[ $version =~ javac\ ([0-9]+) ]] || ((BASH_REMATCH[1] < 17)); then
    conda_install jdk 'openjdk=17' || fail "install JDK 17 or later, or point JAVA_HOME at one"
    export JAVA_HOME="$tools/jdk/lib/jvm"
  fi
  PATH="${JAVA_HOME:+$JAVA_HOME/bin:}$PATH"
}

find_cargo() {
  have cc || fail "install a C compiler (build-essential, or the Xcode command line tools)"
  have cargo || PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
  have cargo && return
  conda_install rust rust || fail "install Rust 1.89 or later, for example from https://rustup.rs"
  PATH="$tools/rust/bin:$PATH"
}

# conda-forge comes first because it is often mirrored where the wrapper's download is blocked.
find_gradle() {
  local version
  version=$(sed -n 's/^distributionUrl=.*gradle-\(.*\)-bin.zip/\1/p' \
    "$root/gradle/wrapper/gradle-wrapper.properties")
  if conda_install "gradle-$version" --no-deps "gradle=$version"; then
    gradle="$tools/gradle-$version/bin/gradle"
  else
    gradle="$root/gradlew"
  fi
}

# Prints the path of the S3 server that the external store is tested on.
find_seaweedfs() {
  command -v weed && return
  conda_install seaweedfs --no-deps 'seaweedfs=4.18' || fail "put SeaweedFS's weed on the PATH"
  echo "$tools/seaweedfs/bin/weed"
}

find_tools() {
  find_jdk
  find_cargo
  find_gradle
}

run_gradle() { "$gradle" --project-dir "$root" "$@"; }
