# verso_bake_shaders(TARGET NAME name [NAMESPACE ns | LANGUAGE C] FILES files...
#                    [DEFINES defines...] [INCLUDE_DIRECTORIES folders...])
#
# Compiles the shaders when TARGET is built, and embeds them in it. TARGET's sources include "name.h", which declares
# `const verso::ShaderBundle& ns::name()`, or for C `verso_bytes name(void)`. In C++, "name_types.h" has the shaders'
# blocks as structs and their slots and locations as constants, in the namespace ns::name_types. A cross build runs the
# host's verso-bake, found on the PATH or named by VERSO_HOST_BAKE.
function(verso_bake_shaders target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;NAMESPACE;LANGUAGE" "FILES;DEFINES;INCLUDE_DIRECTORIES")
    if(NOT arg_NAME OR NOT arg_FILES OR arg_UNPARSED_ARGUMENTS OR NOT "${arg_LANGUAGE}" MATCHES "^(C|CXX|)$"
       OR (arg_NAMESPACE AND "${arg_LANGUAGE}" STREQUAL "C"))
        message(FATAL_ERROR "Call verso_bake_shaders(TARGET NAME name [NAMESPACE ns | LANGUAGE C] FILES files... [DEFINES ...]).")
    endif()
    set(language CXX)
    if(arg_LANGUAGE)
        set(language ${arg_LANGUAGE})
    endif()
    get_property(enabled_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    if(NOT language IN_LIST enabled_languages) # CMake would leave the source out, with no word.
        message(FATAL_ERROR "verso_bake_shaders writes ${language}, which this project does not enable. Give another LANGUAGE: C or CXX.")
    endif()

    if(CMAKE_CROSSCOMPILING OR VERSO_HOST_BAKE)
        find_program(VERSO_HOST_BAKE verso-bake REQUIRED NO_CMAKE_FIND_ROOT_PATH)
        set(bake ${VERSO_HOST_BAKE})
    else()
        set(bake $<TARGET_FILE:verso::bake>)
    endif()

    set(folder ${CMAKE_CURRENT_BINARY_DIR}/baked/${target})
    set(source ${folder}/${arg_NAME}.cpp)
    set(embed --embed)
    set(included verso/bundle/shader.h)
    set(function ${arg_NAME})
    set(declaration "const verso::ShaderBundle& ${arg_NAME}();")
    if(language STREQUAL "C")
        set(source ${folder}/${arg_NAME}.c)
        set(embed --embed-c)
        set(included verso/c/verso.h)
        set(declaration "#ifdef __cplusplus\nextern \"C\"\n#endif\nverso_bytes ${arg_NAME}(void);")
    elseif(arg_NAMESPACE)
        set(function ${arg_NAMESPACE}::${arg_NAME})
        set(declaration "namespace ${arg_NAMESPACE} {\n${declaration}\n}")
    endif()

    file(CONFIGURE OUTPUT ${folder}/${arg_NAME}.h
         CONTENT "// Written by verso_bake_shaders.\n#pragma once\n\n#include <${included}>\n\n${declaration}\n")

    set(types "")
    set(types_arguments "")
    if(language STREQUAL "CXX")
        set(types ${folder}/${arg_NAME}_types.h)
        set(types_arguments --types ${types} --types-namespace ${function}_types)
    endif()
    set(for_browser "")
    if(EMSCRIPTEN)
        set(for_browser --for-browser)
    endif()
    list(TRANSFORM arg_DEFINES PREPEND -D)
    list(TRANSFORM arg_INCLUDE_DIRECTORIES PREPEND -I)
    add_custom_command(
        OUTPUT ${source}
        BYPRODUCTS ${types}
        COMMAND ${bake} ${arg_FILES} ${arg_DEFINES} ${arg_INCLUDE_DIRECTORIES} ${for_browser} ${types_arguments}
                ${embed} ${function} --depfile ${source}.d -o ${source}
        DEPENDS ${bake} ${arg_FILES}
        DEPFILE ${source}.d
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMENT "Baking ${function}"
        VERBATIM)
    target_sources(${target} PRIVATE ${source})
    target_include_directories(${target} PRIVATE ${folder})
endfunction()
