#include "renderer.h"

#include "shaders.h"
#include "sunset.h"

#include <numbers>

namespace demo {

using namespace verso;

namespace {

constexpr uint32_t sphere_count = 15, sample_count = 4;
constexpr uint32_t rings = 32, segments = 64;

/// As in scene.glsl.
struct Scene {
    Matrix4 clip_from_world;
    Vector3 eye;
    uint32_t hovered;
};

Shader shader(std::string_view name) { return shaders().shader(name).value(); }

std::vector<Vector3> sphere_vertices() {
    std::vector<Vector3> vertices;
    for (uint32_t ring = 0; ring <= rings; ++ring) {
        for (uint32_t segment = 0; segment <= segments; ++segment) {
            const float down = std::numbers::pi_v<float> * float(ring) / rings;
            const float around = 2 * std::numbers::pi_v<float> * float(segment) / segments;
            vertices.push_back({std::sin(down) * std::sin(around), std::cos(down), std::sin(down) * std::cos(around)});
        }
    }
    return vertices;
}

std::vector<uint32_t> sphere_indices() {
    std::vector<uint32_t> indices;
    for (uint32_t ring = 0; ring < rings; ++ring) {
        for (uint32_t segment = 0; segment < segments; ++segment) {
            const uint32_t upper = ring * (segments + 1) + segment, lower = upper + segments + 1;
            indices.insert(indices.end(), {upper, lower, lower + 1, upper, lower + 1, upper + 1});
        }
    }
    return indices;
}

} // namespace

Frame::Frame(Device& device, Size size) {
    const auto target = [&](Format format, Usage usage = Usage::target) {
        return device.create_texture({.size = size, .format = format, .usage = usage}).value();
    };
    const auto transient = [&](Format format) {
        const TextureDesc desc{size, format, TextureType::flat, 1, 1, sample_count, Usage::target, Storage::transient};
        return device.create_texture(desc).value();
    };
    ids = target(Format::r32ui);
    depth = target(Format::depth32f);
    samples = transient(Format::rgba16f);
    sample_depth = transient(Format::depth32f);
    light = target(Format::rgba16f, Usage::target | Usage::sampled);
    shown = target(Format::rgba8);
    const Sampler sampler = device.create_sampler().value();
    tone_map_input = device.create_group({.bindings = {{.texture = light, .sampler = sampler}}}).value();
}

Renderer::Renderer(Device& device)
    : device_(device),
      environment_(create_environment(device, make_sunset()).value()),
      sky_(Sky::create(device, environment_, {.depth = Format::depth32f, .samples = sample_count}).value()) {
    const auto sampled = [&](uint32_t slot, const Texture& texture) {
        return Binding{.slot = slot, .texture = texture, .sampler = environment_.sampler};
    };
    lighting_ = device
                    .create_group({.bindings = {sampled(0, environment_.radiance), sampled(1, environment_.irradiance),
                                                sampled(2, environment_.brdf)}})
                    .value();

    PipelineDesc spheres{.vertex = shader("sphere.vert"),
                         .fragment = shader("id.frag"),
                         .vertex_buffers = {{.attributes = {{.format = VertexFormat::float32x3}}}},
                         .cull = Cull::back,
                         .color = {{.format = Format::r32ui}},
                         .depth = {.format = Format::depth32f}};
    number_ = device.create_pipeline(spheres).value();
    spheres.fragment = shader("sphere.frag");
    spheres.color = {{.format = Format::rgba16f}};
    spheres.samples = sample_count;
    spheres.specialization = {{0, float(environment_.radiance.info.levels - 1)}};
    shade_ = device.create_pipeline(spheres).value();
    tone_map_ = device.create_pipeline({.vertex = shader("cover.vert"), .fragment = shader("tone_map.frag")}).value();

    const std::vector<uint32_t> indices = sphere_indices();
    vertices_ = device.create_buffer({.usage = Usage::vertex, .contents = bytes_of(sphere_vertices())}).value();
    indices_ = device.create_buffer({.usage = Usage::index, .contents = bytes_of(indices)}).value();
    sphere_ = {.vertices = {vertices_}, .indices = indices_, .count = uint32_t(indices.size())};
}

void Renderer::draw(const Frame& frame, const Camera& camera, uint32_t hovered, float stops) {
    const Scene scene{camera.clip_from_world(), camera.eye(), hovered};
    Draw spheres{.pipeline = number_, .constants = bytes_of(scene), .mesh = sphere_, .instances = sphere_count};

    RenderPass numbering = device_.begin_pass(
        {.color = {{.texture = frame.ids, .clear = Color{}}}, .depth = {.texture = frame.depth, .clear = 1}});
    numbering.draw(spheres);
    device_.submit(std::move(numbering)).value();

    RenderPass shading = device_.begin_pass({.color = {{.texture = frame.samples, .resolve = frame.light}},
                                             .depth = {.texture = frame.sample_depth, .clear = 1}});
    spheres.pipeline = shade_;
    spheres.groups = {lighting_};
    shading.draw(spheres);
    sky_.draw(shading, camera.view());
    device_.submit(std::move(shading)).value();

    RenderPass toning = device_.begin_pass({.color = {{.texture = frame.shown, .clear = Color{}}}});
    toning.draw(
        {.pipeline = tone_map_, .groups = {frame.tone_map_input}, .constants = bytes_of(stops), .mesh = {.count = 3}});
    device_.submit(std::move(toning)).value();
}

} // namespace demo
