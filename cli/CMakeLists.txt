find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)

verso_add_program(verso
    arguments.cpp json_string.cpp main.cpp
    conform.cpp compare.cpp devices.cpp
    render/director.cpp render/flags.cpp render/frame_writer.cpp render/paths.cpp render/progress.cpp render/render.cpp
    render/video.cpp
    LINK verso::verso verso::conformance verso::scene verso::kit_files CLI11::CLI11 nlohmann_json::nlohmann_json)
target_include_directories(verso PRIVATE .)
target_compile_definitions(verso PRIVATE VERSO_VERSION="${PROJECT_VERSION}")
# These two take long to optimize, and run for microseconds.
set_source_files_properties(arguments.cpp json_string.cpp PROPERTIES COMPILE_OPTIONS -O0)
