verso_add_program(example-capture main.cpp LINK verso::verso verso::kit)
add_test(NAME example-capture COMMAND example-capture)
set_tests_properties(example-capture PROPERTIES LABELS unit PASS_REGULAR_EXPRESSION "frame 9: 3456 bytes, luma 63")
