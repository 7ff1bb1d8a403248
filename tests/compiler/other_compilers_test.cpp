// SPIR-V in the forms that DXC, Slang and newer targets of glslang write, run on each back end.
#include "compiler/other_compilers.h"

#include "bundle/shader_code.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

namespace verso::test {
namespace {

/// Two entry points in one file, in Slang's manner: its own source language, vertex ids that count from the draw's
/// base, matrices as structs of arrays, logical copies, and capabilities that nothing uses.
constexpr const char* slang_like = R"(
    OpCapability Shader
    OpCapability DrawParameters
    OpCapability StorageImageReadWithoutFormat
    OpExtension "SPV_KHR_non_semantic_info"
    OpExtension "SPV_GOOGLE_user_type"
    %notes = OpExtInstImport "NonSemantic.Shader.DebugInfo.999"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %corners "corners" %index %base %position
    OpEntryPoint Fragment %paint "paint" %palette %color
    OpExecutionMode %paint OriginUpperLeft
    OpSource !11 1
    OpName %palette "palette"
    OpDecorate %index BuiltIn VertexIndex
    OpDecorate %base BuiltIn BaseVertex
    OpDecorate %position BuiltIn Position
    OpDecorate %color Location 0
    OpDecorate %palette DescriptorSet 0
    OpDecorate %palette Binding 0
    OpDecorateString %palette UserTypeGOOGLE "cbuffer"
    OpDecorate %stored_rows ArrayStride 16
    OpMemberDecorate %stored 0 Offset 0
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %id NoSignedWrap
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %bool = OpTypeBool
    %int = OpTypeInt 32 1
    %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4
    %i0 = OpConstant %int 0
    %i1 = OpConstant %int 1
    %i2 = OpConstant %int 2
    %low = OpConstant %float -1
    %high = OpConstant %float 3
    %zero = OpConstant %float 0
    %one = OpConstant %float 1
    %stored_rows = OpTypeArray %vec4 %i2
    %stored = OpTypeStruct %stored_rows
    %rows = OpTypeArray %vec4 %i2
    %plain = OpTypeStruct %rows
    %block = OpTypeStruct %stored
    %nothing = OpConstantNull %plain
    %block_pointer = OpTypePointer Uniform %block
    %stored_pointer = OpTypePointer Uniform %stored
    %int_input = OpTypePointer Input %int
    %vec4_output = OpTypePointer Output %vec4
    %palette = OpVariable %block_pointer Uniform
    %index = OpVariable %int_input Input
    %base = OpVariable %int_input Input
    %position = OpVariable %vec4_output Output
    %color = OpVariable %vec4_output Output
    %note = OpExtInst %void %notes 200 %i0

    %corners = OpFunction %void None %function
    %corners_start = OpLabel
    %given_index = OpLoad %int %index
    %given_base = OpLoad %int %base
    %id = OpISub %int %given_index %given_base
    %is_second = OpIEqual %bool %id %i1
    %is_third = OpIEqual %bool %id %i2
    %x = OpSelect %float %is_second %high %low
    %y = OpSelect %float %is_third %high %low
    %corner = OpCompositeConstruct %vec4 %x %y %zero %one
    OpStore %position %corner
    OpReturn
    OpFunctionEnd

