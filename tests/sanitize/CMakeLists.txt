include(VersoTestDrivers)

if(TARGET verso::soft)
    verso_add_test(soft-checks soft_checks_test.cpp LINK verso::conformance SUITE sanitize)
endif()

verso_add_program(test-gpu-checks gpu_checks_test.cpp drivers.cpp
                  LINK verso::conformance verso::compiler GTest::gtest_main)
target_compile_options(test-gpu-checks PRIVATE -O0)
foreach(backend vulkan gles webgpu)
    verso_add_driver_test(gpu-checks-${backend} BACKEND ${backend} ICD LAVAPIPE SUITE sanitize
                          COMMAND test-gpu-checks --gtest_filter=*/${backend})
    # No sanitizer sees inside a driver, but glibc can spoil the memory that it frees.
    verso_add_driver_test(gpu-threads-${backend} BACKEND ${backend} ICD LAVAPIPE SUITE conformance
                          COMMAND env MALLOC_PERTURB_=255 $<TARGET_FILE:test-gpu-checks> --gtest_filter=*.Threads*/${backend})
endforeach()
