// What the host makes, as devices sample it.
#include <verso/kit/environment.h>
#include <verso/pixels/blocks.h>
#include <verso/pixels/convert.h>

#include "kit/on_each_backend.h"
#include "kit/quad.h"

#include <cmath>
#include <random>

namespace verso {
namespace {

class Sampling : public OnEachBackend {
protected:
    /// Drivers have decoders of their own, which makes them the oracle for ours.
    void expect_decoders_agree(Feature feature, Compression family) {
        if (!device().has(feature)) GTEST_SKIP() << "no " << name_of(feature);
        const Pipeline pipeline = device()
                                      .create_pipeline({.vertex = shader("quad.vert"),
                                                        .fragment = shader("fetch.frag"),
                                                        .topology = Topology::triangle_strip,
                                                        .color = {{.format = Format::rgba32ui}}})
                                      .value();
        for (const FormatInfo& info : all_formats()) {
            // One block size is enough for ASTC's sRGB decoding.
            if (info.compression != family || (info.encoding == Encoding::srgb && info.block_width > 4)) continue;
            const uint32_t across = family == Compression::astc                                 ? 12
                                    : info.format >= Format::bc6h && info.format <= Format::bc7 ? 80
                                                                                                : 24;
            const Size size{across * info.block_width, across * info.block_height};
            const std::vector<uint8_t> blocks = random_blocks(info, size);
            const Image decoded = decode_blocks({size, info.format, bytes_of(blocks)});
            std::vector<float> ours(size_t(size.width) * size.height * 4);
            to_floats(decoded.format, decoded.bytes, ours);
            const std::vector<float> theirs = fetch(pipeline, upload(size, info.format, blocks));
            float worst = 0;
            for (size_t i = 0; i < ours.size(); ++i) {
                const bool encoded = info.encoding == Encoding::srgb && i % 4 != 3;
                const float error = encoded ? float(srgb8_from_linear(ours[i]) - srgb8_from_linear(theirs[i]))
                                            : (ours[i] - theirs[i]) * 255;
                if (!(std::abs(error) <= worst)) worst = std::abs(error);
            }
            EXPECT_LE(worst, steps_allowed(info)) << info.name;
        }
    }

private:
    /// In 255ths. ASTC has more bits than we keep. BC1 to BC5 leave their arithmetic open, and an
    /// NVIDIA H100 is up to 7 away.
    float steps_allowed(const FormatInfo& info) {
        if (info.format <= Format::bc5) return device().adapter().type == AdapterType::cpu ? 2.01f : 8;
        if (info.name.starts_with("eac")) return 255.0f / 2047; // SwiftShader widens the 11 bits with zeros.
        return info.compression == Compression::astc ? 1.01f : 0.01f;
    }

    static std::vector<uint8_t> random_blocks(const FormatInfo& info, Size size) {
        std::mt19937 random(info.vulkan);
        std::vector<uint8_t> blocks(image_bytes(info.format, size));
        for (size_t at = 0; at < blocks.size(); at += info.block_bytes) {
            const std::span block(&blocks[at], info.block_bytes);
            do {
                std::ranges::generate(block, std::ref(random));
                if (info.format == Format::bc7) block[0] = (block[0] | 1) << random() % 8; // Each mode as often.
            } while (info.compression == Compression::astc && !is_plain_astc(info, block));
        }
        return blocks;
    }

    /// Most random bits are no ASTC block, or an HDR one, whose error color drivers differ on.
    static bool is_plain_astc(const FormatInfo& info, std::span<const uint8_t> block) {
        const uint32_t partitions = block[1] >> 3 & 3, bits = block[1] | block[2] << 8 | block[3] << 16;
        const uint32_t endpoint_mode = partitions == 0 ? bits >> 5 & 15 : bits >> 17 & 15;
        if ((partitions != 0 && (bits >> 15 & 3) != 0) || (0xc88c >> endpoint_mode & 1) != 0) return false;
        const Image texel = decode_blocks({{1, 1}, info.format, bytes_of(block)});
        return !std::ranges::equal(texel.bytes, bytes_of(uint32_t{0xffff00ff}));
    }