    %paint = OpFunction %void None %function
    %paint_start = OpLabel
    %line = OpExtInst %void %notes 103 %note
    %place = OpAccessChain %stored_pointer %palette %i0
    %loaded = OpLoad %stored %place
    %copied = OpCopyLogical %plain %loaded
    %first = OpCompositeExtract %float %copied 0 0 0
    %is_lit = OpFOrdGreaterThan %bool %first %zero
    %chosen = OpSelect %plain %is_lit %copied %nothing
    %second = OpCompositeExtract %vec4 %chosen 0 1
    OpStore %color %second
    OpReturn
    OpFunctionEnd
)";

/// Passes the length of a shared array through that array, and writes it. `more` may add decorations.
Words sized_by(const std::string& length, const std::string& more = "") {
    return assembled(fmt::format(R"(
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %result DescriptorSet 0
        OpDecorate %result Binding 0
        OpDecorate %given SpecId 0
        {}
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %int = OpTypeInt 32 1
        %ivec3 = OpTypeVector %int 3
        %empty = OpTypeStruct
        %zero = OpConstant %int 0
        %one = OpConstant %int 1
        %given = OpSpecConstant %int 0
        %ones = OpConstantComposite %ivec3 %one %one %one
        %zeros = OpConstantNull %ivec3
        %nothing = OpConstantComposite %empty
        %twos = OpSpecConstantOp %ivec3 IAdd %ones %ones
        %stray = OpSpecConstantOp %ivec3 VectorShuffle %ones %ones 0 1 7
        %length = {}
        %array = OpTypeArray %int %length
        %block = OpTypeStruct %int
        %array_pointer = OpTypePointer Workgroup %array
        %element_pointer = OpTypePointer Workgroup %int
        %block_pointer = OpTypePointer StorageBuffer %block
        %member_pointer = OpTypePointer StorageBuffer %int
        %shared = OpVariable %array_pointer Workgroup
        %result = OpVariable %block_pointer StorageBuffer
        %main = OpFunction %void None %function
        %start = OpLabel
        %element = OpAccessChain %element_pointer %shared %zero
        OpStore %element %length
        %loaded = OpLoad %int %element
        %member = OpAccessChain %member_pointer %result %zero
        OpStore %member %loaded
        OpReturn
        OpFunctionEnd)",
                                 more, length),
                     SPV_ENV_UNIVERSAL_1_3);
}

TEST_P(OtherCompilers, SlangsFormsDraw) {
    const Words words = assembled(slang_like);
    const Shader vertex = compile_spirv(words, "both.spv", {.entry_point = "corners"}).value();
    const Shader fragment = compile_spirv(words, "both.spv", {.entry_point = "paint"}).value();
    EXPECT_TRUE(vertex.reflection().bindings.empty());
    const std::array<float, 8> rows{1, 0, 0, 0, 0, 1, 1, 1};
    const Buffer palette = device().create_buffer({.usage = Usage::uniform, .contents = bytes_of(rows)}).value();
    EXPECT_EQ(drawn(vertex, fragment, {{.buffer = palette}}, 30), Words(2, 0xffffff00));
}

TEST_P(OtherCompilers, EveryVersionComputesTheSame) {
    const std::string source = R"(
        #extension GL_EXT_control_flow_attributes : require
        #extension GL_EXT_nonuniform_qualifier : require
        #extension GL_EXT_scalar_block_layout : require
        layout(local_size_x_id = 4) in;
        struct Item { uvec2 pair; uint more[2]; };
        layout(binding = 0) buffer Items { Item items[]; };
        layout(binding = 1, r32ui) readonly uniform uimage2D picture;
        layout(constant_id = 5) const uint length = 1;
        layout(binding = 2, scalar) uniform Terms { uint terms[length]; };
        shared uint slots[gl_WorkGroupSize.x];
        const uint table[3] = {7, 8, 9};
        void main() {
            uint at = gl_LocalInvocationIndex;
            Item item = items[nonuniformEXT(at)], other = Item(uvec2(0), uint[](0, 0));
            slots[at] = imageLoad(picture, ivec2(0)).x + table[at] + terms[at];
            barrier();
            item.pair = at == 1 ? item.pair : uvec2(slots[2 - at]);
            [[HINT]] for (int i = 0; i < 2; ++i) item.more[i] += at;
            items[at] = at == 2 ? other : item;
        })";
    const Texture picture =
        device()
            .create_texture_from_pixels(
                {.size = {1, 1}, .format = Format::r32ui, .pixels = bytes_of(Words{100}), .usage = Usage::storage})
            .value();
    const Buffer terms =
        device().create_buffer({.usage = Usage::uniform, .contents = bytes_of(Words{10, 20, 30})}).value();
    for (const int minor : {0, 3, 4, 5, 6}) {
        // SPIR-V 1.0 has no hint with an operand, though glslang would write one.
        const std::string head = fmt::format("#version 460\n#define HINT {}", minor ? "dependency_length(2)" : "loop");
        const Shader shader = compile_spirv(spirv_of(head + source, EShLangCompute, minor)).value();
        const Words seen = computed({shader, {{4, 3u}, {5, 3u}}}, Words(12, 1),
                                    {{.slot = 1, .texture = picture}, {.slot = 2, .buffer = terms}});
        EXPECT_EQ(seen, (Words{139, 139, 1, 1, 1, 1, 2, 2, 0, 0, 0, 0})) << "SPIR-V 1." << minor;
    }
}

