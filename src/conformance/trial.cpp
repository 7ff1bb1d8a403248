#include "conformance/trial.h"

#include "check_shaders.h"

#include <cstring>

namespace verso::conformance {
namespace {

template <class T>
std::vector<T> elements_of(Bytes bytes) {
    std::vector<T> elements(bytes.size() / sizeof(T));
    std::memcpy(static_cast<void*>(elements.data()), bytes.data(), elements.size() * sizeof(T));
    return elements;
}

} // namespace

Shader shader(std::string_view name) { return check_shaders().shader(name).value(); }

PassDesc onto(const TextureHandle& target, Rgba clear) {
    return {.color = {{.texture = target, .clear = color_of(clear)}}};
}

PassDesc onto(const TextureHandle& target, const DepthAttachment& depth) {
    return {.color = onto(target).color, .depth = depth};
}

PassDesc over(const TextureHandle& target) { return {.color = {{.texture = target}}}; }

Texture Trial::texture(const TextureDesc& desc) { return device.create_texture(desc).value(); }

Texture Trial::target(Size size, Format format, uint32_t samples) {
    Usage usage = samples == 1 ? Usage::target | Usage::sampled : Usage::target;
    return texture({.size = size, .format = format, .samples = samples, .usage = usage});
}

Texture Trial::upload(Size size, Format format, Bytes texels) {
    return device.create_texture_from_pixels({.size = size, .format = format, .pixels = texels}).value();
}

Texture Trial::upload(const Picture& picture, Format format) { return upload(picture.size, format, picture.bytes()); }

Buffer Trial::buffer(Bytes contents, Usage usage) {
    return device.create_buffer({.usage = usage, .contents = contents}).value();
}

template <class HandleType>
HandleType Trial::keep(Result<Owned<HandleType>> made) {
    auto owner = std::make_shared<Owned<HandleType>>(std::move(made).value());
    kept_.push_back(owner);
    return owner->handle();
}

Result<Pipeline> Trial::try_pipeline(PipelineDesc desc) {
    if (!desc.vertex) desc.vertex = shader("plain.vert");
    if (desc.vertex.name() == "plain.vert" && desc.vertex_buffers.empty()) desc.vertex_buffers = {vertex_layout()};
    if (!desc.fragment && !desc.color.empty()) desc.fragment = shader("plain.frag");
    return device.create_pipeline(desc);
}

PipelineHandle Trial::pipeline(PipelineDesc desc) { return keep(try_pipeline(std::move(desc))); }

ComputePipelineHandle Trial::compute_pipeline(std::string_view name) {
    return keep(device.create_compute_pipeline({.shader = shader(name)}));
}

SamplerHandle Trial::sampler(const SamplerDesc& desc) { return keep(device.create_sampler(desc)); }

SamplerHandle Trial::nearest_sampler() {
    return sampler({.magnify = Filter::nearest, .minify = Filter::nearest, .mip = Filter::nearest});
}

GroupHandle Trial::group(std::vector<Binding> bindings) { return keep(device.create_group({std::move(bindings)})); }

BufferHandle Trial::kept_buffer(Bytes contents, Usage usage) {
    return keep(device.create_buffer({.usage = usage, .contents = contents}));
}

Mesh Trial::mesh(const Vertices& vertices) {
    return {.vertices = {kept_buffer(bytes_of(vertices), Usage::vertex)}, .count = uint32_t(vertices.size())};
}

Result<void> Trial::try_render(const PassDesc& pass, const std::vector<Draw>& draws) {
    RenderPass recording = device.begin_pass(pass);
    for (const Draw& draw : draws) recording.draw(draw);
    return device.submit(std::move(recording));
}

void Trial::render(const PassDesc& pass, const std::vector<Draw>& draws) { try_render(pass, draws).value(); }

void Trial::clear(const TextureHandle& target, Rgba color) { render(onto(target, color)); }

Texture Trial::drawn(const std::vector<Draw>& draws) {
    Texture result = target();
    render(onto(result), draws);
    return result;
}

Texture Trial::probe(std::string_view fragment, std::vector<Binding> bindings, const std::vector<Vec4>& values) {
    Size size{uint32_t(values.size()), 1};
    Vertices vertices;
    for (uint32_t x = 0; x < size.width; ++x)
        for (const Vertex& corner : rectangle({x, 0, 1, 1}, blank, 0, size))
            vertices.push_back({corner.position, values[x]});
    Texture result = target(size);
    if (std::exchange(probe_shader_, fragment) != fragment) probe_pipeline_ = pipeline({.fragment = shader(fragment)});
    render(onto(result),
           {{.pipeline = probe_pipeline_, .groups = {group(std::move(bindings))}, .mesh = mesh(vertices)}});
    return result;
}

Task<Blob> Trial::bytes(Result<Readback> read) {
    const Readback& ticket = read.value();
    Result<Bytes> arrived = co_await ticket;
    co_return blob_of(arrived.value());
}

Task<Picture> Trial::picture(Result<Readback> read) {
    const Readback& ticket = read.value();
    Result<Bytes> arrived = co_await ticket;
    Picture result{.size = ticket.pixels().value().size, .pixels = elements_of<Rgba>(arrived.value())};
    if (arrived->size() != image_bytes(Format::rgba8, result.size))
        throw std::length_error("a read's length does not fit its size");
    co_return result;
}

Task<std::vector<float>> Trial::floats(Result<Readback> read) {
    Blob arrived = co_await bytes(std::move(read));
    co_return elements_of<float>(arrived);
}

Task<std::array<uint32_t, 4>> Trial::words(Result<Readback> read) {
    Blob arrived = co_await bytes(std::move(read));
    co_return elements_of<std::array<uint32_t, 4>>(arrived).at(0);
}

Task<void> Trial::expect_read(Result<Readback> read, Bytes expected, Where where) {
    Blob actual = co_await bytes(std::move(read));
    expect_bytes(actual, expected, where);
}

Task<void> Trial::expect_read(Result<Readback> read, const Picture& expected, int tolerance, Where where) {
    Picture actual = co_await picture(std::move(read));
    expect_picture(actual, expected, tolerance, where);
}

Task<void> Trial::expect_texture(const TextureHandle& texture, const Picture& expected, int tolerance, Where where) {
    return expect_read(device.readback(texture), expected, tolerance, where);
}

Task<void> Trial::until_ready(const Readback& ticket) {
    while (!ticket.ready()) co_await next_step();
}

void Trial::step() {
    if (paused_)
        std::exchange(paused_, nullptr).resume();
    else
        device.poll();
}

} // namespace verso::conformance
