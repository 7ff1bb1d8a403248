find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)

verso_add_test(gltf formats_test.cpp gltf_test.cpp gltf_flaws_test.cpp limits_test.cpp pose_test.cpp
    LINK verso::scene verso::image verso::verso meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)
verso_add_test(scene batches_test.cpp cameras_test.cpp masks_test.cpp renderer_test.cpp translucency_test.cpp
    LINK verso::scene verso::verso)
add_test(NAME scene-coarse-depth COMMAND test-scene --gtest_filter=Cameras.*/gles)
set_tests_properties(scene-coarse-depth PROPERTIES
    LABELS unit ENVIRONMENT "MESA_EXTENSION_OVERRIDE=-GL_EXT_clip_control -GL_ARB_clip_control")
verso_add_test(scene-models models_test.cpp LINK verso::scene verso::kit_files verso::verso nlohmann_json::nlohmann_json)
