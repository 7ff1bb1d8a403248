add_library(bench_readback_harness OBJECT harness.cpp job.cpp)
target_include_directories(bench_readback_harness PUBLIC .)
target_compile_features(bench_readback_harness PUBLIC cxx_std_20)
target_compile_options(bench_readback_harness PRIVATE -O3) # Reading every byte should be as fast as it can be.
target_link_libraries(bench_readback_harness PRIVATE verso_options)

file(GLOB shaders CONFIGURE_DEPENDS shaders/*.vert shaders/*.frag shaders/*.comp)
verso_add_program(bench-readback main.cpp painter.cpp LINK bench_readback_harness verso::verso verso::kit)
verso_bake_shaders(bench-readback NAME readback_shaders NAMESPACE bench FILES ${shaders})

add_subdirectory(peers)
