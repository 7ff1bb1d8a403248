// A bundle's ESSL and WGSL count on names and bindings that the back ends supply, and those too must last.
#include "bundle/damage.h"
#include "bundle/pipelines.h"
#include "kit/on_each_backend.h"

#include <numeric>

namespace verso::test {
namespace {

using Version1 = OnEachBackend;
using Version2 = OnEachBackend;

TEST_P(Version1, StillDraws) {
    const ShaderBundle bundle = ShaderBundle::load(version_1()).value();
    PipelineDesc desc = shapes_pipeline(bundle.shaders());
    desc.specialization = {{3, 0.125f}}; // The default would discard.
    const Pipeline pipeline = device().create_pipeline(desc).value();

    // Each has a position, and then the identity matrix.
    std::vector<float> vertices;
    for (const auto [x, y] : {std::array{-1.0f, -1.0f}, {3.0f, -1.0f}, {-1.0f, 3.0f}})
        vertices.insert(vertices.end(), {x, y, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
    const Buffer mesh = device().create_buffer({.usage = Usage::vertex, .contents = bytes_of(vertices)}).value();
    const Buffer frame = device().create_buffer({.size = 80, .usage = Usage::uniform}).value();
    const Texture base = upload({1, 1}, Format::rgba8, std::vector<uint8_t>{40, 80, 120, 160});
    const Texture shadows = device()
                                .create_texture({.size = {1, 1},
                                                 .format = Format::depth32f,
                                                 .type = TextureType::array,
                                                 .usage = Usage::sampled | Usage::target})
                                .value();
    const Texture ids =
        device().create_texture({.size = {2, 2}, .format = Format::r32ui, .type = TextureType::volume}).value();
    const Sampler nearest = device().create_sampler({Filter::nearest, Filter::nearest, Filter::nearest}).value();
    const Sampler comparison = device().create_sampler({.compare = Compare::always}).value();
    const Group first = device().create_group({{{.buffer = frame}}}).value();
    const Group second =
        device()
            .create_group({{{.slot = 1, .texture = shadows}, {.slot = 2, .texture = base, .sampler = nearest}}})
            .value();
    const Group third =
        device()
            .create_group({{{.sampler = comparison}, {.slot = 1, .texture = ids}, {.slot = 2, .sampler = nearest}}})
            .value();

    const TextureDesc target{.size = {1, 1}, .usage = Usage::target};
    const Texture color = device().create_texture(target).value(), other = device().create_texture(target).value();
    const std::array<float, 11> constants{0, 0, 0, 0, 2, 1, 0.5f, 0, 0, 1, 0};
    Draw draw{.pipeline = pipeline,
              .groups = {first, second, third},
              .constants = bytes_of(constants),
              .mesh = {.vertices = {mesh}, .count = 3}};
    RenderPass pass = device().begin_pass({.color = {{.texture = color}, {.texture = other}}});
    pass.draw(draw);
    device().submit(std::move(pass)).value();
    EXPECT_EQ(download<uint8_t>(color), (std::vector<uint8_t>{40, 40, 30, 0}));

    // Some drivers need the shader patched for a scissor with several samples.
    desc.samples = 4;
    const Pipeline multisampled = device().create_pipeline(desc).value();
    const auto square = [&](uint32_t samples) {
        return device().create_texture({.size = {2, 2}, .samples = samples, .usage = Usage::target}).value();
    };
    const Texture samples = square(4), other_samples = square(4), resolved = square(1);
    draw.pipeline = multisampled;
    draw.scissor = Region{1, 1, 1, 1};
    pass = device().begin_pass({.color = {{.texture = samples, .resolve = resolved}, {.texture = other_samples}}});
    pass.draw(draw);
    device().submit(std::move(pass)).value();
    EXPECT_EQ(download<uint8_t>(resolved), (std::vector<uint8_t>{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 40, 40, 30, 0}));
}

TEST_P(Version1, StillComputes) {
    const Shader shader = ShaderBundle::load(version_1()).value().shader("sum.comp").value();
    const ComputePipeline pipeline = device().create_compute_pipeline({shader}).value();
    const std::vector<uint32_t> threes(4 + 8 * 4, 3);
    const Buffer values = device().create_buffer({.usage = Usage::storage, .contents = bytes_of(threes)}).value();
    const Buffer total = device().create_buffer({.size = 4, .usage = Usage::storage | Usage::readback}).value();
    const Texture picture =
        device().create_texture({.size = {8, 2}, .format = Format::rgba16f, .usage = Usage::storage}).value();
    const Group group =
        device()
            .create_group({{{.buffer = values}, {.slot = 1, .buffer = total}, {.slot = 2, .texture = picture}}})
            .value();
    device().dispatch({.pipeline = pipeline, .groups = {group}, .x = 1}).value();

    const Readback ticket = device().read_buffer(total, 0, 4).value();
    ticket.wait();
    uint32_t sum = 0;
    ticket.copy_to(mutable_bytes_of(sum)).value();
    EXPECT_EQ(sum, 16 * 3u);
}

TEST_P(Version2, StillTakesSizesAndBases) {
    const ShaderBundle bundle = ShaderBundle::load(version_2()).value();
    const ComputePipeline sized =
        device().create_compute_pipeline({bundle.shader("sized.comp").value(), {{0, 2u}, {1, 3}}}).value();
    const Buffer results = device().create_buffer({.size = 16, .usage = Usage::storage | Usage::readback}).value();
    device().dispatch({.pipeline = sized, .groups = {device().create_group({{{.buffer = results}}}).value()}}).value();
    const Readback ticket = device().read_buffer(results, 0, 16).value();
    ticket.wait();
    std::array<uint32_t, 4> sums{};
    ticket.copy_to(mutable_bytes_of(sums)).value();
    EXPECT_EQ(sums, (std::array<uint32_t, 4>{4112, 4109, 4106, 4103}));

    const Pipeline points = device()
                                .create_pipeline({.vertex = bundle.shader("bases.vert").value(),
                                                  .fragment = bundle.shader("shared_slot.frag").value(),
                                                  .topology = Topology::points})
                                .value();
    const Texture picture = upload({1, 1}, Format::rgba8, std::vector<uint32_t>{0xff302010});
    const Sampler sampler = device().create_sampler().value();
    const Group group =
        device().create_group({{{.texture = picture, .sampler = sampler}, {.slot = 1, .texture = picture}}}).value();
    const Texture target = device().create_texture({.size = {8, 4}, .usage = Usage::target}).value();
    RenderPass pass = device().begin_pass({.color = {{.texture = target}}});
    pass.draw({.pipeline = points, .groups = {group}, .mesh = {.count = 1, .first = 5}, .first_instance = 2});
    device().submit(std::move(pass)).value();
    EXPECT_EQ(download<uint32_t>(target).at(2 * 8 + 5), 0xff302010);
}

TEST_P(Version2, StillTakesLongConstants) {
    const Shader shader = ShaderBundle::load(version_2()).value().shader("long_constants.comp").value();
    const ComputePipeline copying = device().create_compute_pipeline({shader}).value();
    std::vector<uint32_t> constants(256), copy(256);
    std::iota(constants.begin(), constants.end(), 1);
    const Buffer results = device().create_buffer({.size = 1024, .usage = Usage::storage | Usage::readback}).value();
    device().dispatch({copying, {device().create_group({{{.buffer = results}}}).value()}, bytes_of(constants)}).value();
    const Readback ticket = device().read_buffer(results, 0, 1024).value();
    ticket.wait();
    ticket.copy_to(mutable_bytes_of(copy)).value();
    EXPECT_EQ(copy, constants);
}

INSTANTIATE_TEST_SUITE_P(, Version1, OnEachBackend::backends(), OnEachBackend::name);
INSTANTIATE_TEST_SUITE_P(, Version2, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso::test
