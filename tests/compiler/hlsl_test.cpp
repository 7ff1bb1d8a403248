// What everyday HLSL becomes in Slang and DXC. Each test keeps only the instructions that matter to it.
#include "bundle/shader_code.h"
#include "compiler/other_compilers.h"

#include <fmt/core.h>

#include <bit>

namespace verso::test {
namespace {

/// The sections of a compute shader, beside those that `RWByteAddressBuffer result` brings in Slang.
struct Kernel {
    std::string head, interface, names, decorations, globals, code;
};

/// `%atN` points to word N of the buffer, `%uN` is N, and `%fN` is the float.
Result<Shader> compiled(const Kernel& kernel) {
    std::string numbers, pointers;
    for (int number = 0; number < 8; ++number) {
        numbers += fmt::format("%u{0} = OpConstant %uint {0}\n%f{0} = OpConstant %float {0}\n", number);
        pointers += fmt::format("%at{0} = OpAccessChain %word_pointer %result %u0 %u{0}\n", number);
    }
    return compile_spirv(assembled(fmt::format(R"(
        OpCapability Shader
        {}
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %result {}
        OpExecutionMode %main LocalSize 1 1 1
        {}
        OpName %result "result"
        OpDecorate %words ArrayStride 4
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %result DescriptorSet 0
        OpDecorate %result Binding 0
        {}
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat 32
        %uint2 = OpTypeVector %uint 2
        %uint4 = OpTypeVector %uint 4
        %float2 = OpTypeVector %float 2
        %float2x2 = OpTypeMatrix %float2 2
        {}
        %words = OpTypeRuntimeArray %uint
        %block = OpTypeStruct %words
        %block_pointer = OpTypePointer StorageBuffer %block
        %word_pointer = OpTypePointer StorageBuffer %uint
        %result = OpVariable %block_pointer StorageBuffer
        {}
        %main = OpFunction %void None %function
        %start = OpLabel
        {}
        {}
        OpReturn
        OpFunctionEnd)",
                                               kernel.head, kernel.interface, kernel.names, kernel.decorations, numbers,
                                               kernel.globals, pointers, kernel.code)));
}

uint32_t bits(float number) { return std::bit_cast<uint32_t>(number); }

/// `result.Store(0, 7); result.Store<uint2>(16, result.Load<uint2>(0));`, where the second view has this name.
Kernel two_views(const std::string& name) {
    return {.interface = "%pairs",
            .names = "OpName %pairs \"" + name + '"',
            .decorations = R"(
                OpDecorate %pair_array ArrayStride 8
                OpDecorate %pair_block Block
                OpMemberDecorate %pair_block 0 Offset 0
                OpDecorate %pairs DescriptorSet 0
                OpDecorate %pairs Binding 0)",
            .globals = R"(
                %pair_array = OpTypeRuntimeArray %uint2
                %pair_block = OpTypeStruct %pair_array
                %pair_block_pointer = OpTypePointer StorageBuffer %pair_block
                %pair_pointer = OpTypePointer StorageBuffer %uint2
                %pairs = OpVariable %pair_block_pointer StorageBuffer)",
            .code = R"(
                OpStore %at0 %u7
                %from = OpAccessChain %pair_pointer %pairs %u0 %u0
                %to = OpAccessChain %pair_pointer %pairs %u0 %u2
                %pair = OpLoad %uint2 %from
                OpStore %to %pair
                %count = OpArrayLength %uint %pairs 0
                OpStore %at2 %count)"};
}

TEST_P(OtherCompilers, AByteAddressBufferMayHaveSeveralViews) {
    const Shader shader = compiled(two_views("result")).value();
    EXPECT_EQ(computed({shader}, {1, 2, 0, 0, 0, 0}), (Words{7, 2, 3, 0, 7, 2}));
    const std::vector<ShaderBinding> bindings = shader.reflection().bindings;
    ASSERT_EQ(bindings.size(), 1u);
    EXPECT_EQ(bindings[0].min_bytes, 4u);
    EXPECT_TRUE(bindings[0].written);
}

