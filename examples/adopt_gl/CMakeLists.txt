if(NOT TARGET verso::gles)
    return()
endif()
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_library(GLES_LIBRARY GLESv2 REQUIRED)

verso_add_program(example-adopt-gl main.cpp LINK verso::gles OpenGL::EGL ${GLES_LIBRARY})
add_test(NAME example-adopt-gl COMMAND example-adopt-gl)
set_tests_properties(example-adopt-gl PROPERTIES LABELS unit PASS_REGULAR_EXPRESSION "corner is 255 0 0")
