verso_add_program(example-scene scene.cpp LINK verso::verso verso::scene verso::image)
add_test(NAME example-scene COMMAND example-scene)
set_tests_properties(example-scene PROPERTIES LABELS unit PASS_REGULAR_EXPRESSION "1048576 bytes of depth")
