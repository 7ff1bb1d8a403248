verso_add_test(kit environment_test.cpp golden_test.cpp LINK verso::kit_files)

verso_add_test(kit-devices capture_test.cpp imgui_test.cpp live_test.cpp sampling_test.cpp save_texture_test.cpp
    LINK verso::imgui verso::kit_files verso::blocks verso::verso)
verso_bake_shaders(test-kit-devices NAME test_shaders FILES shaders/fetch.frag shaders/id.frag shaders/quad.vert)
# The pictures are small, so Mesa's optimizer costs more than it saves.
set_tests_properties(kit-devices PROPERTIES ENVIRONMENT GALLIVM_PERF=nopt)
