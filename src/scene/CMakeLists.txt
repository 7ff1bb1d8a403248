find_package(glm REQUIRED)
find_package(simdjson REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(draco REQUIRED)
find_package(meshoptimizer REQUIRED)

verso_add_library(scene
    animation.cpp camera.cpp deform.cpp framing.cpp model.cpp names.cpp sample.cpp validate.cpp
    gltf/accessor.cpp gltf/assets.cpp gltf/draco.cpp gltf/gltf.cpp gltf/json.cpp gltf/materials.cpp gltf/meshes.cpp
    gltf/nodes.cpp gltf/source.cpp
    render/lighting.cpp render/materials.cpp render/passes.cpp render/renderer.cpp render/scene_state.cpp
    render/shot.cpp render/variant.cpp
    PUBLIC verso::kit glm::glm
    PRIVATE verso::image simdjson::simdjson nlohmann_json::nlohmann_json draco::draco meshoptimizer::meshoptimizer)

set(shaders mesh.vert shade.frag labels.frag screen.vert blur.frag tonemap.frag)
list(TRANSFORM shaders PREPEND render/shaders/)
verso_bake_shaders(verso_scene NAME scene_shaders NAMESPACE verso::scene FILES ${shaders})
