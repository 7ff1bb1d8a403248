find_package(nlohmann_json REQUIRED)

verso_add_test(scene gltf_test.cpp pose_test.cpp renderer_test.cpp
    LINK verso::scene verso::kit_files verso::verso nlohmann_json::nlohmann_json)
verso_add_test(scene-models models_test.cpp LINK verso::scene verso::kit_files verso::verso nlohmann_json::nlohmann_json)