    std::vector<float> fetch(const Pipeline& pipeline, const Texture& source) {
        const Texture target =
            device()
                .create_texture({.size = source.size(), .format = Format::rgba32ui, .usage = Usage::target})
                .value();
        const Sampler sampler = device().create_sampler().value();
        const Group group = device().create_group({.bindings = {{.texture = source, .sampler = sampler}}}).value();
        RenderPass pass = device().begin_pass({.color = {{.texture = target}}});
        pass.draw({.pipeline = pipeline, .groups = {group}, .constants = bytes_of(Quad{}), .mesh = {.count = 4}});
        device().submit(std::move(pass)).value();
        return download<float>(target);
    }
};

TEST_P(Sampling, BcDecodersAgree) { expect_decoders_agree(Feature::bc_textures, Compression::bc); }
TEST_P(Sampling, Etc2DecodersAgree) { expect_decoders_agree(Feature::etc2_textures, Compression::etc2); }
TEST_P(Sampling, AstcDecodersAgree) { expect_decoders_agree(Feature::astc_textures, Compression::astc); }

TEST_P(Sampling, TheSkyShowsWhereItLooksAndOnlyWhereDepthIsClear) {
    std::array<std::array<float, 4>, 6> colors{};
    std::vector<ImageView> faces;
    for (uint32_t face = 0; face < 6; ++face) {
        colors[face][0] = float(face + 1);
        faces.push_back({{1, 1}, Format::rgba32f, bytes_of(colors[face])});
    }
    const Environment environment = create_environment(device(), prefilter_cube(faces, {.size = 16}).value()).value();
    const Sky sky = Sky::create(device(), environment, {.color = Format::r8, .depth = Format::depth32f}).value();
    const Texture color =
        device().create_texture({.size = {3, 3}, .format = Format::r8, .usage = Usage::target}).value();
    const Texture depth =
        device().create_texture({.size = {3, 3}, .format = Format::depth32f, .usage = Usage::target}).value();
    const auto draw = [&](float cleared_depth, float compression = 0) {
        RenderPass pass = device().begin_pass(
            {.color = {{.texture = color, .clear = Color{}}}, .depth = {.texture = depth, .clear = cleared_depth}});
        sky.draw(pass, {.right = {3, 0, 0}, .up = {0, 6, 0}, .intensity = 1.0f / 255, .compression = compression});
        device().submit(std::move(pass)).value();
        return download<uint8_t>(color);
    };
    EXPECT_EQ(draw(1), (std::vector<uint8_t>{3, 3, 3, 2, 6, 1, 4, 4, 4}));
    EXPECT_EQ(draw(1, 255.0f / 6)[4], 3);
    EXPECT_EQ(draw(0.99f), std::vector<uint8_t>(9));
}

TEST_P(Sampling, FaceCamerasDrawTheCubeThatTheHostWouldBuild) {
    // Each wall is four tiles, which wind counter-clockwise from inside. The eye is off center, so it sees a little of
    // the neighboring walls and every face differs.
    const Vector3 eye{0.11f, -0.36f, 0.07f};
    const auto tile_at = [](const CubePoint& point) { return 1 + point.face * 4 + (point.u > 0) + 2 * (point.v > 0); };
    const Texture cube =
        device()
            .create_texture(
                {.size = {4, 4}, .format = Format::r32ui, .type = TextureType::cube, .usage = Usage::target})
            .value();
    const Pipeline pipeline = device()
                                  .create_pipeline({.vertex = shader("quad.vert"),
                                                    .fragment = shader("id.frag"),
                                                    .topology = Topology::triangle_strip,
                                                    .cull = Cull::back,
                                                    .front = Winding::clockwise,
                                                    .color = {{.format = Format::r32ui}}})
                                  .value();
    for (uint32_t face = 0; face < 6; ++face) {
        const Matrix4 camera = cube_face_camera(face, eye, 0.1f, 10);
        RenderPass pass = device().begin_pass({.color = {{.texture = cube, .layer = face}}});
        for (uint32_t tile = 0; tile < 24; ++tile) {
            const CubePoint center{tile / 4, float(tile & 1) - 0.5f, float(tile >> 1 & 1) - 0.5f};
            const auto to_clip = [&](float right, float down) {
                const Vector3 world = cube_direction(center.face, center.u + right, center.v + down);
                std::array<float, 4> clip{camera[12], camera[13], camera[14], camera[15]};
                for (size_t i = 0; i < 12; ++i) clip[i % 4] += camera[i] * world[i / 4];
                return clip;
            };
            Quad quad{to_clip(0, 0), to_clip(0.5f, 0), to_clip(0, 0.5f), tile_at(center)};
            for (size_t i = 0; i < 4; ++i) quad.right[i] -= quad.center[i], quad.down[i] -= quad.center[i];
            pass.draw({.pipeline = pipeline, .constants = bytes_of(quad), .mesh = {.count = 4}});
        }
        device().submit(std::move(pass)).value();

        std::vector<uint32_t> expected;
        for (uint32_t i = 0; i < 16; ++i) {
            const Vector3 ray = cube_direction(face, cube_coordinate(i % 4, 4), cube_coordinate(i / 4, 4));
            float reach = INFINITY;
            for (size_t axis = 0; axis < 3; ++axis)
                reach = std::min(reach, (std::copysign(1.0f, ray[axis]) - eye[axis]) / ray[axis]);
            expected.push_back(
                tile_at(cube_point({eye[0] + ray[0] * reach, eye[1] + ray[1] * reach, eye[2] + ray[2] * reach})));
        }
        EXPECT_EQ(download<uint32_t>(cube, {.layer = face}), expected) << face;
    }
}

INSTANTIATE_TEST_SUITE_P(, Sampling, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso
