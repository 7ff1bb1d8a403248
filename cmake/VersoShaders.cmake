# verso_bake_shaders(TARGET NAME name [NAMESPACE ns] FILES files... [DEFINES defines...] [INCLUDE_DIRECTORIES folders...])
#
# Compiles the shaders when TARGET is built, and embeds them in it. TARGET's sources include "name.h", which declares
# `const verso::ShaderBundle& ns::name()`. A cross build runs the host's verso-bake, found on the PATH or named by
# VERSO_HOST_BAKE.
function(verso_bake_shaders target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;NAMESPACE" "FILES;DEFINES;INCLUDE_DIRECTORIES")
    if(NOT arg_NAME OR NOT arg_FILES OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "Call verso_bake_shaders(TARGET NAME name [NAMESPACE ns] FILES files... [DEFINES ...]).")
    endif()

    if(CMAKE_CROSSCOMPILING OR VERSO_HOST_BAKE)
        find_program(VERSO_HOST_BAKE verso-bake REQUIRED NO_CMAKE_FIND_ROOT_PATH)
        set(bake ${VERSO_HOST_BAKE})
    else()
        set(bake $<TARGET_FILE:verso::bake>)
    endif()

    set(function ${arg_NAME})
    set(declaration "const verso::ShaderBundle& ${arg_NAME}();")
    if(arg_NAMESPACE)
        set(function ${arg_NAMESPACE}::${arg_NAME})
        set(declaration "namespace ${arg_NAMESPACE} {\n${declaration}\n}")
    endif()

    set(folder ${CMAKE_CURRENT_BINARY_DIR}/baked/${target})
    set(source ${folder}/${arg_NAME}.cpp)
    file(CONFIGURE OUTPUT ${folder}/${arg_NAME}.h
         CONTENT "// Written by verso_bake_shaders.\n#pragma once\n\n#include <verso/bundle/shader.h>\n\n${declaration}\n")

    set(for_browser "")
    if(EMSCRIPTEN)
        set(for_browser --for-browser)
    endif()
    list(TRANSFORM arg_DEFINES PREPEND -D)
    list(TRANSFORM arg_INCLUDE_DIRECTORIES PREPEND -I)
    add_custom_command(
        OUTPUT ${source}
        COMMAND ${bake} ${arg_FILES} ${arg_DEFINES} ${arg_INCLUDE_DIRECTORIES} ${for_browser}
                --embed ${function} --depfile ${source}.d -o ${source}
        DEPENDS ${bake} ${arg_FILES}
        DEPFILE ${source}.d
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMENT "Baking ${function}"
        VERBATIM)
    target_sources(${target} PRIVATE ${source})
    target_include_directories(${target} PRIVATE ${folder})
endfunction()
