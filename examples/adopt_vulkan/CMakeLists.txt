find_package(Vulkan QUIET)
if(NOT TARGET verso::vulkan OR NOT Vulkan_FOUND)
    return()
endif()

verso_add_program(example-adopt-vulkan main.cpp LINK verso::vulkan Vulkan::Vulkan)
target_compile_options(example-adopt-vulkan PRIVATE -Wno-missing-field-initializers) # For Vulkan's own structs.
add_test(NAME example-adopt-vulkan COMMAND example-adopt-vulkan)
set_tests_properties(example-adopt-vulkan PROPERTIES LABELS unit PASS_REGULAR_EXPRESSION "corner is 255 0 0")
