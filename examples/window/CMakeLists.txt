find_package(glfw3 CONFIG REQUIRED)
find_package(glm CONFIG REQUIRED)

# tests/python/test_window_example.py drives it.
verso_add_program(example-window main.cpp boxes.cpp LINK verso::verso verso::imgui glfw glm::glm)
verso_bake_shaders(example-window NAME shaders FILES box.vert box.frag cover.vert tone_map.frag)
