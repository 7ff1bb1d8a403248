verso_add_library(verso choice.cpp open_device.cpp PUBLIC verso::core verso::fake)

foreach(backend soft vulkan gles webgpu)
    if(TARGET verso::${backend})
        string(TOUPPER ${backend} name)
        target_link_libraries(verso_verso PRIVATE verso::${backend})
        set_property(SOURCE open_device.cpp APPEND PROPERTY COMPILE_DEFINITIONS VERSO_HAS_${name})
    endif()
endforeach()
