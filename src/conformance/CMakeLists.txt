file(GLOB chapters CONFIGURE_DEPENDS checks/*.cpp)
file(GLOB shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} shaders/*)

verso_add_library(conformance expectations.cpp picture.cpp runner.cpp shapes.cpp trial.cpp ${chapters}
    PUBLIC verso::verso PRIVATE verso::kit)
verso_bake_shaders(verso_conformance NAME check_shaders NAMESPACE verso::conformance FILES ${shaders})

# Checks take longer to optimize than to run.
set_source_files_properties(runner.cpp trial.cpp ${chapters} PROPERTIES COMPILE_OPTIONS -O0)
