# shellcheck shell=bash
# ./dev release: cross-builds the native libraries, and publishes the jars into build/release.

# Each directory of the jar, and its Rust target. A suffix names the oldest glibc to run on.
declare -ra platforms=(
  linux-x86_64=x86_64-unknown-linux-gnu.2.17
  linux-aarch64=aarch64-unknown-linux-gnu.2.17
  linux-x86_64-musl=x86_64-unknown-linux-musl
  linux-aarch64-musl=aarch64-unknown-linux-musl
  macos-aarch64=aarch64-apple-darwin
  macos-x86_64=x86_64-apple-darwin
  windows-x86_64=x86_64-pc-windows-gnullvm
)

# cross_build PLATFORM TARGET: leaves the library in build/natives/PLATFORM.
cross_build() (
  local triple=${2%%.*} library=libcellguard.so output=target/cross
  export RUSTFLAGS="--remap-path-prefix=$HOME=~"
  case $1 in
    # musl targets link statically by default, which rules out a shared library.
    *-musl) RUSTFLAGS+=" -C target-feature=-crt-static" ;;
    macos-*) library=libcellguard.dylib ;;
    windows-*) library=cellguard.dll ;;
  esac
  if ! [[ -d $(rustc --print target-libdir --target "$triple") ]]; then
    export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind
    # Build scripts watch that variable, so a shared directory would be rebuilt at every switch.
    output=target/cross-std
  fi
  echo "dev: building for $1" >&2
  cargo zigbuild --release --locked --quiet --package cellguard-jni --target "$2" --target-dir $output
  mkdir -p "build/natives/$1"
  cp "$output/$triple/release/$library" "build/natives/$1"
)

# Prints the web address of the repository that this checkout came from, without any login.
project_url() {
  { git remote get-url origin 2>/dev/null || true; } |
    sed -nE -e 's#\.git$##' -e 's#^git@([^:]+):#https://\1/#' -e 's#^https://([^/]*@)?#https://#p'
}

release() {
  local platform url
  cd "$root" || exit
  find_cross_tools
  rm -rf build/natives build/release
  for platform in "${platforms[@]}"; do
    cross_build "${platform%=*}" "${platform#*=}"
  done
  url=${CELLGUARD_URL:-$(project_url)}
  [[ $url ]] || echo "dev: the POMs will have no url or scm; set CELLGUARD_URL to add them" >&2
  run_gradle --quiet -Pnatives=build/natives -Prepository=build/release -PprojectUrl="$url" \
    publish "$@"
  find build/release -name '*.jar' -o -name '*.pom' | sort
}
