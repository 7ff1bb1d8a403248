// Real models, from the folder that VERSO_TEST_DATA names.
#include <verso/image/decode.h>
#include <verso/image/file.h>
#include <verso/kit/compare.h>
#include <verso/kit/environment_file.h>
#include <verso/scene/gltf.h>
#include <verso/scene/renderer.h>

#include "kit/on_each_backend.h"

#include <nlohmann/json.hpp>

#include <filesystem>

namespace verso::scene {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

fs::path data_folder() {
    const char* named = std::getenv("VERSO_TEST_DATA");
    return named ? named : "../shared/data";
}

#define NEED_DATA()                                                                                                    \
    if (!fs::exists(data_folder())) GTEST_SKIP() << "set VERSO_TEST_DATA to the folder of test data"

const EnvironmentMaps& light_room() {
    static const EnvironmentMaps maps =
        load_environment(data_folder() / "environments/lightroom_14b.hdr", {.sharp_sky = true}).value();
    return maps;
}

struct Likeness {
    double overlap, difference;
};

/// The overlap of two silhouettes, and the mean difference in color where both are opaque.
Likeness likeness(const Image& ours, const Image& theirs) {
    double both = 0, either = 0, opaque = 0, difference = 0;
    for (size_t offset = 0; offset < ours.bytes.size(); offset += 4) {
        const auto* a = reinterpret_cast<const uint8_t*>(&ours.bytes[offset]);
        const auto* b = reinterpret_cast<const uint8_t*>(&theirs.bytes[offset]);
        both += a[3] > 127 && b[3] > 127;
        either += a[3] > 127 || b[3] > 127;
        if (a[3] != 255 || b[3] != 255) continue;
        ++opaque;
        for (int channel = 0; channel < 3; ++channel) difference += std::abs(a[channel] - b[channel]) / 3.0;
    }
    return {both / either, difference / opaque};
}

void expect_likeness(const fs::path& references) {
    Device device = open_device().value();
    Renderer renderer = Renderer::create(device).value();
    renderer.set_environment(light_room()).value();
    const std::vector<std::byte> text = read_file(data_folder() / references).value();
    const json scenarios =
        json::parse(std::string_view(reinterpret_cast<const char*>(text.data()), text.size()))["scenarios"];
    ASSERT_FALSE(scenarios.empty());

    for (const json& scenario : scenarios) {
        SCOPED_TRACE(scenario["name"].get<std::string>());
        const json& camera = scenario["camera"];
        const auto point = [](const json& xyz) { return glm::dvec3(double(xyz[0]), double(xyz[1]), double(xyz[2])); };
        const View view{.camera = look_at(point(camera["eye"]), point(camera["eye"]) + point(camera["forward"]),
                                          Perspective{camera["verticalFovDeg"]}),
                        .size = {scenario["width"], scenario["height"]},
                        .background = scenario["renderSkybox"] ? Background::sky : Background::transparent,
                        .tonemap = Tonemap::aces};
        const Scene scene =
            renderer.upload(load_gltf(data_folder() / scenario["model"].get<std::string>()).value()).value();
        const Image picture = renderer.render(scene, view).value().color;

        double nearest = 255;
        for (const json& path : scenario["images"]) {
            const Likeness found = likeness(picture, load_image(data_folder() / path.get<std::string>()).value());
            EXPECT_GE(found.overlap, 0.97);
            nearest = std::min(nearest, found.difference);
        }
        EXPECT_LE(nearest, std::max(8.0, double(scenario["meanAbsDiffBetweenImages"])));
    }
}

TEST(Models, AreAsNearToOtherRenderersAsThoseAreToEachOther) {
    NEED_DATA();
    expect_likeness("references/references.json");
    expect_likeness("materials/references.json");
}

/// Framed, part way through its first animation, and premultiplied so that faint edges weigh little.
Image picture_of(Renderer& renderer, const fs::path& path, Size size) {
    Scene scene = renderer.upload(load_gltf(path).value()).value();
    const Model& model = scene.model();
    if (!model.animations.empty()) scene.set_pose(pose_at(model, model.animations[0], 1)).value();
    Image picture = renderer.render(scene, {frame_model(model, {&scene.pose(), 1}).camera, size}).value().color;
    premultiply(picture.bytes);
    return picture;
}

class ModelsOn : public OnEachBackend {};

TEST_P(ModelsOn, MatchTheSoftwareRasterizer) {
    NEED_DATA();
    Result<Device> soft = open_device({.backend = Backend::soft});
    if (!soft) GTEST_SKIP() << soft.error().message;
    Renderer reference = Renderer::create(*soft).value(), renderer = Renderer::create(device()).value();

    static std::map<fs::path, Image> expected;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(data_folder() / "models")) {
        const fs::path& path = entry.path();
        if (path.extension() != ".gltf" && path.extension() != ".glb") continue;
        if (!expected.contains(path)) expected[path] = picture_of(reference, path, {256, 256});
        const Image picture = picture_of(renderer, path, {256, 256});
        EXPECT_NE(picture.bytes, std::vector<std::byte>(picture.bytes.size())) << path;
        EXPECT_GE(compare_images(picture, expected[path]).value().psnr, 38) << path;
    }
    EXPECT_FALSE(expected.empty());
}

INSTANTIATE_TEST_SUITE_P(, ModelsOn,
                         testing::Values(std::pair(Backend::vulkan, true), std::pair(Backend::gles, true),
                                         std::pair(Backend::webgpu, true)),
                         OnEachBackend::name);

} // namespace
} // namespace verso::scene
