include(VersoTestDrivers)

if(TARGET verso::vulkan)
    verso_add_test(vulkan choices_test.cpp LINK verso::vulkan)

    verso_add_program(test-vulkan-disguised disguised_driver_test.cpp
                      LINK verso::vulkan verso::conformance GTest::gtest_main)
    target_compile_options(test-vulkan-disguised PRIVATE -O0)
    verso_add_driver_test(vulkan-disguised BACKEND vulkan ICD LAVAPIPE SUITE conformance COMMAND test-vulkan-disguised)
endif()
