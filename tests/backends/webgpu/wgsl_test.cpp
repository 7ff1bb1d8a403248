// The WGSL writer, against the SPIR-V that it started from: each shader must compute the same on WebGPU and Vulkan.
#include "wgsl_shaders.h"

#include <verso/verso.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace verso::test {
namespace {

constexpr size_t row_length = 512, result_count = 16 * row_length; // As in results.glsl.

std::vector<float> run_on(Device& device, const std::string& shader) {
    std::vector<float> counting(128);
    std::iota(counting.begin(), counting.end(), 1.f);
    std::vector<uint8_t> texels(6 * 4 * 4 * 4);
    for (size_t i = 0; i < texels.size(); ++i) texels[i] = uint8_t(i * 37 % 251);
    std::vector<Bytes> faces(6);
    for (size_t face = 0; face < 6; ++face) faces[face] = bytes_of(texels).subspan(64 * face, 64);

    auto buffer = [&](Usage usage, Bytes contents) { return device.create_buffer({0, usage, contents}).value(); };
    auto texture = [&](Format format) { return device.create_texture_from_pixels({{4, 4}, format, faces[0]}).value(); };
    const Buffer results = buffer(Usage::storage | Usage::readback, bytes_of(std::vector<float>(result_count)));
    const Buffer uniforms = buffer(Usage::uniform, bytes_of(counting));
    const Buffer storage = buffer(Usage::storage, bytes_of(counting));
    const Buffer counters = buffer(Usage::storage, bytes_of(std::array<uint32_t, 8>{}));
    const Texture colors = texture(Format::rgba8), numbers = texture(Format::rgba8ui);
    const Texture cube = device.create_cube_texture_from_pixels({4, Format::rgba8ui, faces}).value();
    const Texture depths =
        device.create_texture({.size = {4, 4}, .format = Format::depth32f, .usage = Usage::target | Usage::sampled})
            .value();
    device.submit(device.begin_pass({.depth = {.texture = depths, .clear = 0.4f}})).value();
    const Sampler nearest =
        device.create_sampler({Filter::nearest, Filter::nearest, Filter::nearest, Wrap::repeat, Wrap::mirror}).value();
    const Sampler comparing = device.create_sampler({.compare = Compare::less}).value();

    const Group first = device
                            .create_group({{{.slot = 0, .buffer = results},
                                            {.slot = 1, .buffer = uniforms},
                                            {.slot = 2, .buffer = storage},
                                            {.slot = 3, .buffer = counters},
                                            {.slot = 4, .texture = colors, .sampler = nearest},
                                            {.slot = 5, .texture = numbers, .sampler = nearest},
                                            {.slot = 6, .texture = depths, .sampler = nearest},
                                            {.slot = 7, .texture = depths, .sampler = comparing},
                                            {.slot = 8, .texture = depths},
                                            {.slot = 9, .texture = cube, .sampler = nearest}}})
                            .value();
    const Group second = device.create_group({{{.sampler = nearest}}}).value();
    ComputePipelineDesc desc{wgsl_shaders().shader(shader + ".comp").value()};
    if (shader == "arithmetic") desc.specialization = {{1, -3}, {2, 0.25f}, {4, 9u}};
    const ComputePipeline pipeline = device.create_compute_pipeline(desc).value();
    device.dispatch({.pipeline = pipeline, .groups = {first, second}, .constants = bytes_of(counting).first(128)})
        .value();

    const Readback ticket = device.read_buffer(results, 0, result_count * sizeof(float)).value();
    ticket.wait();
    std::vector<float> values(result_count);
    ticket.copy_to(mutable_bytes_of(values)).value();
    return values;
}

class Wgsl : public testing::TestWithParam<const char*> {};

TEST_P(Wgsl, ComputesWhatItsSpirvDoes) {
    Result<Device> webgpu = open_device({.backend = Backend::webgpu});
    if (!webgpu) GTEST_SKIP() << webgpu.error().message;
    Result<Device> vulkan = open_device({.backend = Backend::vulkan});
    if (!vulkan) GTEST_SKIP() << vulkan.error().message;

    const std::vector<float> actual = run_on(*webgpu, GetParam()), expected = run_on(*vulkan, GetParam());
    EXPECT_GT(std::ranges::count_if(expected, [](float value) { return value != 0; }), 100);
    for (size_t i = 0; i < result_count; ++i)
        ASSERT_NEAR(actual[i], expected[i], 1e-3 * std::max(1.f, std::abs(expected[i])))
            << "result " << i % row_length << " of invocation " << i / row_length;
}

INSTANTIATE_TEST_SUITE_P(Shaders, Wgsl, testing::Values("arithmetic", "atomics", "control_flow", "layouts", "textures"),
                         [](const auto& shader) { return shader.param; });

TEST(WgslRefusal, NamesWhatTheLanguageLacks) {
    Result<Device> device = open_device({.backend = Backend::webgpu});
    if (!device) GTEST_SKIP() << device.error().message;
    for (const auto& [shader, lack] : {std::pair{"shadow_level.comp", "depth comparison"},
                                       {"depth_gradient.comp", "also compares"},
                                       {"long_chain.comp", "else if"}}) {
        const auto pipeline = device->create_compute_pipeline({wgsl_shaders().shader(shader).value()});
        ASSERT_FALSE(pipeline) << shader;
        EXPECT_EQ(pipeline.error().code, ErrorCode::bad_shader);
        EXPECT_NE(pipeline.error().message.find(lack), std::string::npos) << pipeline.error().message;
    }
}

} // namespace
} // namespace verso::test
