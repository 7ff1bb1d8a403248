if(NOT TARGET verso::soft)
    return()
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(variants 1:neon 2:neon 7:neon)
else()
    set(variants 1:avx512 2:avx2 7:sse4)
endif()
list(TRANSFORM variants PREPEND ${PROJECT_BINARY_DIR}:)

add_test(NAME same-bytes COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/same_bytes.py ${variants})
set_tests_properties(same-bytes PROPERTIES LABELS soak)
