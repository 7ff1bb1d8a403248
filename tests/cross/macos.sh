#!/bin/bash
# Compiles and links the library and its checks for macOS on Arm. Nothing here can run them. `./dev test macos` installs
# the tools and calls this.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=/dev/null
source tests/cross/build.sh
export PATH=$PATH:${VERSO_TOOLS:?}/zig/bin

tools/cross/libraries.sh cmake/macos.cmake "$VERSO_TOOLS/macos" fmtlib asmjit
cmake --build build/release --target verso-bake verso-bake-built-ins
configure_for macos -DVERSO_{CLI,COMPILER}=OFF "-DVERSO_BAKE_BUILT_INS=$PWD/build/release/src/kit/verso-bake-built-ins" \
    -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG # What never runs needs no optimizing.
cmake --build build/macos --target cross-conform

# The linker has found every symbol, and in the system's own library alone.
llvm-objdump-19 --macho --private-header build/macos/package/libverso.dylib | grep 'ARM64.*DYLIB.*NOUNDEFS'
needed=$(llvm-objdump-19 --macho --dylibs-used build/macos/package/libverso.dylib | awk 'NR > 1 && !/libverso/ { print $1 }')
[[ $needed == /usr/lib/libSystem.B.dylib ]] || { echo "libverso.dylib needs $needed" >&2 && exit 1; }
