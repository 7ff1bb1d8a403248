verso_add_program(example-thumbnail main.cpp LINK verso::verso verso::scene verso::image)
add_test(NAME example-thumbnail
         COMMAND sh -c "\"$0\" && \"$1\" compare thumbnail.png \"$2\""
                 $<TARGET_FILE:example-thumbnail> $<TARGET_FILE:verso> ${PROJECT_SOURCE_DIR}/tests/goldens/sample.png)
set_tests_properties(example-thumbnail PROPERTIES LABELS unit)
