# What the benchmarks' peers need.
find_library(VERSO_EGL_LIBRARY EGL)
find_library(VERSO_GLES_LIBRARY GLESv2)
find_library(VERSO_VULKAN_LIBRARY vulkan)
find_program(VERSO_GLSLANG_PROGRAM glslangValidator)
if(VERSO_EGL_LIBRARY AND VERSO_GLES_LIBRARY AND VERSO_VULKAN_LIBRARY AND VERSO_GLSLANG_PROGRAM)
    set(can_build_peers TRUE)
endif()

file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
