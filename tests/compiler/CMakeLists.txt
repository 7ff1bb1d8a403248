verso_add_test(compiler compile_test.cpp LINK verso::compiler verso::spirv)
verso_bake_shaders(test-compiler NAME baked_shaders NAMESPACE verso::test
    FILES shaders/shapes.vert shaders/shapes.frag shaders/sum.comp DEFINES TINT=0.5)

add_test(NAME bake COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bake_test.sh $<TARGET_FILE:verso-bake>)
set_tests_properties(bake PROPERTIES LABELS unit)
