set(sources
    bindings.cpp capabilities.cpp driver.cpp encoder.cpp pipeline.cpp progress.cpp resources.cpp surface.cpp
    translate.cpp)

if(EMSCRIPTEN)
    verso_add_library(webgpu ${sources} browser/adapters.cpp browser/shim.cpp PUBLIC verso::core)
    target_link_options(verso_webgpu INTERFACE -sUSE_WEBGPU)
    return()
endif()

find_path(VERSO_WGPU_INCLUDE_DIR wgpu.h HINTS $ENV{VERSO_TOOLS}/wgpu $ENV{HOME}/.cache/verso/tools/wgpu
    PATH_SUFFIXES include)
if(NOT VERSO_WGPU_INCLUDE_DIR)
    message(STATUS "Leaving out the WebGPU back end: it needs wgpu-native's headers, which `./dev tool wgpu` installs")
    return()
endif()
cmake_path(SET library NORMALIZE ${VERSO_WGPU_INCLUDE_DIR}/../lib/libwgpu_native.so)

verso_add_library(webgpu ${sources} native/adapters.cpp native/library.cpp PUBLIC verso::core PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(verso_webgpu SYSTEM PRIVATE ${VERSO_WGPU_INCLUDE_DIR})
set_source_files_properties(native/library.cpp PROPERTIES COMPILE_DEFINITIONS VERSO_WGPU_LIBRARY="${library}")
