# The peers drive their APIs directly, and share only the harness and the scenes with Verso.
if(NOT can_build_peers)
    message(STATUS "Leaving out the raster peers: they need EGL, GLES, Vulkan and glslangValidator")
    return()
endif()

set(shader_dir ${PROJECT_BINARY_DIR}/bin/raster-shaders)
cmake_path(SET common NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../shaders/common.glsl)
configure_file(${common} ${shader_dir}/common.glsl COPYONLY)
foreach(shader ${shaders})
    cmake_path(GET shader FILENAME name)
    add_custom_command(OUTPUT ${shader_dir}/${name}.spv
        COMMAND ${CMAKE_COMMAND} -E copy ${shader} ${shader_dir}
        COMMAND ${VERSO_GLSLANG_PROGRAM} --quiet -V ${shader} -o ${shader_dir}/${name}.spv
        DEPENDS ${shader} ${common} VERBATIM)
    list(APPEND modules ${shader_dir}/${name}.spv)
endforeach()
add_custom_target(bench-raster-peer-shaders DEPENDS ${modules})

verso_add_program(bench-raster-gl gl.cpp LINK bench_raster_harness ${VERSO_EGL_LIBRARY} ${VERSO_GLES_LIBRARY})
verso_add_program(bench-raster-vk vk.cpp LINK bench_raster_harness ${VERSO_VULKAN_LIBRARY})
add_dependencies(bench-raster-gl bench-raster-peer-shaders)
add_dependencies(bench-raster-vk bench-raster-peer-shaders)
