find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)

verso_add_test(gltf formats_test.cpp gltf_test.cpp gltf_extensions_test.cpp gltf_flaws_test.cpp limits_test.cpp
    model_files_test.cpp pose_test.cpp
    LINK verso::scene verso::image verso::verso meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)
verso_add_test(scene batches_test.cpp cameras_test.cpp lighting_test.cpp masks_test.cpp materials_test.cpp
    objects_test.cpp renderer_test.cpp translucency_test.cpp
    LINK verso::scene verso::verso)
verso_add_test(scene-models models_test.cpp LINK verso::scene verso::kit_files verso::verso nlohmann_json::nlohmann_json)
add_test(NAME scene-coarse-depth COMMAND test-scene --gtest_filter=Cameras.*/gles:Lights.Leave*/gles)
set_tests_properties(scene-coarse-depth PROPERTIES
    LABELS unit ENVIRONMENT "MESA_EXTENSION_OVERRIDE=-GL_EXT_clip_control -GL_ARB_clip_control")

# Mesa takes some twenty seconds to compile the renderer's shaders for a back end. So each program draws on one GPU back
# end every day, and leaves these to the soak suite.
function(leave_to_soak name)
    foreach(backend ${ARGN})
        add_test(NAME ${name}-${backend} COMMAND test-${name} --gtest_filter=*/${backend}
                 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
        set_tests_properties(${name}-${backend} PROPERTIES LABELS soak)
    endforeach()
    list(JOIN ARGN ":*/" others)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-*/${others})
endfunction()
leave_to_soak(scene vulkan webgpu)
leave_to_soak(scene-models gles webgpu)

# The pictures are small, so Mesa's optimizer costs more than it saves.
set_property(TEST scene scene-coarse-depth scene-models APPEND PROPERTY ENVIRONMENT GALLIVM_PERF=nopt)
