if(TARGET verso::vulkan)
    verso_add_test(vulkan choices_test.cpp LINK verso::vulkan)
endif()
