#include "general/script.h"

#include "general_shaders.h"
#include "procedural.h"
#include "verso_program.h"

namespace bench {
namespace {

using verso::bytes_of;
using verso::Format;
using verso::Usage;

verso::Shader shader_named(const std::string& name) {
    if (auto shader = general_shaders().shader(name)) return *shader;
    return scene_shader(name);
}

} // namespace

verso::BufferHandle Script::buffer(Usage usage, verso::Bytes contents) {
    return keep(device_.create_buffer({.usage = usage, .contents = contents}).value());
}

verso::Mesh Script::mesh(const Scene& geometry) {
    verso::Mesh mesh{.vertices = {buffer(Usage::vertex, bytes_of(geometry.vertices))}};
    if (!geometry.indices.empty()) mesh.indices = buffer(Usage::index, bytes_of(geometry.indices));
    return mesh;
}

verso::TextureHandle Script::texture(const verso::TextureDesc& desc) {
    return keep(device_.create_texture(desc).value());
}

verso::TextureHandle Script::texture(const verso::TexturePixels& pixels) {
    return keep(device_.create_texture_from_pixels(pixels).value());
}

verso::TextureHandle Script::texture(const Texture& levels, Format format) {
    return keep(upload(device_, levels, format));
}

verso::TextureHandle Script::volume(uint32_t side, verso::Bytes texels) {
    const auto made =
        texture(verso::TextureDesc{.size = {side, side}, .type = verso::TextureType::volume, .layers = side});
    const size_t slice_bytes = texels.size() / side;
    for (uint32_t slice = 0; slice < side; ++slice)
        device_.write_texture(made, {.layer = slice}, texels.subspan(slice * slice_bytes, slice_bytes)).value();
    return made;
}

verso::SamplerHandle Script::sampler(const verso::SamplerDesc& desc) {
    return keep(device_.create_sampler(desc).value());
}

verso::GroupHandle Script::group(std::vector<verso::Binding> bindings) {
    for (uint32_t slot = 0; slot < bindings.size(); ++slot) bindings[slot].slot = slot;
    return keep(device_.create_group({.bindings = std::move(bindings)}).value());
}

verso::ColorAttachment Script::target(Format format) {
    const verso::TextureDesc desc{.size = size, .format = format, .usage = Usage::target | Usage::sampled};
    return {.texture = texture(desc), .clear = verso::Color{0, 0, 0, 1}};
}

verso::DepthAttachment Script::transient_depth() {
    const verso::TextureDesc desc{
        .size = size, .format = Format::depth32f, .usage = Usage::target, .storage = verso::Storage::transient};
    return {.texture = texture(desc), .clear = 1.f};
}

void Script::pass(const verso::PassDesc& targets, const std::string& vertex, const std::string& fragment,
                  verso::PipelineDesc pipeline, verso::Draw common, std::vector<Draw> draws) {
    pipeline.vertex = shader_named(vertex + ".vert");
    if (!fragment.empty()) pipeline.fragment = shader_named(fragment + ".frag");
    pipeline.vertex_buffers.insert(pipeline.vertex_buffers.begin(), vertex_layout());
    const std::optional<verso::Blend> blend = pipeline.color[0].blend;
    pipeline.color = {};
    for (const auto& color : targets.color)
        pipeline.color.push_back({.format = color.texture.format(), .blend = blend});
    pipeline.depth.format = targets.depth.texture.format();
    common.pipeline = keep(device_.create_pipeline(pipeline).value());
    picture_ = targets.color[0].texture;

    steps_.emplace_back([this, targets, common, draws = std::move(draws)] {
        verso::RenderPass pass = device_.begin_pass(targets);
        record(pass, common, draws);
        device_.submit(std::move(pass)).value();
    });
}

void Script::full_screen(const std::string& fragment, verso::GroupHandle group) {
    Scene screen;
    const Draw draw = add_rectangle(screen, -1, -1, 2, 2);
    pass({.color = {target()}}, "flat", fragment, {}, {.groups = {group}, .mesh = mesh(screen)}, {draw});
}

void Script::dispatch(const std::string& shader, verso::GroupHandle group, uint32_t x, uint32_t y,
                      std::vector<verso::Specialization> specialization) {
    const verso::ComputePipelineDesc desc{shader_named(shader + ".comp"), std::move(specialization)};
    const verso::Dispatch call{
        .pipeline = keep(device_.create_compute_pipeline(desc).value()), .groups = {group}, .x = x, .y = y};
    steps_.emplace_back([this, call] { device_.dispatch(call).value(); });
}

verso::TextureHandle Script::draw() {
    for (const auto& step : steps_) step();
    return picture_;
}

} // namespace bench
