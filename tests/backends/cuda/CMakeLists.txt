if(NOT TARGET verso::cuda OR NOT LINUX)
    return()
endif()
include(VersoTestDrivers)

# Tests find it as they would find NVIDIA's, through the library path that `verso_use_cuda_stand_in` gives them.
add_library(cuda_stand_in SHARED
    stand_in/driver.cpp stand_in/instructions.cpp stand_in/memory.cpp stand_in/parser.cpp stand_in/warp.cpp)
target_link_libraries(cuda_stand_in PRIVATE verso::base verso_options)
target_compile_options(cuda_stand_in PRIVATE -O3 -fno-trapping-math -fno-strict-aliasing)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(cuda_stand_in PRIVATE -march=x86-64-v3)
endif()
set_target_properties(cuda_stand_in PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${VERSO_CUDA_STAND_IN} CXX_VISIBILITY_PRESET hidden)

verso_add_test(cuda errors_test.cpp interop_test.cpp random_passes_test.cpp stack_test.cpp
               LINK verso::verso verso::compiler verso::raster_gpu GTest::gmock SUITE conformance)
verso_use_cuda_stand_in(cuda)
