find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

verso_add_library(raster
    bands.cpp debugger.cpp engine.cpp kernels.cpp memory.cpp pass.cpp pass_renderer.cpp pipeline_state.cpp
    print_format.cpp renderer_pool.cpp task_graph.cpp texel_store.cpp tile_queue.cpp transfers.cpp watchdog.cpp worker_pool.cpp
    geometry/bins.cpp geometry/clipper.cpp geometry/job_planner.cpp rules/texel_layout.cpp
    sampling/bound_kinds.cpp sampling/cube.cpp sampling/filter.cpp sampling/image.cpp sampling/level_of_detail.cpp
    sampling/levels.cpp sampling/lookup.cpp sampling/sampler.cpp sampling/shortcuts.cpp sampling/taps.cpp sampling/texels.cpp
    PUBLIC verso::jit PRIVATE verso::blocks)

set(kernels
    kernel_table rules/packing
    geometry/assembly geometry/binning geometry/vertex_shading
    tiles/attachments tiles/depth_stencil tiles/interpolation tiles/output tiles/rasterize tiles/shading tiles/tile)
list(TRANSFORM kernels APPEND .cpp)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(instruction_sets NEON)
    if(NOT APPLE) # Apple's processors have this by default.
        add_compile_options(-march=armv8-a+crypto) # Highway marks its NEON code so, and GCC inlines only into a match.
    endif()
elseif(MSVC) # Highway does not trust it with AVX-512.
    set(instruction_sets AVX2 SSE4)
else()
    set(instruction_sets AVX3 AVX2 SSE4)
endif()
set(VERSO_INSTRUCTION_SETS ${instruction_sets} CACHE STRING "The Highway targets to build the rasterizer's kernels for")

# Highway enables each set for the kernels' own functions alone. A -m flag would also reach inline functions of the
# standard library, whose one linked copy might then not run on a lesser processor.
foreach(set ${VERSO_INSTRUCTION_SETS})
    add_library(verso_kernels_${set} OBJECT ${kernels})
    target_compile_features(verso_kernels_${set} PRIVATE cxx_std_20)
    target_compile_definitions(verso_kernels_${set} PRIVATE
        HWY_BASELINE_TARGETS=HWY_${set} HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES HWY_IS_DEBUG_BUILD=0)
    target_compile_options(verso_kernels_${set} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>
        $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=4096>) # Keeps arrays of vectors in registers.
    target_link_libraries(verso_kernels_${set} PRIVATE verso::base verso_options)
    target_include_directories(verso_kernels_${set} SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
    set_property(SOURCE kernels.cpp APPEND PROPERTY COMPILE_DEFINITIONS VERSO_HAS_${set})
    target_sources(verso_raster PRIVATE $<TARGET_OBJECTS:verso_kernels_${set}>)
endforeach()
