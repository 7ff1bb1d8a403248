find_package(Vulkan QUIET)
if(NOT TARGET verso::vulkan OR NOT Vulkan_FOUND)
    return()
endif()

verso_add_program(example-adopt-vulkan main.cpp LINK verso::vulkan Vulkan::Vulkan)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -Wno-missing-field-initializers) # For Vulkan's structs.
add_test(NAME example-adopt-vulkan COMMAND example-adopt-vulkan)
set_tests_properties(example-adopt-vulkan PROPERTIES LABELS unit PASS_REGULAR_EXPRESSION "corner is 255 0 0")
