verso_add_library(core
    attachments.cpp buffer_reader.cpp buffers.cpp copies.cpp device.cpp device_state.cpp dispatch.cpp driver.cpp
    driver_faults.cpp fitting.cpp format_rules.cpp groups.cpp layouts.cpp packer.cpp pass.cpp pass_recorder.cpp
    pipelines.cpp queries.cpp queue.cpp read_planner.cpp readback.cpp reads.cpp refusal.cpp registry.cpp row_copier.cpp
    slots.cpp staging.cpp surfaces.cpp tables.cpp textures.cpp tracker.cpp
    PUBLIC verso::base verso::bundle verso::pixels)
# Without it, position-independent code inlines none of its own functions.
target_compile_options(verso_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

# GLSL has no generic sampler, so the pack shader is baked for each type. Devices that compute see a layer as 2D.
set(texel_types float int uint)
set(texel_prefixes "" i u)
set(shapes flat array volume cube)
set(shape_suffixes 2D 2DArray 3D Cube)
set(shaders shaders/cover.vert)
foreach(type prefix IN ZIP_LISTS texel_types texel_prefixes)
    foreach(shape suffix IN ZIP_LISTS shapes shape_suffixes)
        set(sampler ${prefix}sampler${suffix})
        string(TOUPPER ${shape} SHAPE)
        foreach(stage frag comp)
            if(stage STREQUAL frag OR shape MATCHES "flat|volume")
                set(shader ${CMAKE_CURRENT_BINARY_DIR}/pack_${type}_${shape}.${stage})
                configure_file(shaders/pack.${stage}.in ${shader} @ONLY)
                list(APPEND shaders ${shader})
            endif()
        endforeach()
    endforeach()
endforeach()
verso_bake_shaders(verso_core NAME pack_shaders NAMESPACE verso::core FILES ${shaders} INCLUDE_DIRECTORIES shaders)
