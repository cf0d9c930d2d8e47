name: build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          # The last one builds.
          java-version: |
            8
            11
            25
            17
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq valgrind
      - name: Allow the noexec test its own mount namespace
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: ./dev lint
      - run: ./dev test jvmTest phoenixTest containerTest

  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: |
            build/natives
            build/release

  platform:
    needs: release
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: build
      - name: Load the library and decode the golden vectors
        run: ./gradlew -Pnatives=build/natives :cellguard:test
      # An HBase server on Windows needs Hadoop's winutils.
      - name: Store large values in HBase
        if: runner.os != 'Windows'
        run: ./gradlew -Pnatives=build/natives releaseTest
      - name: Do both on musl
        if: runner.os == 'Linux'
        run: >
          docker run --rm --volume "$PWD:/checkout" --workdir /checkout eclipse-temurin:21-jdk-alpine
          sh -c 'apk add bash coreutils && ./gradlew -Pnatives=build/natives :cellguard:test --rerun releaseTest'
