#!/bin/bash
# Builds the library for Windows, and runs its checks under Wine. With `all`, it builds everything, compares the
# programs with Linux's, and leaves a zip in build/windows. `./dev test windows` installs the tools and calls this.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ $* =~ ^(all)?$ ]] || { echo "the only option is all" >&2 && exit 2; }
# shellcheck source=/dev/null
source tests/cross/build.sh

sources=(fmtlib asmjit googletest)
targets=(cross-conform test-windows)
host_targets=(verso-bake)
options=("-DVERSO_"{CLI,COMPILER}"=OFF" -DVERSO_INSTRUCTION_SETS=AVX2)
if (($#)); then
    sources+=(zlib libspng libdeflate libjpeg-turbo libwebp libzstd imath openexr simdjson utf8proc meshoptimizer draco
        spirv-cross glslang spirv-tools glfw3)
    targets+=(all)
    host_targets+=(verso)
    options=("-DVERSO_"{CLI,COMPILER}"=ON" -UVERSO_INSTRUCTION_SETS)
fi

tools/cross/libraries.sh cmake/windows.cmake "${VERSO_TOOLS:?}/windows" "${sources[@]}"
cmake --build build/release --target "${host_targets[@]}"
configure_for windows -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "${options[@]}"
tests/cross/with_wine.sh cmake --build build/windows --target "${targets[@]}" # The build runs one program of its own.

tests/cross/with_wine.sh bash -ec 'cd build/windows/bin
    wine test-windows.exe --gtest_brief=1
    wine cross-conform.exe soft
    wine cross-conform.exe vulkan'
(($#)) || exit 0

(cd build/windows && cpack)
tests/cross/with_wine.sh /usr/bin/python3 -m pytest -v -p no:cacheprovider tests/cross/test_zip.py
