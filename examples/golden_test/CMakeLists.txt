find_package(GTest REQUIRED)

verso_add_test(example-golden main.cpp LINK verso::verso verso::kit_files)
verso_bake_shaders(test-example-golden NAME shaders FILES triangle.vert triangle.frag)