TEST_P(OtherCompilers, WhatNoGlslCouldSayComputes) {
    // A constant that is undefined in part, a signed product of unsigned words, and a store of a whole block.
    const Words words = assembled(R"(
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %buffer
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 1 Offset 4
        OpDecorate %factor SpecId 0
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %pair = OpTypeStruct %uint %uint
        %block = OpTypeStruct %uint %uint
        %block_pointer = OpTypePointer StorageBuffer %block
        %pair_pointer = OpTypePointer Function %pair
        %buffer = OpVariable %block_pointer StorageBuffer
        %undefined = OpUndef %uint
        %factor = OpSpecConstant %uint 5
        %partial = OpSpecConstantComposite %pair %factor %undefined
        %main = OpFunction %void None %function
        %start = OpLabel
        %local = OpVariable %pair_pointer Function %partial
        %given = OpLoad %block %buffer
        %copy = OpLoad %pair %local
        %left = OpCompositeExtract %uint %given 0
        %right = OpCompositeExtract %uint %copy 0
        %product = OpSMulExtended %pair %left %right
        %stored = OpCopyLogical %block %product
        OpStore %buffer %stored
        OpReturn
        OpFunctionEnd)");
    EXPECT_EQ(computed({compile_spirv(words).value()}, {uint32_t(-3), 0}), (Words{uint32_t(-15), uint32_t(-1)}));
}

TEST_P(OtherCompilers, EachWayToDiscardDiscards) {
    // A demoted pixel must go on lending its value to its neighbor's derivative.
    for (const auto& [word, green] : {std::pair{"discard", "1"}, {"demote", "1"}, {"demote", "dFdx(x * x) / 2"}}) {
        const std::string source = fmt::format(R"(#version 460
            #extension GL_EXT_demote_to_helper_invocation : require
            layout(location = 0) out vec4 color;
            void main() {{
                float x = gl_FragCoord.x;
                if (x < 1) {};
                color = vec4(0, {}, 0, 1);
            }})",
                                               word, green);
        const Shader fragment = compile_spirv(spirv_of(source, EShLangFragment, 6)).value();
        EXPECT_EQ(drawn(cover(), fragment, {}), (Words{0, 0xff00ff00})) << word << ", " << green;
    }
}

TEST_P(OtherCompilers, CodeThatNeverRunsMayIndexPastASpecializedLength) {
    // The indices become constants by inlining and by folding. The tight block has the module optimized twice.
    for (const char* layout : {"std430", "scalar"}) {
        const std::string source = fmt::format(R"(
            #extension GL_EXT_scalar_block_layout : require
            layout(constant_id = 0) const int length = 4;
            layout(binding = 0, {}) buffer Results {{ uint sum; uvec3 rest[]; }};
            uint own[length];
            void put(const int at) {{ if (at < length) own[at] = sum + at; }}
            void main() {{
                put(0), put(2), put(5);
                int near = 2, far = 5;
                sum = own[0];
                if (near < length) sum += own[near];
                if (far < length) sum += own[far];
            }})",
                                               layout);
        const Shader shader = compile_glsl(source, Stage::compute).value();
        EXPECT_EQ(computed({shader, {{0, 1}}}, Words(8, 10))[0], 10u) << layout;
        EXPECT_EQ(computed({shader, {{0, 6}}}, Words(8, 10))[0], 37u) << layout;
    }
}

TEST_P(OtherCompilers, ASharedArrayMayHaveNoLengthUntilItIsSpecialized) {
    const Shader shader = compile_spirv(sized_by("OpSpecConstantOp %int ISub %given %one")).value();
    EXPECT_EQ(computed({shader, {{0, 4}}}, {0}), Words{3});
    EXPECT_MENTIONS(device().create_compute_pipeline({shader}).error().message, "a length of -1");
}

TEST_P(OtherCompilers, AnyBitsButZeroAreTrueInASize) {
    const Shader shader = compile_glsl(R"(
        layout(constant_id = 0) const bool first = false;
        layout(constant_id = 1) const bool second = false;
        shared uint slots[first == second ? 1 : 0];
        void main() { slots[0] = 1; })",
                                       Stage::compute)
                              .value();
    EXPECT_TRUE(device().create_compute_pipeline({shader, {{0, 2u}, {1, true}}}));
    EXPECT_FALSE(device().create_compute_pipeline({shader, {{0, 2u}}}));
}

TEST_P(OtherCompilers, AConstantTableIsHeldOnce) {
    std::string numbers = "0";
    for (int number = 1; number < 32; ++number) numbers += fmt::format(", {}", number * 7);
    const Shader fragment = compile_glsl("const int table[32] = {" + numbers + R"(};
        int look_up(int at) { return table[at & 31]; }
        layout(location = 0) out vec4 color;
        void main() {
            int x = int(gl_FragCoord.x);
            color = vec4(look_up(x + 1), look_up(look_up(x + 1)), look_up(x + 3), 255) / 255;
        })",
                                         Stage::fragment)
                                .value();
    EXPECT_EQ(drawn(cover(), fragment, {}), (Words{0xff153107, 0xff1c620e}));

    // Safari lets a function's variables hold 8,192 bytes.
    const std::string& wgsl = fragment.code().wgsl;
    const size_t type = wgsl.find(" = array<i32, 32>"), name = wgsl.rfind(' ', type - 1);
    const std::string copy = " =" + wgsl.substr(name, type - name) + ";";
    ASSERT_NE(wgsl.find(copy), std::string::npos);
    EXPECT_EQ(wgsl.find(copy), wgsl.rfind(copy));
    EXPECT_EQ(type, wgsl.rfind(" = array<i32, 32>"));
}

TEST_P(OtherCompilers, StagesMayPassAnArrayOfBlocks) {
    const Shader vertex = compile_glsl(R"(
        layout(location = 0) out Channel { float level; } channels[2];
        void main() {
            gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1);
            channels[0].level = 0.2, channels[1].level = 0.4;
        })",
                                       Stage::vertex)
                              .value();
    const Shader fragment = compile_glsl(R"(
        layout(location = 0) in Channel { float level; } channels[2];
        layout(location = 0) out vec4 color;
        void main() { color = vec4(channels[0].level, channels[1].level, 0, 0); })",
                                         Stage::fragment)
                                .value();
    EXPECT_EQ(drawn(vertex, fragment, {}), Words(2, 0x6633));
}

TEST_P(OtherCompilers, AMemoryBarrierNeedsNoStorage) {
    const Shader fragment =
        compile_glsl("layout(location = 0) out vec4 color; void main() { memoryBarrier(); color = vec4(1); }",
                     Stage::fragment)
            .value();
    EXPECT_EQ(drawn(cover(), fragment, {}), Words(2, 0xffffffff));
}

INSTANTIATE_TEST_SUITE_P(, OtherCompilers, OnEachBackend::backends(), OnEachBackend::name);

/// What other back ends leave undefined.
class InSoftware : public OtherCompilers {};

TEST_P(InSoftware, AVertexShaderWithNoPositionKeepsNoneFromEarlierDraws) {
    const Shader white =
        compile_glsl("layout(location = 0) out vec4 color; void main() { color = vec4(1); }", Stage::fragment).value();
    EXPECT_EQ(drawn(cover(), white, {}), Words(2, 0xffffffff));
    EXPECT_EQ(drawn(compile_glsl("void main() {}", Stage::vertex).value(), white, {}), Words(2, 0));
}

INSTANTIATE_TEST_SUITE_P(, InSoftware, testing::Values(std::pair(Backend::soft, true)), OnEachBackend::name);

TEST(EntryPoints, AreChosenByNameOrAllTaken) {
    const Words words = assembled(slang_like);
    EXPECT_MENTIONS(error_of(compile_spirv(words, "both.spv")), "both.spv has these entry points: corners, paint");
    EXPECT_MENTIONS(error_of(compile_spirv(words, "both.spv", {.entry_point = "main"})), "corners, paint");

    const std::string path = testing::TempDir() + fmt::format("entry-points-{}.spv", getpid());
    std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(words.data()), 4 * std::ssize(words));
    const std::vector<Shader> shaders = compile_entry_points(path).value();
    std::filesystem::remove(path);
    ASSERT_EQ(shaders.size(), 2u);
    EXPECT_TRUE(shaders[0].name().ends_with(".spv:corners") && shaders[0].stage() == Stage::vertex);
    EXPECT_TRUE(shaders[1].name().ends_with(".spv:paint") && shaders[1].stage() == Stage::fragment);
}

TEST(EntryPoints, ThatShareANameAreToldApartByTheirStages) {
    std::string text = slang_like;
    text.replace(text.find("\"paint\""), 7, "\"corners\"");
    const Words words = assembled(text);
    EXPECT_MENTIONS(error_of(compile_spirv(words)), "corners.Vertex, corners.Fragment");
    const Shader fragment = compile_spirv(words, "both.spv", {.entry_point = "corners.Fragment"}).value();
    EXPECT_EQ(fragment.name(), "both.spv:corners.Fragment");
    EXPECT_EQ(fragment.stage(), Stage::fragment);
}

TEST(EntryPoints, AreNamedWhenOneIsRefused) {
    std::string text = slang_like;
    text.replace(text.find("Binding 0"), 9, "Binding 40");
    EXPECT_MENTIONS(error_of(compile_spirv(assembled(text), "both.spv", {.entry_point = "paint"})),
                    "both.spv:paint: 'palette': binding 40");
}

TEST(EntryPoints, HaveALimit) {
    std::string text;
    for (int number = 0; number < 257; ++number) text += fmt::format("OpEntryPoint Vertex %f \"n{}\"\n", number);
    EXPECT_MENTIONS(error_of(compile_spirv(assembled(text))), "257 entry points, past the limit of 256");
}

TEST(Sizes, OfAWorkgroupMayComeFromAnyConstant) {
    const auto sides = [](const std::string& constant) {
        const Words words = sized_by("OpConstant %int 1", "OpDecorate " + constant + " BuiltIn WorkgroupSize");
        return compile_spirv(words).value().reflection().workgroup_size;
    };
    EXPECT_EQ(sides("%twos"), (std::array{2u, 2u, 2u}));
    EXPECT_EQ(sides("%zeros"), (std::array{1u, 1u, 1u})); // A pipeline refuses the zeros.
}

TEST(Refusals, CoverWhatTheValidatorLetsThrough) {
    for (const char* operation : {"CompositeExtract %ones 3000000", "CompositeExtract %ones", "IAdd %nothing %one",
                                  "CompositeExtract %stray 2", "VectorShuffle %one %one 0"})
        EXPECT_MENTIONS(error_of(compile_spirv(sized_by(std::string("OpSpecConstantOp %int ") + operation))),
                        "more than arithmetic on integers");

    Words words = spirv_of("#version 460\nlayout(binding = 0) buffer B { mat4 m[2]; }; void main() { m[0] = m[1]; }",
                           EShLangCompute, 3);
    constexpr std::array<uint32_t, 3> matrix_stride{0, 7, 16}; // The member, the decoration and its value.
    const auto found = std::ranges::search(words, matrix_stride);
    ASSERT_FALSE(found.empty());
    words.erase(found.begin() - 2, found.end());
    EXPECT_MENTIONS(error_of(compile_spirv(words)), "MatrixStride");
}

TEST(Refusals, NameTheThingInSpirvThatHasNoNames) {
    const auto refusal = [](const std::string& text, EShLanguage stage = EShLangFragment) {
        return error_of(compile_spirv(spirv_of("#version 460\n" + text, stage, 5)));
    };
    EXPECT_MENTIONS(refusal("void main() { gl_FragDepth = gl_Layer; }"), "the built-in variable Layer");
    EXPECT_MENTIONS(refusal("layout(points) in; layout(points, max_vertices = 1) out; void main() {}", EShLangGeometry),
                    "the Geometry stage");
    EXPECT_MENTIONS(refusal("layout(binding = 0) writeonly uniform image2D t;"
                            "void main() { imageStore(t, ivec2(0), vec4(0)); }"),
                    "'t': a storage image with no stated format");
    EXPECT_MENTIONS(refusal("#extension GL_ARB_sparse_texture_clamp : require\nlayout(binding = 0) uniform sampler2D t;"
                            "void main() { gl_FragDepth = textureClampARB(t, vec2(0), 1).x; }"),
                    "the capability MinLod");
    EXPECT_MENTIONS(
        refusal("#extension GL_EXT_buffer_reference : require\nlayout(buffer_reference) buffer R { float f; };"
                "layout(push_constant) uniform C { R r; }; void main() { gl_FragDepth = r.f; }"),
        "the capability PhysicalStorageBufferAddresses");
    EXPECT_MENTIONS(error_of(compile_spirv(assembled("OpCapability !9999 OpExtension \"SPV_NEW_thing\""))),
                    "a capability from SPV_NEW_thing");
    Words later = assembled(slang_like);
    later[1] = 0x10700;
    EXPECT_MENTIONS(error_of(compile_spirv(later)), "is SPIR-V 1.7");
}

} // namespace
} // namespace verso::test
