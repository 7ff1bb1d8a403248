find_package(CLI11 CONFIG REQUIRED)
find_path(GLFW_INCLUDE_DIR GLFW/glfw3.h REQUIRED) # Only the header: GLFW is opened at run time.
find_package(nlohmann_json REQUIRED)

verso_add_program(verso
    arguments.cpp json_string.cpp light_flags.cpp main.cpp
    conform.cpp compare.cpp devices.cpp
    render/director.cpp render/flags.cpp render/frame_writer.cpp render/paths.cpp render/progress.cpp render/render.cpp
    render/camera_file.cpp render/inputs.cpp render/taken_paths.cpp
    render/video.cpp render/video_formats.cpp render/video_outputs.cpp
    view/orbit.cpp view/view.cpp view/viewer.cpp view/window.cpp
    LINK verso::verso verso::conformance verso::scene verso::kit_files CLI11::CLI11 nlohmann_json::nlohmann_json)
target_include_directories(verso PRIVATE .)
target_include_directories(verso SYSTEM PRIVATE ${GLFW_INCLUDE_DIR})
target_compile_definitions(verso PRIVATE VERSO_VERSION="${PROJECT_VERSION}")
# These two take long to optimize, and run for microseconds.
set_source_files_properties(arguments.cpp json_string.cpp PROPERTIES COMPILE_OPTIONS -O0)
