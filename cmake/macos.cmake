# A cross build for macOS on Arm with the `zig` on the PATH, which carries that system's C and C++ libraries. Set
# CMAKE_FIND_ROOT_PATH to a folder of macOS libraries, such as tools/cross/libraries.sh makes.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER zig cc -target aarch64-macos.13.0)
set(CMAKE_CXX_COMPILER zig c++ -target aarch64-macos.13.0)
set(CMAKE_C_FLAGS_INIT "-g0 -fno-sanitize=undefined") # zig adds both unless told.
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "")
set(CMAKE_AR /usr/bin/llvm-ar-19 CACHE FILEPATH "")
set(CMAKE_RANLIB /usr/bin/llvm-ranlib-19 CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL /usr/bin/llvm-install-name-tool-19 CACHE FILEPATH "")

include(${CMAKE_CURRENT_LIST_DIR}/find_only_in_root.cmake)
