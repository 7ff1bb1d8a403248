// Small models, and a fixture that draws them on each back end.
#pragma once

#include <verso/pixels/convert.h>
#include <verso/scene/renderer.h>

#include "kit/on_each_backend.h"

#include <glm/geometric.hpp>

#include <cstring>

namespace verso::scene {

template <class T>
T at(ImageView image, uint32_t x, uint32_t y) {
    T value;
    const size_t offset = (y * image.size.width + x) * sizeof(T);
    if (offset >= image.bytes.size()) throw std::out_of_range("no such pixel");
    std::memcpy(&value, &image.bytes[offset], sizeof(T));
    return value;
}

inline glm::vec4 light_at(ImageView image, uint32_t x, uint32_t y) {
    const auto halves = at<std::array<uint16_t, 4>>(image, x, y);
    return {float_from_half(halves[0]), float_from_half(halves[1]), float_from_half(halves[2]),
            float_from_half(halves[3])};
}

inline glm::vec4 bytes_at(ImageView image, uint32_t x, uint32_t y) { return at<glm::vec<4, uint8_t>>(image, x, y); }

inline testing::AssertionResult near(const glm::vec4& got, const glm::vec4& wanted, float tolerance) {
    if (glm::distance(got, wanted) <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure() << got.x << ", " << got.y << ", " << got.z << ", " << got.w;
}

/// Adds a square from -1 to 1 that faces +Z, with (0, 0) of its texture at the top left.
inline uint32_t add_square(Model& model, const Material& material, const Transform& transform = {}) {
    const uint32_t node =
        model.add_mesh({.positions = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}},
                        .uvs = {{{{0, 1}, {1, 1}, {1, 0}, {0, 0}}, {{1, 1}, {0, 1}, {0, 0}, {1, 0}}}}},
                       {0, 1, 2, 0, 2, 3}, material);
    model.nodes[node].transform = transform;
    return node;
}

inline Model square(const Material& material, const Transform& transform = {}) {
    Model model;
    add_square(model, material, transform);
    return model;
}

/// One row of texels.
inline Picture row_of(const std::vector<uint8_t>& rgba) {
    const Bytes bytes = bytes_of(rgba);
    return {.pixels = {{uint32_t(rgba.size() / 4), 1}, Format::rgba8, {bytes.begin(), bytes.end()}}};
}

inline Material unlit(const glm::vec4& color, AlphaMode mode = AlphaMode::opaque) {
    return {.base_color = color, .alpha_mode = mode, .unlit = true};
}

/// A sky whose faces each have one color.
inline EnvironmentMaps sky_of(const std::array<glm::vec4, 6>& colors) {
    std::vector<ImageView> faces;
    faces.reserve(colors.size());
    for (const glm::vec4& color : colors) faces.push_back({{1, 1}, Format::rgba32f, bytes_of(color)});
    return prefilter_cube(faces, {.size = 16}).value();
}

inline EnvironmentMaps even_sky(float level) {
    const glm::vec4 color(level);
    return sky_of({color, color, color, color, color, color});
}

/// Compiling pipelines is most of a test's time, so all of a program's tests share their devices and renderers.
class Drawing : public OnEachBackend {
public:
    static void TearDownTestSuite() {}

protected:
    void SetUp() override {
        OnEachBackend::SetUp();
        if (!IsSkipped()) use_renderer({});
    }
    void TearDown() override {
        if (relit_ != nullptr) relit_->set_environment(studio_environment()).value();
    }

    void use_renderer(const RendererOptions& options) {
        std::optional<Renderer>& kept = renderers_[{GetParam(), options.samples, options.tile_side}];
        if (!kept) kept = Renderer::create(device(), options).value();
        renderer = &*kept;
    }
    /// Until the test ends.
    void light_with(const EnvironmentMaps& maps) {
        relit_ = renderer;
        renderer->set_environment(maps).value();
    }

    Frame render(const Model& model) { return renderer->render(renderer->upload(model).value(), view).value(); }
    /// The linear light in the middle of the view.
    glm::vec4 light_of(const Model& model) { return light_at(render(model).color, 4, 4); }

    Renderer* renderer = nullptr;
    View view{.camera = look_at({0, 0, 5}, {0, 0, 0}, Orthographic{2}), .size = {9, 9}, .linear = true};

private:
    struct Closing : testing::Environment {
        void TearDown() override {
            renderers_.clear();
            OnEachBackend::TearDownTestSuite();
        }
    };

    static inline std::map<std::tuple<ParamType, uint32_t, uint32_t>, std::optional<Renderer>> renderers_;
    static inline const testing::Environment* const closing_ = testing::AddGlobalTestEnvironment(new Closing);
    Renderer* relit_ = nullptr;
};

} // namespace verso::scene
