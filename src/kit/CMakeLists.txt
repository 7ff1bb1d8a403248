# Prefiltering stands apart, since the build runs it to make the studio. A cross build does so under its emulator,
# or with the host's program.
set(VERSO_BAKE_BUILT_INS verso-bake-built-ins CACHE STRING "For a cross build with no emulator: the host's verso-bake-built-ins")
verso_add_library(prefilter
    environment/convolve.cpp environment/cube_grid.cpp environment/prefilter.cpp environment/resample.cpp
    PUBLIC verso::pixels)
verso_vectorize(environment/convolve.cpp environment/resample.cpp)
add_executable(verso-bake-built-ins environment/bake_built_ins.cpp)
target_link_libraries(verso-bake-built-ins PRIVATE verso::prefilter verso_options)
add_custom_command(
    OUTPUT built_in_bytes.cpp
    COMMAND ${VERSO_BAKE_BUILT_INS} > built_in_bytes.cpp
    DEPENDS ${VERSO_BAKE_BUILT_INS}
    COMMENT "Prefiltering the studio")

verso_add_library(kit
    capture/capture_stream.cpp capture/converter.cpp capture/sink_runner.cpp compare.cpp exposure.cpp mip_builder.cpp
    overlay.cpp picker.cpp screen_pass.cpp environment/built_in.cpp environment/environment.cpp
    ${CMAKE_CURRENT_BINARY_DIR}/built_in_bytes.cpp
    PUBLIC verso::core verso::prefilter)
verso_bake_shaders(verso_kit NAME kit_shaders NAMESPACE verso::kit FILES
    shaders/capture_color.comp shaders/capture_color.frag
    shaders/capture_yuv.comp shaders/capture_yuv.frag shaders/capture_yuv_blocks.comp
    shaders/meter.frag shaders/mip_flat.frag shaders/mip_volume.frag shaders/sky.frag shaders/sky.vert
    ${VERSO_SCREEN_SHADER})
verso_bake_shaders(verso_kit NAME overlay_shaders NAMESPACE verso::kit FILES shaders/overlay.frag shaders/overlay.vert)

if(VERSO_IMGUI)
    include(VersoImgui)
    if(NOT TARGET verso::imgui)
        message(FATAL_ERROR "VERSO_IMGUI needs pkg-config, and a Dear ImGui that it finds: on Debian, libimgui-dev.")
    endif()
endif()

if(TARGET verso::image)
    verso_add_library(kit_files environment/environment_file.cpp golden.cpp save_texture.cpp
        PUBLIC verso::kit verso::image PRIVATE verso::blocks)
endif()
