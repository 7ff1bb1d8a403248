verso_add_library(core
    seam/driver.cpp seam/driver_faults.cpp seam/refusal.cpp seam/tables.cpp
    resources/buffers.cpp resources/factory.cpp resources/format_rules.cpp resources/groups.cpp resources/layouts.cpp
    resources/pipelines.cpp resources/queries.cpp resources/registry.cpp resources/specialization.cpp
    resources/textures.cpp
    queue/queue.cpp queue/queue_thread.cpp queue/row_copier.cpp queue/scheduler.cpp queue/slots.cpp queue/staging.cpp
    queue/tracker.cpp
    recording/attachments.cpp recording/commands.cpp recording/copies.cpp recording/encoder.cpp recording/fitting.cpp
    recording/packer.cpp recording/pass_recorder.cpp recording/uploads.cpp
    reads/buffer_reader.cpp reads/read_planner.cpp reads/readback.cpp reads/reads.cpp reads/task.cpp reads/tickets.cpp
    device/device.cpp device/device_state.cpp
    PUBLIC verso::base verso::bundle verso::pixels)
target_sources(verso_core PRIVATE seam/scissor_patch.cpp)
verso_bake_shaders(verso_core NAME seam_shaders NAMESPACE verso::core FILES seam/shaders/center.vert seam/shaders/empty.frag)
if(NOT EMSCRIPTEN)
    target_sources(verso_core PRIVATE seam/process_exit.cpp)
    target_link_libraries(verso_core PRIVATE verso::spirv)
endif()
# Without it, position-independent code inlines none of its own functions.
target_compile_options(verso_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

# GLSL has no generic sampler, so the pack shader is baked for each type. Devices that compute see a layer as 2D.
set(texel_types float int uint)
set(texel_prefixes "" i u)
set(shapes flat array volume cube)
set(shape_suffixes 2D 2DArray 3D Cube)
set(VERSO_SCREEN_SHADER ${CMAKE_CURRENT_SOURCE_DIR}/recording/shaders/screen.vert CACHE INTERNAL
    "The triangle that covers the viewport, which the kit and the renderer bake too")
set(shaders ${VERSO_SCREEN_SHADER})
foreach(type prefix IN ZIP_LISTS texel_types texel_prefixes)
    foreach(shape suffix IN ZIP_LISTS shapes shape_suffixes)
        set(sampler ${prefix}sampler${suffix})
        string(TOUPPER ${shape} SHAPE)
        foreach(stage frag comp)
            if(stage STREQUAL frag OR shape MATCHES "flat|volume")
                set(shader ${CMAKE_CURRENT_BINARY_DIR}/pack_${type}_${shape}.${stage})
                configure_file(recording/shaders/pack.${stage}.in ${shader} @ONLY)
                list(APPEND shaders ${shader})
            endif()
        endforeach()
    endforeach()
endforeach()
verso_bake_shaders(verso_core NAME pack_shaders NAMESPACE verso::core FILES ${shaders}
    INCLUDE_DIRECTORIES recording/shaders)
