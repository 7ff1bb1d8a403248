find_package(CLI11 CONFIG REQUIRED)

verso_add_program(verso-bake main.cpp types_header.cpp LINK verso::compiler CLI11::CLI11)
add_executable(verso::bake ALIAS verso-bake)
target_compile_options(verso-bake PRIVATE -O0) # Only options and text are handled here, and every build waits for this program.