TEST(Refusals, TellTwoBuffersInASlotFromTwoViews) {
    EXPECT_MENTIONS(error_of(compiled(two_views("other"))), "'other': a second resource at set 0, binding 0");
}

Result<Shader> with_16_bit_types(const std::string& body) {
    return compile_glsl(R"(
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Words { vec2 floats; uvec2 halves; float one_float; uint one_half; };
        void main() {)" + body +
                            "}",
                        Stage::compute);
}

TEST_P(OtherCompilers, HalvesMayBeConvertedThrough16BitTypes) {
    // As Slang writes f32tof16 and f16tof32.
    const Shader shader = with_16_bit_types(R"(
        uvec2 packed = uvec2(float16BitsToUint16(f16vec2(floats)));
        floats = vec2(uint16BitsToFloat16(u16vec2(halves)));
        halves = packed;
        one_float = float(uint16BitsToFloat16(uint16_t(one_half)));
        one_half = uint(uint16_t(one_half));)")
                              .value();
    EXPECT_EQ(computed({shader}, {bits(1.5f), bits(-2), 0x4200, 0xabcd3800, 0, 0x1234c400}),
              (Words{bits(3), bits(0.5f), 0x3e00, 0xc000, bits(-4), 0xc400}));
}

TEST(Refusals, CoverEveryOtherUseOf16BitTypes) {
    for (const char* body :
         {"one_float = float(float16_t(one_float) * float16_t(floats.x));", "one_half = uint(float16_t(one_float));",
          "one_float = float(uint16_t(one_half));", "one_half = packFloat2x16(f16vec2(floats));",
          "float16_t kept = float16_t(one_float); floats.x = float(kept);"})
        EXPECT_MENTIONS(error_of(with_16_bit_types(body)), "a type of 16 bits") << body;
}

TEST_P(OtherCompilers, IntegersHaveDotProducts) {
    const Shader shader = compiled({.head = R"(
        OpCapability DotProduct
        OpCapability DotProductInputAll
        OpCapability DotProductInput4x8BitPacked
        OpExtension "SPV_KHR_integer_dot_product")",
                                    .code = R"(
        %left = OpLoad %uint %at0
        %right = OpLoad %uint %at1
        %first = OpCompositeConstruct %uint2 %right %u2
        %second = OpCompositeConstruct %uint2 %u3 %u5
        %whole = OpUDot %uint %first %second
        %unsigned = OpUDot %uint %left %right PackedVectorFormat4x8Bit
        %signed = OpSDot %uint %left %right PackedVectorFormat4x8Bit
        %mixed = OpSUDot %uint %left %right PackedVectorFormat4x8Bit
        OpStore %at0 %whole
        OpStore %at1 %unsigned
        OpStore %at2 %signed
        OpStore %at3 %mixed)"})
                              .value();
    EXPECT_EQ(computed({shader}, {0x020000ff, 0x030000fe, 0, 0}),
              (Words{0x030000fe * 3 + 10, 255 * 254 + 6, 2 + 6, uint32_t(-254 + 6)}));
}

TEST_P(OtherCompilers, ASampledTextureNeedNotHaveTheFormatThatSlangGuessed) {
    const Shader shader = compiled({.head = "OpCapability StorageImageExtendedFormats",
                                    .interface = "%first %second",
                                    .decorations = R"(
        OpDecorate %first DescriptorSet 0
        OpDecorate %first Binding 1
        OpDecorate %second DescriptorSet 0
        OpDecorate %second Binding 2)",
                                    .globals = R"(
        %narrow = OpTypeImage %uint 2D 2 0 0 1 R32ui
        %wide = OpTypeImage %uint 2D 2 0 0 1 Rg16ui
        %narrow_pointer = OpTypePointer UniformConstant %narrow
        %wide_pointer = OpTypePointer UniformConstant %wide
        %first = OpVariable %narrow_pointer UniformConstant
        %second = OpVariable %wide_pointer UniformConstant
        %corner = OpConstantNull %uint2)",
                                    .code = R"(
        %first_image = OpLoad %narrow %first
        %second_image = OpLoad %wide %second
        %first_texel = OpImageFetch %uint4 %first_image %corner Lod %u0
        %second_texel = OpImageFetch %uint4 %second_image %corner Lod %u0
        %red = OpCompositeExtract %uint %first_texel 0
        %green = OpCompositeExtract %uint %second_texel 1
        OpStore %at0 %red
        OpStore %at1 %green)"})
                              .value();
    const Texture ids = upload({1, 1}, Format::rgba8ui, Words{0x04030201});
    EXPECT_EQ(computed({shader}, {0, 0}, {{.slot = 1, .texture = ids}, {.slot = 2, .texture = ids}}), (Words{1, 2}));
}

