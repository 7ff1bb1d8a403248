# libverso.a, installed as verso::static and verso-static.pc. It holds every layer, and a linker takes those that a
# program uses. The static libraries that they link are installed beside it, so it needs no package of theirs.

# Appends to `outside` the files of the libraries that an imported target stands for.
function(verso_list_files_of target)
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL INTERFACE_LIBRARY)
        get_target_property(file ${target} LOCATION)
        list(APPEND outside ${file})
    endif()
    get_property(items TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(TRANSFORM items REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
    foreach(item ${items})
        if(TARGET ${item} AND NOT item IN_LIST visited)
            set(visited ${visited} ${item})
            verso_list_files_of(${item})
        elseif(IS_ABSOLUTE ${item})
            list(APPEND outside ${item})
        endif()
    endforeach()
    set(outside ${outside} PARENT_SCOPE)
endfunction()

add_library(verso_static STATIC)
set(outside "")
foreach(layer ${layers})
    get_property(adopted TARGET ${layer} PROPERTY SOURCES) # Such as the rasterizer's kernels.
    list(FILTER adopted INCLUDE REGEX TARGET_OBJECTS)
    target_sources(verso_static PRIVATE $<TARGET_OBJECTS:${layer}> ${adopted})
    get_property(linked TARGET ${layer} PROPERTY LINK_LIBRARIES)
    list(FILTER linked EXCLUDE REGEX "verso")
    foreach(item ${linked})
        if(TARGET ${item})
            verso_list_files_of(${item})
        endif()
    endforeach()
endforeach()
list(REMOVE_DUPLICATES outside)
list(FILTER outside EXCLUDE REGEX "/lib(c|m|dl|rt|pthread)\\.(a|so)$") # These are the user's own C library's.

set(archives "")
set(system_libraries "")
foreach(file ${outside})
    file(REAL_PATH ${file} file)
    cmake_path(GET file FILENAME name)
    if(name MATCHES "\\.a$")
        install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/verso)
        list(APPEND archives verso/${name})
    else() # By its soname, which a system has without the library's headers.
        execute_process(COMMAND ${CMAKE_READELF} --dynamic ${file} OUTPUT_VARIABLE dynamic COMMAND_ERROR_IS_FATAL ANY)
        string(REGEX REPLACE ".*\\(SONAME\\)[^[]*\\[([^]]*)\\].*" "-l:\\1" option "${dynamic}")
        list(APPEND system_libraries ${option})
    endif()
endforeach()

# Debian's asmjit fits into a shared library only if its symbols stay inside.
set(link_line -Wl,--push-state,--as-needed,--exclude-libs=libasmjit.a,--start-group ${archives} -Wl,--end-group
    ${system_libraries} -Wl,--pop-state -lstdc++ -lm -ldl -lrt -pthread)

list(TRANSFORM link_line REPLACE "^verso/" "$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/verso/" OUTPUT_VARIABLE for_cmake)
list(TRANSFORM for_cmake REPLACE ".+" "$<INSTALL_INTERFACE:\\0>")
target_link_libraries(verso_static INTERFACE ${for_cmake})
target_compile_features(verso_static INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
set_target_properties(verso_static PROPERTIES
    EXPORT_NAME static OUTPUT_NAME verso ARCHIVE_OUTPUT_DIRECTORY ${staging} LINKER_LANGUAGE CXX)
install(TARGETS verso_static EXPORT verso-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# pkg-config escapes a space in the prefix only after -L or -I.
list(TRANSFORM link_line REPLACE "^verso/" "-l:verso/")
list(JOIN link_line " " for_pkgconfig)
verso_install_pkgconfig(verso-static static "" "-L\${libdir} -l:libverso.a ${for_pkgconfig}")
