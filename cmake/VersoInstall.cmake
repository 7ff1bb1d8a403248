# The libraries, and the prefix that holds them. Every path in it is relative, so it can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(staging ${PROJECT_BINARY_DIR}/package)
set(version_script ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/verso)
set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
foreach(folder BINDIR INCLUDEDIR LIBDIR)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${folder} BASE_DIRECTORY ${pkgconfig_folder}
               OUTPUT_VARIABLE pkgconfig_to_${folder})
endforeach()

# A shared library exports nothing that it takes from a layer's archive.
get_property(layers GLOBAL PROPERTY VERSO_LAYERS)
list(TRANSFORM layers REPLACE ".+" "LINKER:--exclude-libs=lib\\0.a" OUTPUT_VARIABLE hide_layers)

function(verso_install_pkgconfig stem name requires libs)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/verso.pc.in ${staging}/${stem}.pc @ONLY)
    install(FILES ${staging}/${stem}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# verso_install_library(NAME LAYERS layers... HEADERS globs... [REQUIRES names...]) installs verso::NAME, with its
# headers and pkg-config file. It is linked from the objects of the layers' static libraries, so nothing compiles twice.
function(verso_install_library name)
    cmake_parse_arguments(arg "" "" "LAYERS;HEADERS;REQUIRES" ${ARGN})
    if(NOT TARGET verso::${name})
        return()
    endif()
    set(target verso_${name}_shared)
    string(REPLACE "_" "-" stem verso-${name})
    string(REPLACE verso-verso verso stem ${stem})

    list(TRANSFORM arg_HEADERS PREPEND ${PROJECT_SOURCE_DIR}/include/verso/)
    file(GLOB headers CONFIGURE_DEPENDS ${arg_HEADERS})

    add_library(${target} SHARED)
    set(requires "")
    foreach(lower ${arg_REQUIRES})
        target_link_libraries(${target} PUBLIC verso_${lower}_shared)
        get_target_property(lower_stem verso_${lower}_shared OUTPUT_NAME)
        string(APPEND requires " ${lower_stem}")
    endforeach()
    # The archives come after the lower libraries, and so supply only what those do not export.
    foreach(layer ${arg_LAYERS})
        if(TARGET verso_${layer})
            target_sources(${target} PRIVATE $<TARGET_OBJECTS:verso_${layer}>)
            target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:verso_${layer}>)
        endif()
    endforeach()
    target_compile_features(${target} PUBLIC cxx_std_20)
    if(WIN32)
        # An object that an archive supplies for an internal function may also hold one that a lower DLL exports.
        target_link_options(${target} PRIVATE "$<$<BOOL:${MINGW}>:LINKER:--gc-sections,--allow-multiple-definition>")
        set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                                                   ARCHIVE_OUTPUT_DIRECTORY ${staging})
    elseif(NOT APPLE)
        target_link_options(${target} PRIVATE
            LINKER:--version-script=${version_script} ${hide_layers} LINKER:--gc-sections,--as-needed,-z,defs)
    endif()
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${name} OUTPUT_NAME ${stem} LIBRARY_OUTPUT_DIRECTORY ${staging}
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
        LINKER_LANGUAGE CXX LINK_DEPENDS ${version_script}
        INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>
        INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

    install(TARGETS ${target} EXPORT verso-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    verso_install_pkgconfig(${stem} ${name} "${requires}" "-L\${libdir} -l${stem}")
    foreach(header ${headers})
        cmake_path(RELATIVE_PATH header BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/include OUTPUT_VARIABLE included_as)
        cmake_path(GET included_as PARENT_PATH folder)
        install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
    endforeach()
endfunction()

verso_install_library(verso
    LAYERS platform base pixels blocks bundle core fake cuda vulkan gles verso c
    HEADERS verso.h c/*.h base/*.h pixels/*.h state/*.h bundle/*.h core/*.h backends/*.h interop/*.h open/*.h)
verso_install_library(compiler LAYERS compiler HEADERS compiler/*.h REQUIRES verso)
verso_install_library(image LAYERS image HEADERS image/*.h REQUIRES verso)
verso_install_library(kit LAYERS prefilter kit HEADERS kit/*.h REQUIRES verso)
verso_install_library(conformance LAYERS conformance HEADERS conformance/*.h REQUIRES kit)
verso_install_library(kit_files LAYERS kit_files HEADERS kit/environment_file.h kit/golden.h kit/save_texture.h
    REQUIRES kit image)
verso_install_library(scene LAYERS scene HEADERS scene/*.h REQUIRES kit image)

# The C API is in libverso, and asks nothing of a C++ compiler.
add_library(verso_c_shared INTERFACE)
target_link_libraries(verso_c_shared INTERFACE $<LINK_ONLY:verso_verso_shared>)
set_target_properties(verso_c_shared PROPERTIES EXPORT_NAME c)
install(TARGETS verso_c_shared EXPORT verso-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

if(LINUX)
    include(VersoStatic)
endif()

# What the public headers include.
if(VERSO_SCENE AND VERSO_SELF_CONTAINED)
    install(DIRECTORY ${CMAKE_FIND_ROOT_PATH}/include/glm TYPE INCLUDE)
elseif(VERSO_SCENE)
    target_link_libraries(verso_scene_shared INTERFACE $<INSTALL_INTERFACE:glm::glm>)
endif()

if(VERSO_COMPILER)
    set_target_properties(verso-bake PROPERTIES EXPORT_NAME bake)
    install(TARGETS verso-bake EXPORT verso-targets)
endif()
if(VERSO_CLI AND VERSO_SELF_CONTAINED AND WIN32) # For the viewer.
    install(FILES ${CMAKE_FIND_ROOT_PATH}/bin/glfw3.dll TYPE BIN)
endif()
if(VERSO_CLI)
    install(TARGETS verso)
endif()

write_basic_package_version_file(${staging}/verso-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT verso-targets NAMESPACE verso:: DESTINATION ${package_folder})
install(FILES cmake/verso-config.cmake cmake/VersoImgui.cmake cmake/VersoShaders.cmake
              ${staging}/verso-config-version.cmake
        DESTINATION ${package_folder})

# Our license, and Debian's notices for the libraries whose code ends up inside ours.
set(notices ${CMAKE_INSTALL_DATAROOTDIR}/doc/verso)
install(FILES LICENSE DESTINATION ${notices} RENAME copyright)
if(VERSO_SELF_CONTAINED)
    install(DIRECTORY ${CMAKE_FIND_ROOT_PATH}/notices DESTINATION ${notices})
else()
    foreach(package libasmjit-dev libhwy-dev glslang-dev spirv-tools libspirv-cross-c-shared-dev libfmt-dev
                    libglm-dev libcli11-dev nlohmann-json3-dev)
        install(FILES /usr/share/doc/${package}/copyright DESTINATION ${notices} RENAME copyright.${package} OPTIONAL)
    endforeach()
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(VersoPackages)
endif()