TEST_P(OtherCompilers, PartOfAZeroedStructMayBeWritten) {
    const Shader shader = compiled({.globals = R"(
        %pairs = OpTypeArray %uint2 %u2
        %item = OpTypeStruct %pairs %float2x2
        %zeroed = OpConstantNull %item)",
                                    .code = R"(
        %first = OpCompositeInsert %item %u5 %zeroed 0 1 0
        %second = OpCompositeInsert %item %f3 %first 1 1 0
        %five = OpCompositeExtract %uint %second 0 1 0
        %none = OpCompositeExtract %uint %second 0 0 1
        %three = OpCompositeExtract %float %second 1 1 0
        %rounded = OpConvertFToU %uint %three
        OpStore %at0 %five
        OpStore %at1 %none
        OpStore %at2 %rounded)"})
                              .value();
    EXPECT_EQ(computed({shader}, {9, 9, 9}), (Words{5, 0, 3}));
}

TEST_P(OtherCompilers, AStructMayBeEmpty) {
    const Shader shader = compiled({.interface = "%items",
                                    .globals = R"(
        %empty = OpTypeStruct
        %item = OpTypeStruct %empty %uint
        %item_array = OpTypeArray %item %u2
        %array_pointer = OpTypePointer Private %item_array
        %item_pointer = OpTypePointer Private %item
        %items = OpVariable %array_pointer Private)",
                                    .code = R"(
        %index = OpLoad %uint %at0
        %nothing = OpCompositeConstruct %empty
        %made = OpCompositeConstruct %item %nothing %u6
        %place = OpAccessChain %item_pointer %items %index
        OpStore %place %made
        %last = OpAccessChain %item_pointer %items %u1
        %loaded = OpLoad %item %last
        %six = OpCompositeExtract %uint %loaded 1
        OpStore %at0 %six)"})
                              .value();
    EXPECT_EQ(computed({shader}, {1}), Words{6});
}

TEST_P(OtherCompilers, MatricesInOneStructMayDifferInOrder) {
    const Shader shader = compiled({.interface = "%frame",
                                    .decorations = R"(
        OpMemberDecorate %both 0 Offset 0
        OpMemberDecorate %both 0 MatrixStride 16
        OpMemberDecorate %both 0 RowMajor
        OpMemberDecorate %both 1 Offset 32
        OpMemberDecorate %both 1 MatrixStride 16
        OpMemberDecorate %both 1 ColMajor
        OpDecorate %frame_block Block
        OpMemberDecorate %frame_block 0 Offset 0
        OpDecorate %frame DescriptorSet 0
        OpDecorate %frame Binding 1)",
                                    .globals = R"(
        %both = OpTypeStruct %float2x2 %float2x2
        %frame_block = OpTypeStruct %both
        %frame_pointer = OpTypePointer Uniform %frame_block
        %float_pointer = OpTypePointer Uniform %float
        %frame = OpVariable %frame_pointer Uniform)",
                                    .code = R"(
        %in_rows = OpAccessChain %float_pointer %frame %u0 %u0 %u0 %u1
        %in_columns = OpAccessChain %float_pointer %frame %u0 %u1 %u0 %u1
        %first = OpLoad %float %in_rows
        %second = OpLoad %float %in_columns
        %first_word = OpConvertFToU %uint %first
        %second_word = OpConvertFToU %uint %second
        OpStore %at0 %first_word
        OpStore %at1 %second_word)"})
                              .value();
    const std::array<float, 16> numbers{1, 2, 0, 0, 3, 4, 0, 0, 5, 6, 0, 0, 7, 8, 0, 0};
    const Buffer frame = device().create_buffer({.usage = Usage::uniform, .contents = bytes_of(numbers)}).value();
    EXPECT_EQ(computed({shader}, {0, 0}, {{.slot = 1, .buffer = frame}}), (Words{3, 6}));
}

