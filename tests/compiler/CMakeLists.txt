verso_add_test(compiler compile_test.cpp types_test.cpp LINK verso::compiler verso::spirv)
verso_bake_shaders(test-compiler NAME baked_shaders NAMESPACE verso::test
    FILES shaders/shapes.vert shaders/shapes.frag shaders/sum.comp shaders/blocks.comp DEFINES TINT=0.5)

find_package(glslang CONFIG REQUIRED)
verso_add_test(other-compilers other_compilers_test.cpp hlsl_test.cpp shared_slots_test.cpp SUITE conformance
    LINK verso::compiler verso::verso glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)

add_test(NAME bake COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bake_test.sh $<TARGET_FILE:verso-bake>)
set_tests_properties(bake PROPERTIES LABELS unit)
