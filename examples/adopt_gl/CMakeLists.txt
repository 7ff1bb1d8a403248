find_package(OpenGL QUIET COMPONENTS EGL)
find_library(GLES_LIBRARY GLESv2)
if(NOT TARGET verso::gles OR NOT TARGET OpenGL::EGL OR NOT GLES_LIBRARY)
    return()
endif()

verso_add_program(example-adopt-gl main.cpp LINK verso::gles OpenGL::EGL ${GLES_LIBRARY})
add_test(NAME example-adopt-gl COMMAND example-adopt-gl)
set_tests_properties(example-adopt-gl PROPERTIES LABELS unit PASS_REGULAR_EXPRESSION "corner is 255 0 0")
