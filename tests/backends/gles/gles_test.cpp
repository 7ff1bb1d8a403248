// What the back end and the ESSL writer emulate, at both levels. The conformance suite covers the rest.
#include <verso/compiler/compile.h>
#include <verso/verso.h>

#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <numeric>

constexpr size_t unobtainable_bytes = 123456;

[[gnu::noinline]] void* operator new(size_t bytes) {
    if (void* memory = bytes == unobtainable_bytes ? nullptr : std::malloc(bytes + 1)) return memory;
    throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

namespace verso {
namespace {

using Words = std::array<uint32_t, 4>;

constexpr Features beyond_webgl2{Feature::compute, Feature::texture_views, Feature::indirect_draws,
                                 Feature::timestamp_queries, Feature::stencil_reads};
constexpr std::string_view cover = "void main() { gl_Position = vec4(gl_VertexIndex & 1, gl_VertexIndex >> 1, 0, .25)"
                                   " - vec4(.25, .25, 0, 0); }";

class Gles : public testing::TestWithParam<bool> {
protected:
    void SetUp() override {
        Result<Device> opened =
            open_device({.backend = Backend::gles,
                         .disabled_features = at_webgl2_level() ? beyond_webgl2 : Features{},
                         .driver_validation = true,
                         .on_driver_message = [](std::string_view text) { ADD_FAILURE() << text; }});
        if (!opened) GTEST_SKIP() << opened.error().message;
        device = std::move(*opened);
    }

    static bool at_webgl2_level() { return GetParam(); }

    /// For a fragment shader that writes `uvec4 result`.
    Result<Pipeline> pipeline_for(const std::string& fragment, PipelineDesc desc = {}) {
        if (!desc.vertex) desc.vertex = compile_glsl(cover, Stage::vertex).value();
        desc.fragment = compile_glsl("layout(location = 0) out uvec4 result;" + fragment, Stage::fragment).value();
        desc.color = {{.format = Format::rgba32ui}};
        return device->create_pipeline(desc);
    }

    Words result_of(Draw draw) {
        const Texture target =
            device->create_texture({.size = {1, 1}, .format = Format::rgba32ui, .usage = Usage::target}).value();
        RenderPass pass = device->begin_pass({.color = {{.texture = target, .clear = Color{}}}});
        if (draw.mesh.count == 0) draw.mesh.count = 3;
        pass.draw(draw);
        device->submit(std::move(pass)).value();
        const Readback ticket = device->read_texels(target).value();
        ticket.wait();
        Words words{};
        ticket.copy_to(mutable_bytes_of(words)).value();
        return words;
    }

    /// Of `statement`, with the operands as `uvec4 u`.
    /// It is ESSL 3.10 where the device has that, since early tests need it.
    Words evaluate(const std::string& statement, Words operands) {
        const std::string version = at_webgl2_level() ? "" : "layout(early_fragment_tests) in;";
        const Pipeline pipeline =
            pipeline_for(version + "layout(push_constant) uniform C { uvec4 u; }; void main() {" + statement + "}")
                .value();
        return result_of({.pipeline = pipeline, .constants = bytes_of(operands)});
    }

    std::optional<Device> device;
};

TEST_P(Gles, BitFunctionsThatEssl300LacksGiveGlslsAnswers) {
    constexpr uint32_t none = ~0u;
    constexpr Words bits{0, 0x80000000, 0x00f01230, 0xfffffff0};
    EXPECT_EQ(evaluate("result = uvec4(bitCount(u));", bits), (Words{0, 1, 8, 28}));
    EXPECT_EQ(evaluate("result = uvec4(findLSB(u));", bits), (Words{none, 31, 4, 4}));
    EXPECT_EQ(evaluate("result = uvec4(findMSB(u));", bits), (Words{none, 31, 23, 31}));
    EXPECT_EQ(evaluate("result = uvec4(findMSB(ivec4(u)));", bits), (Words{none, 30, 23, 3}));
    EXPECT_EQ(evaluate("result = bitfieldReverse(u);", bits), (Words{0, 1, 0x0c480f00, 0x0fffffff}));
    EXPECT_EQ(evaluate("result = uvec4(bitfieldExtract(u.z, 8, 16), bitfieldExtract(int(u.z), 8, 16),"
                       "bitfieldInsert(u.w, u.z, 8, 8), bitfieldInsert(u.w, u.z, 0, 32));",
                       bits),
              (Words{0xf012, 0xfffff012, 0xffff30f0, 0x00f01230}));
}

TEST_P(Gles, WideArithmeticAndPackingGiveGlslsAnswers) {
    constexpr Words operands{0xfedcba98, 0x87654321, 0x80ff017f, std::bit_cast<uint32_t>(-12.0f)};
    constexpr uint64_t product = uint64_t(operands[0]) * operands[1];
    constexpr auto signed_product = uint64_t(int64_t(int32_t(operands[0])) * int32_t(operands[1]));
    EXPECT_EQ(evaluate("int h, l; umulExtended(u.x, u.y, result.x, result.y); imulExtended(int(u.x), int(u.y), h, l);"
                       "result.zw = uvec2(h, l);",
                       operands),
              (Words{product >> 32, uint32_t(product), signed_product >> 32, uint32_t(signed_product)}));
    EXPECT_EQ(
        evaluate("result.x = uaddCarry(u.x, u.y, result.y); result.z = usubBorrow(u.y, u.x, result.w);", operands),
        (Words{operands[0] + operands[1], 1, operands[1] - operands[0], 1}));
    EXPECT_EQ(
        evaluate("int e; float m = frexp(uintBitsToFloat(u.w), e); result = uvec4(packUnorm4x8(unpackUnorm4x8(u.z)"
                 ".wzyx), packSnorm4x8(-unpackSnorm4x8(u.z)), floatBitsToUint(ldexp(m, e - 3)), e);",
                 operands),
        (Words{0x7f01ff80, 0x7f01ff81, std::bit_cast<uint32_t>(-1.5f), 4}));
}

TEST_P(Gles, TheWideProductOfConstantVectorsIsRight) {
    EXPECT_EQ(evaluate("uvec2 high, low; umulExtended(uvec2(3, 0x80000001u), uvec2(5, 6), high, low);"
                       "result = uvec4(high, low);",
                       {}),
              (Words{0, 3, 15, 6}));
}

TEST_P(Gles, ResultsThatEsslNarrowsKeepFullPrecision) {
    constexpr uint32_t half_2047 = 0x67ff;
    EXPECT_EQ(evaluate("result = uvec4(unpackHalf2x16(u.x).x * 2047.0, unpackUnorm4x8(u.y).x * 25500.0 + 0.5,"
                       "bitCount(u.y) * 30000, findMSB(u.y) * 30000);",
                       {half_2047, 251}),
              (Words{2047 * 2047, 25100, 7 * 30000, 7 * 30000}));
}

TEST_P(Gles, BlocksKeepTheirOffsetsAndPacking) {
    const Pipeline pipeline = pipeline_for(R"(
        layout(push_constant) uniform C { layout(offset = 8) uint i; float tight[3]; layout(row_major) mat2 m; };
        layout(binding = 0) uniform U { float first; layout(offset = 12) float fourth; layout(offset = 48) vec2 late; };
        void main() { result = uvec4(tight[i], m[0][1], fourth, late.y); })")
                                  .value();
    std::array<float, 16> counting{};
    std::iota(counting.begin(), counting.end(), 0.0f);
    const Buffer uniforms = device->create_buffer({.usage = Usage::uniform, .contents = bytes_of(counting)}).value();
    const Group group = device->create_group({.bindings = {{.buffer = uniforms}}}).value();
    counting[2] = std::bit_cast<float>(2);
    EXPECT_EQ(result_of({.pipeline = pipeline, .groups = {group}, .constants = bytes_of(counting).first(40)}),
              (Words{5, 8, 3, 13}));
}

TEST_P(Gles, ABaseVertexFarBelowZeroReachesItsAttributes) {
    const Shader vertex = compile_glsl(R"(
        layout(location = 0) in uint value;
        layout(location = 0) out uvec3 seen; // Only the fragment stage says flat.
        void main() { gl_Position = vec4(0, 0, 0, 1); seen = uvec3(value, gl_VertexIndex, gl_InstanceIndex); })",
                                       Stage::vertex)
                              .value();
    const Pipeline pipeline =
        pipeline_for("layout(location = 0) flat in uvec3 seen; void main() { result = uvec4(seen, 1); }",
                     {.vertex = vertex,
                      .vertex_buffers = {{.attributes = {{.format = VertexFormat::uint32}}}},
                      .topology = Topology::points})
            .value();
    const Buffer values = device->create_buffer({.usage = Usage::vertex, .contents = bytes_of(Words{5, 6, 7})}).value();
    const std::array<uint16_t, 2> stored{0, 1002};
    const Buffer indices = device->create_buffer({.usage = Usage::index, .contents = bytes_of(stored)}).value();
    const Mesh mesh{{values}, indices, IndexFormat::uint16, 1, 1, -1000};
    EXPECT_EQ(result_of({.pipeline = pipeline, .mesh = mesh, .first_instance = 9}), (Words{7, 2, 9, 1}));
}

TEST_P(Gles, IndexBuffersTakePartInEveryCopy) {
    const Words words{1, 2, 3, 4};
    const Buffer plain = device->create_buffer({.contents = bytes_of(words)}).value();
    const Buffer first = device->create_buffer({.size = 512, .usage = Usage::index}).value();
    const Buffer second = device->create_buffer({.size = 512, .usage = Usage::index | Usage::readback}).value();
    const Texture texture = device->create_texture({.size = {1, 2}}).value();
    device->copy_buffer({plain, 8}, {first, 256}, 4).value();
    device->copy_buffer_to_texture(first, 256, texture).value();
    device->copy_texture_to_buffer(texture, {}, second, 256).value();
    const Readback ticket = device->read_buffer(second, 248, 16).value();
    ticket.wait();
    Words read{};
    ticket.copy_to(mutable_bytes_of(read)).value();
    EXPECT_EQ(read, (Words{0, 0, 3, 0}));
}

TEST_P(Gles, LargeUploadsArriveThroughMappedStaging) {
    std::vector<uint32_t> words(1024 * 1024);
    for (uint32_t round = 0; round < 2; ++round) {
        std::iota(words.begin(), words.end(), round);
        const Texture texture =
            device->create_texture_from_pixels({{1024, 1024}, Format::r32ui, bytes_of(words)}).value();
        const Buffer buffer = device->create_buffer({.usage = Usage::readback, .contents = bytes_of(words)}).value();
        for (const auto& ticket : {device->read_texels(texture), device->read_buffer(buffer, 0, 4 * words.size())}) {
            ticket.value().wait();
            EXPECT_EQ(std::memcmp(ticket->bytes().value().data(), words.data(), 4 * words.size()), 0);
        }
    }
}

TEST_P(Gles, AShaderBeyondTheDevicesEsslIsRefusedWithTheReason) {
    const auto error_for = [&](const std::string& expression) {
        const Result<Pipeline> pipeline = pipeline_for(
            "layout(binding = 0) uniform sampler2D t; void main() { result = uvec4(" + expression + "); }");
        return pipeline ? "no error" : pipeline.error().message;
    };
    EXPECT_PRED_FORMAT2(testing::IsSubstring, at_webgl2_level() ? "needs OpenGL ES 3.1" : "no error",
                        error_for("textureGather(t, vec2(0))"));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "textureQueryLevels", error_for("textureQueryLevels(t)"));
    EXPECT_FALSE(device->lost());
}

TEST_P(Gles, RunningOutOfMemoryOnTheGlThreadLosesTheDevice) {
    const Buffer zeroed_there = device->create_buffer({.size = unobtainable_bytes}).value();
    const Readback ticket = device->work_done();
    ticket.wait();
    ASSERT_FALSE(ticket.bytes());
    EXPECT_EQ(ticket.bytes().error().code, ErrorCode::device_lost);
}

INSTANTIATE_TEST_SUITE_P(, Gles, testing::Bool(), [](const auto& level) { return level.param ? "webgl2" : "full"; });

} // namespace
} // namespace verso
