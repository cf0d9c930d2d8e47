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

# Prints the path of a Python that has the Thrift client which the gateway is tested with.
find_happybase() {
  local -r version=1.3.0
  local -r venv="$tools/happybase-$version"
  if ! [[ -e $venv/.complete ]]; then
    python3 -m venv "$venv" || fail "the Thrift test needs Python 3 with its venv module"
    "$venv/bin/pip" install --quiet "happybase==$version" >&2
    touch "$venv/.complete"
  fi
  echo "$venv/bin/python"
}

# Names Valgrind for the C test. It has no build for every system, so the test can do without.
find_valgrind() {
  if have valgrind; then
    export CELLGUARD_VALGRIND=valgrind
  else
    echo "dev: Valgrind is not installed, so the C test runs without it" >&2
  fi
}

# java_of VERSION: prints the path of a java of that major version, for the tests to run the jar on.
java_of() {
  local home named="JAVA_HOME_$1_X64"
  for home in "${!named:-}" /usr/lib/jvm/* /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    if [[ -x $home/bin/java ]] && grep -qsE "^JAVA_VERSION=\"(1\.)?$1[.\"]" "$home/release"; then
      echo "$home/bin/java"
      return
    fi
  done
  conda_install "jdk-$1" --no-deps "openjdk=$1" || fail "install JDK $1, and point $named at it"
  echo "$tools/jdk-$1/bin/java"
}

# Puts on the PATH what builds for other platforms: Zig as C compiler and linker, and a Rust that
# has each target's standard library, or the source from which Cargo builds it.
find_cross_tools() {
  local -r rust=1.94.0 zig=0.15.2 zigbuild=0.22.1
  local -r venv="$tools/zig-$zig-$zigbuild"
  if conda_install "cross-rust-$rust" --no-deps {rust,rust-src}="$rust" \
    rust-std-{x86_64,aarch64}-{unknown-linux-gnu,apple-darwin}="$rust"; then
    PATH="$tools/cross-rust-$rust/bin:$PATH"
  else
    have rustup || fail "a release needs rustup, micromamba, mamba or conda"
    export RUSTUP_TOOLCHAIN=$rust
    rustup toolchain install "$rust" --profile minimal --component rust-src >&2
  fi
  if ! [[ -x $venv/bin/cargo-zigbuild ]]; then
    python3 -m venv "$venv" || fail "a release needs Python 3 with its venv module"
    "$venv/bin/pip" install --quiet "ziglang==$zig" "cargo-zigbuild==$zigbuild" >&2
  fi
  PATH="$venv/bin:$PATH"
}

find_tools() {
  find_jdk
  find_cargo
  find_gradle
}

run_gradle() { "$gradle" --project-dir "$root" "$@"; }