TEST_P(OtherCompilers, AnAtomicMaximumMayBeSignedInUnsignedWords) {
    const Shader shader = compiled({.code = "%old = OpAtomicSMax %uint %at0 %u1 %u0 %u5\nOpStore %at1 %old"}).value();
    EXPECT_EQ(computed({shader}, {uint32_t(-3), 0}), (Words{5, uint32_t(-3)}));
}

TEST_P(OtherCompilers, AFragmentShaderMayTakeClipDistancesThatItIgnores) {
    const Shader fragment = compile_glsl(R"(
        in float gl_ClipDistance[1];
        layout(location = 0) out vec4 color;
        struct Passed { float clip[1]; vec4 color; };
        vec4 shade(Passed passed) { return passed.color; }
        void main() { color = shade(Passed(gl_ClipDistance, vec4(1))); })",
                                         Stage::fragment)
                                .value();
    EXPECT_EQ(drawn(cover(), fragment, {}), Words(2, 0xffffffff));
}

TEST_P(OtherCompilers, AnArrayOfShadowMapsTakesAnOffset) {
    const Shader fragment = compile_glsl(R"(
        layout(binding = 0) uniform sampler2DArrayShadow cascades;
        layout(location = 0) out vec4 color;
        void main() { color = vec4(textureOffset(cascades, vec4(0.5, 0.5, 1, gl_FragCoord.x / 2), ivec2(1, 0))); })",
                                         Stage::fragment)
                                .value();
    const Texture cascades = device()
                                 .create_texture({.size = {4, 4},
                                                  .format = Format::depth32f,
                                                  .type = TextureType::array,
                                                  .layers = 2,
                                                  .usage = Usage::sampled | Usage::target})
                                 .value();
    device().submit(device().begin_pass({.depth = {.texture = cascades, .clear = 0.5f, .layer = 1}})).value();
    const Sampler sampler = device().create_sampler({.compare = Compare::less}).value();
    EXPECT_EQ(drawn(cover(), fragment, {{.texture = cascades, .sampler = sampler}}), (Words{0xffffffff, 0}));
}

TEST_P(OtherCompilers, ATextureMarkedAsDepthMayBeSampledPlainly) {
    const Shader shader = compiled({.interface = "%depths %nearest",
                                    .decorations = R"(
        OpDecorate %depths DescriptorSet 0
        OpDecorate %depths Binding 1
        OpDecorate %nearest DescriptorSet 0
        OpDecorate %nearest Binding 2)",
                                    .globals = R"(
        %image = OpTypeImage %float 2D 1 0 0 1 Unknown
        %sampler = OpTypeSampler
        %sampled = OpTypeSampledImage %image
        %image_pointer = OpTypePointer UniformConstant %image
        %sampler_pointer = OpTypePointer UniformConstant %sampler
        %depths = OpVariable %image_pointer UniformConstant
        %nearest = OpVariable %sampler_pointer UniformConstant
        %float4 = OpTypeVector %float 4
        %corner = OpConstantNull %float2)",
                                    .code = R"(
        %loaded_image = OpLoad %image %depths
        %loaded_sampler = OpLoad %sampler %nearest
        %both = OpSampledImage %sampled %loaded_image %loaded_sampler
        %texel = OpImageSampleExplicitLod %float4 %both %corner Lod %f0
        %depth = OpCompositeExtract %float %texel 0
        %word = OpBitcast %uint %depth
        OpStore %at0 %word)"})
                              .value();
    const Texture depths =
        device()
            .create_texture({.size = {1, 1}, .format = Format::depth32f, .usage = Usage::sampled | Usage::target})
            .value();
    device().submit(device().begin_pass({.depth = {.texture = depths, .clear = 0.25f}})).value();
    const Sampler nearest = device().create_sampler({Filter::nearest, Filter::nearest, Filter::nearest}).value();
    EXPECT_EQ(computed({shader}, {0}, {{.slot = 1, .texture = depths}, {.slot = 2, .sampler = nearest}}),
              Words{bits(0.25f)});
}

