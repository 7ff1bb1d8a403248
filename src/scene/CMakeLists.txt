find_package(glm REQUIRED)
find_package(simdjson REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(draco REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

verso_add_library(scene
    animation.cpp camera.cpp deform.cpp framing.cpp map_slots.cpp model.cpp names.cpp outline.cpp sample.cpp
    settings.cpp shapes.cpp transforms_json.cpp validate.cpp
    files/budget.cpp files/file_finder.cpp files/flaws.cpp files/formats.cpp files/load.cpp files/text.cpp
    formats/import.cpp formats/lines.cpp formats/mtl.cpp formats/obj.cpp formats/obj_text.cpp formats/ply.cpp
    formats/ply_body.cpp formats/ply_header.cpp formats/polygons.cpp formats/stl.cpp
    gltf/accessor.cpp gltf/animations.cpp gltf/assets.cpp gltf/container.cpp gltf/draco.cpp gltf/gltf.cpp
    gltf/hierarchy.cpp gltf/json.cpp gltf/json_repair.cpp gltf/materials.cpp gltf/meshes.cpp gltf/nodes.cpp
    gltf/pointers.cpp gltf/skins.cpp gltf/source.cpp gltf/textures.cpp gltf/vertices.cpp
    render/animated_materials.cpp render/atlases.cpp render/backdrop.cpp render/contact_shadow.cpp render/convex.cpp
    render/deformation.cpp render/frame_pool.cpp render/frame_reader.cpp render/geometry.cpp render/layer_count.cpp
    render/layers.cpp render/materials.cpp render/painter.cpp render/passes.cpp render/posture.cpp render/renderer.cpp
    render/scene.cpp render/shadow_fitting.cpp render/shadows.cpp render/shot.cpp render/shot_tables.cpp
    render/skies.cpp render/tallies.cpp render/texel_table.cpp render/tone.cpp render/translucency.cpp
    render/triangle_order.cpp render/uploaded_model.cpp render/variant.cpp
    PUBLIC verso::kit glm::glm
    PRIVATE verso::image simdjson::simdjson nlohmann_json::nlohmann_json draco::draco meshoptimizer::meshoptimizer
            PkgConfig::utf8proc)
verso_vectorize(formats/obj_text.cpp gltf/accessor.cpp gltf/meshes.cpp)

set(shaders mesh.vert shade.frag peel.frag labels.frag blur.frag copy.frag shield.frag merge.frag tonemap.frag)
list(TRANSFORM shaders PREPEND render/shaders/)
verso_bake_shaders(verso_scene NAME scene_shaders NAMESPACE verso::scene FILES ${shaders} ${VERSO_SCREEN_SHADER})
verso_bake_shaders(verso_scene NAME depth_writing_shaders NAMESPACE verso::scene DEFINES WRITES_DEPTH
    FILES render/shaders/shade.frag render/shaders/peel.frag render/shaders/labels.frag)
verso_bake_shaders(verso_scene NAME tallying_shaders NAMESPACE verso::scene DEFINES TALLIES
    FILES render/shaders/peel.frag)
verso_bake_shaders(verso_scene NAME numbering_shaders NAMESPACE verso::scene DEFINES NUMBERED
    FILES render/shaders/mesh.vert)
verso_bake_shaders(verso_scene NAME extended_shaders NAMESPACE verso::scene DEFINES EXTENDED
    FILES render/shaders/shade.frag)
verso_bake_shaders(verso_scene NAME extended_depth_writing_shaders NAMESPACE verso::scene DEFINES EXTENDED WRITES_DEPTH
    FILES render/shaders/shade.frag)
verso_bake_shaders(verso_scene NAME floor_shaders NAMESPACE verso::scene
    FILES render/shaders/floor_occlusion.frag render/shaders/floor_blur.frag render/shaders/contact.frag)
