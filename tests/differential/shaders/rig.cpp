#include "differential/shaders/rig.h"

#include <verso/compiler/compile.h>

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <random>

namespace verso::test {
namespace {

constexpr uint32_t side = 16, result_words = side * side * 4;
constexpr uint32_t texture_side = 8, texture_levels = 4;
constexpr uint64_t own_bytes = (3 * result_words + side * side + 4) * sizeof(uint32_t);

float tame_float(std::mt19937& random) { return float(int(random() % 65) - 32) / 4; }

Buffer tame_buffer(Device& device, Usage usage, size_t count, std::mt19937& random) {
    std::vector<float> floats(count);
    for (float& value : floats) value = tame_float(random);
    return device.create_buffer({.usage = usage, .contents = bytes_of(floats)}).value();
}

Texture noise_texture(Device& device, Format format, TextureType type, uint32_t layers, std::mt19937& random) {
    Texture texture = device
                          .create_texture({.size = {texture_side, texture_side},
                                           .format = format,
                                           .type = type,
                                           .layers = layers,
                                           .levels = texture_levels})
                          .value();
    for (uint32_t level = 0; level < texture_levels; ++level) {
        for (uint32_t layer = 0; layer < texture.info.layers_at(level); ++layer) {
            std::vector<uint32_t> texels(texture_side * texture_side >> 2 * level);
            for (uint32_t& texel : texels) texel = random();
            device.write_texture(texture, {.level = level, .layer = layer}, bytes_of(texels)).value();
        }
    }
    return texture;
}

void append(Outcome& outcome, Result<Readback> ticket) {
    ticket.value().wait();
    const Bytes bytes = ticket->bytes().value();
    outcome.resize(outcome.size() + bytes.size() / sizeof(uint32_t));
    std::memcpy(&*outcome.end() - bytes.size() / sizeof(uint32_t), bytes.data(), bytes.size());
}

const Shader& whole_target() {
    static const Shader shader = compile_glsl(R"(
        void main() { gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0, 1); })",
                                              Stage::vertex)
                                     .value();
    return shader;
}

const Shader& pass_results_on() {
    static const Shader shader = compile_glsl(R"(
        layout(location = 0) flat in uvec4 given[2];
        layout(location = 0) out uvec4 exact_result;
        layout(location = 1) out uvec4 rough_result;
        void main() { exact_result = given[0]; rough_result = given[1]; })",
                                              Stage::fragment)
                                     .value();
    return shader;
}

} // namespace

std::string difference(const Outcome& a, const Outcome& b) {
    if (a.size() != b.size()) return "the results differ in size";
    for (size_t i = 0; i < a.size(); ++i) {
        const size_t invocation = i % result_words / 4;
        const auto number = [](uint32_t bits) { return std::bit_cast<float>(bits); };
        if (i / result_words == 1) {
            const float allowed = number(a[i | 3]);
            if (std::abs(number(a[i]) - number(b[i])) <= allowed) continue;
            return fmt::format("result {} notes {} against {}, where {} is allowed", invocation, number(a[i]),
                               number(b[i]), allowed);
        }
        const bool zeros_of_storage =
            i / result_words == 2 && (a[i] | b[i]) << 1 == 0; // Floats, whose zero may have either sign.
        if (a[i] != b[i] && !zeros_of_storage)
            return fmt::format("word {} (of result {}) is {:#x} against {:#x}", i, invocation, a[i], b[i]);
    }
    return {};
}