TEST(Refusals, SayWhatEsslLacksBeforeTheDriverDoes) {
    const Shader level_zero =
        compiled({.head = "OpCapability SampledCubeArray",
                  .interface = "%lights",
                  .decorations = "OpDecorate %lights DescriptorSet 0 OpDecorate %lights Binding 1",
                  .globals = R"(
        %cubes = OpTypeImage %float Cube 2 1 0 1 Unknown
        %sampled = OpTypeSampledImage %cubes
        %sampled_pointer = OpTypePointer UniformConstant %sampled
        %lights = OpVariable %sampled_pointer UniformConstant
        %float4 = OpTypeVector %float 4
        %direction = OpConstantComposite %float4 %f1 %f0 %f0 %f0)",
                  .code = R"(
        %loaded = OpLoad %sampled %lights
        %lit = OpImageSampleDrefExplicitLod %float %loaded %direction %f1 Lod %f0
        %word = OpConvertFToU %uint %lit
        OpStore %at0 %word)"})
            .value();
    EXPECT_MENTIONS(level_zero.code().essl_refusal, "a cube array at a chosen level");

    const Shader other_sign = compiled({.interface = "%most",
                                        .globals = R"(
        %shared_pointer = OpTypePointer Workgroup %uint
        %most = OpVariable %shared_pointer Workgroup)",
                                        .code = "%old = OpAtomicSMax %uint %most %u2 %u0 %u5\nOpStore %at0 %old"})
                                  .value();
    EXPECT_MENTIONS(other_sign.code().essl_refusal, "whose sign is not that of its shared variable");
}

TEST(Refusals, CoverASamplerThatMustCompareAndMustNot) {
    const auto refusal = [](int plain_slot, const char* plain) {
        return error_of(compile_glsl(fmt::format(R"(
            layout(binding = 0) uniform texture2D depths;
            layout(binding = 1) uniform samplerShadow comparing;
            layout(binding = {}) uniform sampler plain;
            void main() {{
                float blocker = texture(sampler2D(depths, {}), vec2(0.5)).r;
                gl_FragDepth = texture(sampler2DShadow(depths, comparing), vec3(blocker));
            }})",
                                                 plain_slot, plain),
                                     Stage::fragment));
    };
    EXPECT_EQ(refusal(2, "plain"), "no error");
    EXPECT_MENTIONS(refusal(0, "plain"), "'depths': sharing a slot with 'plain'");
    EXPECT_MENTIONS(refusal(2, "comparing"), "'comparing': sampling through a comparison sampler without comparing");
}

TEST(Lines, AreReadFromFullDebugInformation) {
    const Shader shader = compiled({.head = R"(
        OpExtension "SPV_KHR_non_semantic_info"
        %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100")",
                                    .names = "%path = OpString \"shaders/fill.slang\"",
                                    .globals = "%source = OpExtInst %void %debug DebugSource %path",
                                    .code = R"(
        %line = OpExtInst %void %debug DebugLine %source %u7 %u7 %u1 %u2
        OpStore %at0 %u5)"})
                              .value();
    const bundle::DebugInfo& debug = shader.code().debug;
    EXPECT_EQ(debug.files, std::vector<std::string>{"fill.slang"});
    EXPECT_EQ(std::ranges::count(debug.lines, 7u, &bundle::LineRun::line), 1);
}

} // namespace
} // namespace verso::test
