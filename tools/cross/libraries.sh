#!/bin/bash
# usage: libraries.sh TOOLCHAIN_FILE FOLDER SOURCE_PACKAGE...
#
# Fills FOLDER with static libraries for another system, built in the order given from Debian's source packages, and
# with the headers that are the same everywhere. Their notices go in FOLDER/notices. Each is built again only if its
# options change.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
toolchain=$(realpath "$1")
prefix=$(realpath -m "$2")
work=$prefix/work

header_packages=(libhwy-dev libglm-dev libcli11-dev nlohmann-json3-dev spirv-headers libvulkan-dev
    libegl-dev libgles-dev libgl-dev libglfw3-dev)

# Each leaves out its programs and tests, and what Verso does not call.
declare -A options=(
    [asmjit]="ASMJIT_STATIC=ON ASMJIT_NO_BUILDER=ON ASMJIT_NO_COMPILER=ON"
    [draco]="DRACO_JS_GLUE=OFF DRACO_FILESYSTEM_PATH=."
    [fmtlib]="FMT_TEST=OFF FMT_DOC=OFF"
    [glfw3]="BUILD_SHARED_LIBS=ON GLFW_BUILD_EXAMPLES=OFF GLFW_BUILD_TESTS=OFF GLFW_BUILD_DOCS=OFF"
    [glslang]="ENABLE_SPVREMAPPER=OFF ENABLE_HLSL=OFF ENABLE_OPT=OFF ENABLE_CTEST=OFF ENABLE_PCH=OFF"
    [googletest]="BUILD_GMOCK=OFF"
    [imath]="IMATH_INSTALL_PKG_CONFIG=ON"
    [libdeflate]="PACKAGE=libdeflate LIBRARY=deflate FILES=lib/*.c;lib/*/*.c HEADERS=libdeflate.h"
    [libjpeg-turbo]="ENABLE_SHARED=OFF"
    [libspng]="PACKAGE=spng LIBRARY=spng FILES=spng/spng.c HEADERS=spng/spng.h FLAGS=-DSPNG_STATIC REQUIRES=zlib"
    [libwebp]="$(printf 'WEBP_BUILD_%s=OFF ' ANIM_UTILS CWEBP DWEBP GIF2WEBP IMG2WEBP VWEBP WEBPINFO LIBWEBPMUX WEBPMUX EXTRAS)"
    [libzstd]="ZSTD_BUILD_SHARED=OFF ZSTD_BUILD_PROGRAMS=OFF ZSTD_LEGACY_SUPPORT=OFF ZSTD_MULTITHREAD_SUPPORT=OFF"
    [openexr]="OPENEXR_BUILD_TOOLS=OFF OPENEXR_INSTALL_EXAMPLES=OFF OPENEXR_INSTALL_PKG_CONFIG=ON"
    [spirv-cross]="SPIRV_CROSS_CLI=OFF $(printf 'SPIRV_CROSS_ENABLE_%s=OFF ' TESTS HLSL MSL CPP REFLECT C_API UTIL)"
    [spirv-tools]="SPIRV-Headers_SOURCE_DIR=$prefix SPIRV_SKIP_EXECUTABLES=ON SPIRV_SKIP_TESTS=ON SPIRV_WERROR=OFF"
    [zlib]="PACKAGE=zlib LIBRARY=z FILES=*.c HEADERS=zlib.h;zconf.h"
)

declare -A flags=(
    # OpenEXR enables its AVX code only where `long` has 64 bits, and its other code unpacks DWA to other values.
    [openexr]=-DIMF_HAVE_GCC_INLINEASM_X86_64=
    # These take most of the build's time, and run for milliseconds.
    [glslang]=-O1 [spirv-cross]=-O1 [spirv-tools]=-O1
)

copy_headers() {
    local package
    for package in "${header_packages[@]}"; do
        dpkg -L "$package" | sed -En 's#^/usr/((include|share/cmake)/.*\.[a-z][a-z0-9]*)$#\1#p' |
            (cd /usr && xargs cp --parents --update --preserve=timestamps --target-directory "$prefix")
        cp "/usr/share/doc/$package/copyright" "$prefix/notices/$package"
    done
}

# apt asks the machine's own Debian mirror, and keeps its state here, so the system's is untouched.
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists"
    -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")

fetch() {
    if [[ ! -d $work/lists ]]; then
        mkdir -p "$work/lists/partial"
        # shellcheck disable=SC2016 # These are apt's fields.
        apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Component: main' |
            grep -E '/debian(-security)?/ ' | sort -u >"$work/sources.list"
        "${apt[@]}" update
    fi
    mkdir "$work/$1"
    (cd "$work/$1" && "${apt[@]}" source --only-source --download-only "$1" && dpkg-source --no-check -x ./*.dsc source)
}

build() {
    local source=$work/$1/source settings
    read -ra settings <<<"${options[$1]:-}"
    case $1 in
    libdeflate | libspng | zlib) settings+=("SOURCE=$source") && source=$here/plain ;;
    libzstd) source+=/build/cmake ;;
    spirv-tools) # It has no option to leave these out, and precompiles its header only for MSVC.
        sed -Ei '/^add_subdirectory\((reduce|fuzz|link|lint|diff)\)/d' "$source/source/CMakeLists.txt"
        echo 'target_precompile_headers(SPIRV-Tools-opt PRIVATE pass.h)' >>"$source/source/opt/CMakeLists.txt"
        ;;
    esac
    cmake -S "$source" -B "$work/$1/build" -G Ninja --toolchain "$toolchain" "-DCMAKE_FIND_ROOT_PATH=$prefix" \
        "-DCMAKE_INSTALL_PREFIX=$prefix" -DCMAKE_INSTALL_LIBDIR:PATH=lib -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG ${flags[$1]:-}" -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache \
        -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${settings[@]/#/-D}" &&
        cmake --build "$work/$1/build" --target install
}

rm -rf "$work"
mkdir -p "$work" "$prefix"/{notices,recipes}
copy_headers
for package in "${@:3}"; do
    recipe="$package ${options[$package]:-} ${flags[$package]:-}"
    ! grep -qsxF "$recipe" "$prefix/recipes/$package" || continue
    echo "building $package into $prefix" >&2
    if ! { fetch "$package" && build "$package"; } >"$work/log" 2>&1; then
        tail -n 40 "$work/log" >&2
        exit 1
    fi
    cp "$work/$package/source/debian/copyright" "$prefix/notices/$package"
    echo "$recipe" >"$prefix/recipes/$package"
done
rm -rf "$work"