Rig::Rig(Device device) : device_(std::move(device)) {
    std::mt19937 random;
    buffers_.push_back(tame_buffer(device_, Usage::uniform, 128, random));
    bindings_.push_back({.slot = 0, .buffer = buffers_.back()});

    const auto bind = [&](Texture texture, const SamplerDesc& sampler) {
        textures_.push_back(std::move(texture));
        samplers_.push_back(device_.create_sampler(sampler).value());
        bindings_.push_back(
            {.slot = uint32_t(bindings_.size()), .texture = textures_.back(), .sampler = samplers_.back()});
    };
    const SamplerDesc smooth{.wrap_u = Wrap::repeat, .wrap_v = Wrap::mirror, .wrap_w = Wrap::clamp};
    const SamplerDesc nearest{.magnify = Filter::nearest, .minify = Filter::nearest, .mip = Filter::nearest};
    bind(noise_texture(device_, Format::rgba8, TextureType::flat, 1, random), smooth);
    bind(noise_texture(device_, Format::rgba8, TextureType::array, 4, random), smooth);
    bind(noise_texture(device_, Format::rgba8, TextureType::volume, texture_side, random), smooth);
    bind(noise_texture(device_, Format::rgba8, TextureType::cube, 1, random), {});
    bind(noise_texture(device_, Format::rgba8ui, TextureType::flat, 1, random), nearest);

    Texture depth =
        device_
            .create_texture({.size = {side, side}, .format = Format::depth32f, .usage = Usage::sampled | Usage::target})
            .value();
    device_.submit(device_.begin_pass({.depth = {.texture = depth, .clear = 0.5f}})).value();
    bind(std::move(depth), {.compare = Compare::less});

    buffers_.push_back(tame_buffer(device_, Usage::storage, 4096, random));
    bindings_.push_back({.slot = 7, .buffer = buffers_.back()});
}

Outcome Rig::run(const Shader& shader, uint32_t seed) {
    std::mt19937 random(seed);
    struct {
        std::array<float, 4> floats;
        std::array<int32_t, 4> integers;
    } constants{};
    for (float& value : constants.floats) value = tame_float(random);
    for (int32_t& value : constants.integers) value = int32_t(random());
    const std::vector<Specialization> specialization{
        {0, random() % 2 == 0}, {1, int32_t(random() % 16) - 8}, {2, tame_float(random)}};
    return shader.stage() == Stage::compute ? dispatch(shader, bytes_of(constants), specialization)
                                            : draw(shader, bytes_of(constants), specialization);
}

Outcome Rig::draw(const Shader& shader, Bytes constants, const std::vector<Specialization>& specialization) {
    const bool per_vertex = shader.stage() == Stage::vertex;
    const Pipeline pipeline =
        device_
            .create_pipeline({.vertex = per_vertex ? shader : whole_target(),
                              .fragment = per_vertex ? pass_results_on() : shader,
                              .topology = per_vertex ? Topology::points : Topology::triangles,
                              .color = {{.format = Format::rgba32ui}, {.format = Format::rgba32ui}},
                              .specialization = specialization})
            .value();
    const TextureDesc target{.size = {side, side}, .format = Format::rgba32ui, .usage = Usage::target};
    const Texture exact = device_.create_texture(target).value(), rough = device_.create_texture(target).value();
    const Group group = device_.create_group({bindings_}).value();

    RenderPass pass = device_.begin_pass({.color = {{.texture = exact}, {.texture = rough}}});
    pass.draw({.pipeline = pipeline,
               .groups = {group},
               .constants = constants,
               .mesh = {.count = per_vertex ? side * side : 3}});
    device_.submit(std::move(pass)).value();
    Outcome outcome;
    append(outcome, device_.read_texels(exact));
    append(outcome, device_.read_texels(rough));
    return outcome;
}

Outcome Rig::dispatch(const Shader& shader, Bytes constants, const std::vector<Specialization>& specialization) {
    const ComputePipeline pipeline = device_.create_compute_pipeline({shader, specialization}).value();
    const Buffer own = device_.create_buffer({.size = own_bytes, .usage = Usage::storage | Usage::readback}).value();
    GroupDesc bindings{bindings_};
    bindings.bindings.push_back({.slot = 8, .buffer = own});
    const Group group = device_.create_group(bindings).value();

    device_.dispatch({.pipeline = pipeline, .groups = {group}, .constants = constants, .y = 2}).value();
    Outcome outcome;
    append(outcome, device_.read_buffer(own, 0, own_bytes));
    return outcome;
}

} // namespace verso::test
