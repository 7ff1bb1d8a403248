cmake_minimum_required(VERSION 3.25)
project(Verso VERSION 0.1.0 LANGUAGES C CXX)

option(VERSO_SOFT "Build the software back end, which needs LLVM" ON)
option(VERSO_VULKAN "Build the Vulkan back end" ON)
option(VERSO_GLES "Build the OpenGL ES back end" ON)
option(VERSO_WEBGPU "Build the WebGPU back end" ON)
option(VERSO_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(VersoTargets)
include(VersoShaders)

find_package(Threads REQUIRED)

# The layers, lowest first.
set(folders src/base src/pixels src/bundle src/image src/spirv src/compiler cli/bake src/core src/backends/fake)
foreach(backend soft vulkan gles webgpu)
    string(TOUPPER ${backend} switch)
    if(VERSO_${switch})
        list(APPEND folders src/backends/${backend})
    endif()
endforeach()
list(APPEND folders src/open src/kit src/conformance src/scene cli python)
if(VERSO_TESTS)
    enable_testing()
    list(APPEND folders tests examples bench)
endif()

foreach(folder ${folders})
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endforeach()
