file(GLOB shaders CONFIGURE_DEPENDS shaders/*.vert shaders/*.frag)

add_library(bench_raster_harness STATIC harness.cpp scenes.cpp)
target_include_directories(bench_raster_harness PUBLIC .)
target_compile_features(bench_raster_harness PUBLIC cxx_std_20)
target_link_libraries(bench_raster_harness PRIVATE verso_options)

verso_add_program(bench-raster main.cpp verso_renderer.cpp general/bc7.cpp general/scenes.cpp general/script.cpp
    LINK bench_raster_harness verso::verso)
verso_bake_shaders(bench-raster NAME raster_shaders NAMESPACE bench FILES ${shaders} DEFINES Y_UP)
file(GLOB general_shaders CONFIGURE_DEPENDS general/shaders/*.vert general/shaders/*.frag general/shaders/*.comp)
verso_bake_shaders(bench-raster NAME general_shaders NAMESPACE bench FILES ${general_shaders} DEFINES Y_UP)

add_subdirectory(peers)
