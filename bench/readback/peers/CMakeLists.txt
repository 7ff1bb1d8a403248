# The peers drive their APIs directly, and link nothing of Verso's.
if(NOT can_build_peers)
    message(STATUS "Leaving out the readback peers: they need EGL, GLES, Vulkan and glslangValidator")
    return()
endif()

set(peer_files ${PROJECT_BINARY_DIR}/bin/readback-peers)
file(MAKE_DIRECTORY ${peer_files})
foreach(name gather pack paint)
    set(shader ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${name}.comp)
    add_custom_command(OUTPUT ${peer_files}/${name}.spv
        COMMAND ${VERSO_GLSLANG_PROGRAM} --quiet -V ${shader} -o ${peer_files}/${name}.spv
        DEPENDS ${shader} VERBATIM)
    list(APPEND modules ${peer_files}/${name}.spv)
endforeach()

verso_add_program(bench-readback-gl gl.cpp LINK bench_readback_harness ${VERSO_EGL_LIBRARY} ${VERSO_GLES_LIBRARY})
verso_add_program(bench-readback-vk vk.cpp ${modules} LINK bench_readback_harness ${VERSO_VULKAN_LIBRARY})

if(VERSO_WGPU_INCLUDE_DIR)
    # Its own folder holds another libstdc++, which must stay off the search path.
    file(CREATE_LINK ${VERSO_WGPU_INCLUDE_DIR}/../lib/libwgpu_native.so ${peer_files}/libwgpu_native.so SYMBOLIC)
    verso_add_program(bench-readback-wgpu wgpu.cpp LINK bench_readback_harness wgpu_native)
    target_link_directories(bench-readback-wgpu PRIVATE ${peer_files})
    target_include_directories(bench-readback-wgpu SYSTEM PRIVATE ${VERSO_WGPU_INCLUDE_DIR})
endif()
