#include "baked_shaders.h"
#include "bundle/limits.h"
#include "bundle/shader_code.h"
#include "spirv/module.h"

#include <verso/compiler/compile.h>
#include <verso/core/pass.h>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <pthread.h>

#include <algorithm>

namespace verso::test {
namespace {

using bundle::BindingKind;

static_assert(bundle::set_count == max_groups && bundle::slot_count == max_slots &&
              bundle::location_count == max_vertex_attributes && bundle::color_output_count == max_color_targets &&
              bundle::constants_capacity == max_constants_bytes);

const bundle::ShaderCode& baked(std::string_view name) { return baked_shaders().shader(name).value().code(); }

std::string error_of(const Result<Shader>& shader) { return shader ? "no error" : shader.error().message; }

#define EXPECT_MENTIONS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

std::string names_of(const auto& list) {
    std::string names;
    for (const auto& item : list) names += item.name + ' ';
    return names;
}

TEST(Reflection, CompositesTakeOneVariableForEachLocation) {
    const bundle::Reflection& vertex = baked("shapes.vert").reflection;
    EXPECT_EQ(names_of(vertex.inputs), "position model[0] model[1] model[2] model[3] ");
    ASSERT_EQ(names_of(vertex.outputs), "varyings.color varyings.id varyings.uv[0] varyings.uv[1] ");
    EXPECT_EQ(vertex.outputs[1].interpolation, bundle::Interpolation::flat);
    EXPECT_EQ(vertex.outputs[1].type, bundle::ScalarType::unsigned_integer);
    EXPECT_EQ(vertex.outputs[3].location, 3u);
    EXPECT_EQ(vertex.outputs[3].components, 2u);
    EXPECT_EQ(vertex.constants_bytes, 44u);
    EXPECT_EQ(names_of(baked("shapes.frag").reflection.outputs), "colors[0] colors[1] ");
}

TEST(Reflection, BindingsAreSortedAndSayHowTheyAreUsed) {
    const bundle::Reflection& fragment = baked("shapes.frag").reflection;
    ASSERT_EQ(names_of(fragment.bindings), "frame shadows base comparison ids nearest ");
    const auto& bindings = fragment.bindings;
    EXPECT_EQ(bindings[0].min_bytes, 76u);
    EXPECT_TRUE(bindings[1].shadow && bindings[1].sampled && bindings[1].texture_type == TextureType::array);
    EXPECT_TRUE(bindings[2].kind == BindingKind::combined_sampler && bindings[2].sampled && !bindings[2].shadow);
    EXPECT_TRUE(bindings[3].kind == BindingKind::sampler && bindings[3].shadow);
    EXPECT_TRUE(bindings[4].texel_type == bundle::ScalarType::unsigned_integer && !bindings[4].sampled);
    EXPECT_TRUE(fragment.discards && fragment.takes_derivatives && fragment.reads_frag_coord);
    EXPECT_FALSE(fragment.writes_depth || fragment.writes_storage || fragment.reads_front_facing);
    ASSERT_EQ(fragment.specialization.size(), 1u);
    EXPECT_EQ(fragment.specialization[0].id, 3u);
}

TEST(Reflection, StorageIsReadOrWrittenByItsUses) {
    const bundle::Reflection& compute = baked("sum.comp").reflection;
    ASSERT_EQ(names_of(compute.bindings), "Values Total picture ");
    EXPECT_TRUE(compute.bindings[0].read && !compute.bindings[0].written);
    EXPECT_EQ(compute.bindings[0].min_bytes, 32u);
    EXPECT_TRUE(compute.bindings[1].read && compute.bindings[1].written);
    EXPECT_TRUE(!compute.bindings[2].read && compute.bindings[2].written);
    EXPECT_EQ(compute.bindings[2].storage_format, Format::rgba16f);
    EXPECT_EQ(compute.workgroup_size, (std::array<uint32_t, 3>{8, 2, 1}));
    EXPECT_EQ(compute.shared_memory_bytes, 256u);
}

TEST(Reflection, SharedStructsAreLaidOutAsInStd430) {
    const Shader shader = compile_glsl("struct S { float a; vec4 b; float c; }; shared S s[10];"
                                       "void main() { s[gl_LocalInvocationIndex].a = 1; }",
                                       Stage::compute)
                              .value();
    EXPECT_EQ(shader.code().reflection.shared_memory_bytes, 480u);
}

TEST(Compile, StorageThatADrawOnlyReadsIsMarkedSo) {
    const auto marks_in = [](const std::string& statement) {
        const Shader shader =
            compile_glsl("layout(binding = 0) buffer B { float f; }; void main() {" + statement + "}", Stage::fragment)
                .value();
        const spirv::Module module = spirv::read_module(shader.code().spirv).value();
        return std::ranges::count_if(module.decorated, [](const auto& entry) { return entry.second.non_writable; });
    };
    EXPECT_EQ(marks_in("gl_FragDepth = f;"), 1);
    EXPECT_EQ(marks_in("++f;"), 0);
}

TEST(Compile, FileGivesWhatWasBakedAndReportsItsIncludes) {
    std::vector<std::string> includes;
    const Shader shader = compile_file("tests/compiler/shaders/shapes.vert",
                                       {.defines = {"TINT=0.5"},
                                        .on_include = [&](const std::string& path) { includes.push_back(path); }})
                              .value();
    EXPECT_EQ(shader.name(), "shapes.vert");
    EXPECT_EQ(shader.code().spirv, baked("shapes.vert").spirv);
    EXPECT_EQ(includes, std::vector<std::string>{"tests/compiler/shaders/tint.glsl"});
}

TEST(Compile, TakesSpirv) {
    for (const Shader& shader : baked_shaders().shaders().first(3)) {
        const Shader again = compile_spirv(shader.code().spirv).value();
        EXPECT_EQ(again.stage(), shader.stage());
        EXPECT_EQ(again.code().reflection.outputs.size(), shader.code().reflection.outputs.size());
    }
    std::vector<uint32_t> cut = baked("sum.comp").spirv;
    cut.resize(cut.size() / 2);
    EXPECT_MENTIONS(error_of(compile_spirv(cut, "cut.spv")), "cut.spv is not valid SPIR-V");
    EXPECT_MENTIONS(error_of(compile_spirv({})), "not little-endian SPIR-V");
}

TEST(Compile, ABundleForBrowsersIsSmallerAndRefusedElsewhere) {
    const std::vector<std::byte> bytes = save_for_browsers(baked_shaders().shaders());
    EXPECT_LT(bytes.size(), baked_shaders().save().size());
    const Result<ShaderBundle> loaded = ShaderBundle::load(bytes);
    ASSERT_FALSE(loaded);
    EXPECT_MENTIONS(loaded.error().message, "is for browsers");
}

TEST(Compile, SourceSavedOnWindowsGivesTheSameCode) {
    const auto words_of = [](std::string_view source) {
        return compile_glsl(source, Stage::vertex).value().code().spirv;
    };
    EXPECT_EQ(words_of("\xef\xbb\xbf#version 450\r\nvoid main() {\r\ngl_Position = vec4(1);\r\n}"),
              words_of("void main() { gl_Position = vec4(1); }\n"));
    EXPECT_MENTIONS(error_of(compile_glsl("\xff\xfev", Stage::vertex)), "UTF-16");
}

TEST(Compile, ErrorsNameTheFileAndLine) {
    EXPECT_MENTIONS(error_of(compile_glsl("#version 450\n\nvoid main() { oops; }", Stage::vertex, "a/b.vert")),
                    "a/b.vert:3: 'oops'");
    EXPECT_MENTIONS(error_of(compile_file("tests/compiler/shaders/shapes.vert")), "shaders/tint.glsl:1: 'TINT'");
    EXPECT_MENTIONS(error_of(compile_glsl("\n#include \"absent.glsl\"\n", Stage::vertex, "b.vert")), "b.vert:2:");
    EXPECT_MENTIONS(error_of(compile_glsl("", Stage::vertex, "empty.vert")), "empty.vert");
    EXPECT_MENTIONS(error_of(compile_file("absent.frag")), "Cannot read absent.frag");
    EXPECT_MENTIONS(error_of(compile_file("tests/compiler/shaders/tint.glsl")), ".vert, .frag or .comp");
}

std::string repeated(std::string_view text, int count) {
    std::string all;
    for (int i = 0; i < count; ++i) all += fmt::format(fmt::runtime(text), i, i + 1);
    return all;
}

Result<Shader> compile_long(const std::string& globals, const std::string& body) {
    return compile_glsl("layout(location = 0) in float v; layout(location = 0) out float o;" + globals +
                            "void main() {" + body + "}",
                        Stage::fragment, "x");
}

TEST(Compile, ALongRowOfBranchesNeedsNoneOfTheCallersStack) {
    const auto compile = [](void*) -> void* {
        EXPECT_EQ(error_of(compile_long("", repeated("if (v > {0}) o += v;", 200))), "no error");
        return nullptr;
    };
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    pthread_t thread{};
    ASSERT_EQ(pthread_create(&thread, &small, compile, nullptr), 0);
    pthread_join(thread, nullptr);
}

TEST(Compile, RefusesWhatWouldGrowTooLarge) {
    const std::string doubling = "void f{1}() {{ f{0}(); f{0}(); }}";
    const std::string calls = "void f0() { ++o; }" + repeated(doubling, 100);
    const std::string branches = "void f0() { if (v > o) ++o; }" + repeated(doubling, 13);
    const std::string huge = "float a[100000000], b[100000000];";
    const std::pair<Result<Shader>, const char*> cases[] = {
        {compile_long(calls, "f100();"), "instructions once its calls are inlined, past the limit of 524288"},
        {compile_long(branches, "f13();"), "basic blocks once its calls are inlined, past the limit of 16384"},
        {compile_long(huge, "o = a[1];"), "past the limit of 1048576"},
        {compile_long("float a[4000], b[4000];", repeated("a = b; b[{0}] = v;", 300)), "past the limit of 1048576"},
        {compile_long("float a[5000], b[5000];", "a = b;"), "copies whole, past the limit of 4096"},
        {compile_long("", repeated("if (v > {0})", 257) + "o = 1;"), "control flow past the limit of 256"},
        {compile_long(huge, "o = float(a == b);"), "x:1: a value has more than 1048576"},
        {compile_long("", "o = v" + repeated("+v", 17000) + ";"), "x:1: an expression nests more than 16384"},
        {compile_long("layout(constant_id = 0) const int n = 0; const int k0 = ivec2(1, 2)[n];" +
                          repeated("const int k{1} = k{0} + k{0};", 60),
                      "o = k60;"),
         "x:1: the shader passes 1048576"},
        {compile_long("", std::string(max_shader_source_bytes, ' ')), "past the limit of 4 MiB"},
    };
    for (const auto& [shader, reason] : cases) {
        ASSERT_FALSE(shader) << reason;
        EXPECT_EQ(shader.error().code, ErrorCode::limit_exceeded);
        EXPECT_EQ(shader.error().message[0], 'x');
        EXPECT_MENTIONS(shader.error().message, reason);
    }
}

TEST(Compile, RefusesWhatIsNotPortable) {
    struct Case {
        const char *declarations, *statement, *reason;
        Stage stage = Stage::fragment;
    };
    const Case cases[] = {
        {"layout(set = 3, binding = 0) uniform sampler2D t;", "o = texture(t, o.xy);", "x:3: 't': set 3"},
        {"layout(binding = 32) uniform sampler2D t;", "o = texture(t, o.xy);", "x:3: 't': binding 32"},
        {"layout(binding = 0) uniform sampler2D t, u;", "o = texture(t, texture(u, o.xy).xy);", "a second resource"},
        {"layout(binding = 0) uniform sampler2D t[2];", "o = texture(t[1], o.xy);", "an array of textures"},
        {"layout(binding = 0) uniform sampler1D t;", "o = texture(t, o.x);", "a 1D texture"},
        {"layout(binding = 0) uniform sampler2DMSArray t;", "o = texelFetch(t, ivec3(0), 0);",
         "an array of multisampled"},
        {"layout(binding = 0, r32f) uniform image2DMS t;", "o = imageLoad(t, ivec2(0), 0);", "a multisampled storage"},
        {"layout(binding = 0) uniform samplerBuffer t;", "o = texelFetch(t, 0);", "a buffer texture"},
        {"layout(binding = 0) uniform sampler2D t;", "o.xy = textureQueryLod(t, o.xy);", "x:3: textureQueryLod"},
        {"layout(binding = 0) uniform sampler2D t;", "o = textureGatherOffset(t, o.xy, ivec2(-8, 8));", "-8 to 7"},
        {"layout(binding = 0, r32ui) uniform uimage2D t;", "imageAtomicAdd(t, ivec2(0), 1);", "an image atomic"},
        {"layout(binding = 0, rg16) uniform image2D t;", "imageStore(t, ivec2(0), o);", "a storage image of Rg16"},
        {"layout(push_constant) uniform C { mat4 a[32]; float c; };", "o.x = c;", "2052 bytes"},
        {"layout(location = 0) noperspective in vec4 v;", "o = v;", "'v': noperspective"},
        {"layout(location = 0) sample in vec4 v;", "o = v;", "per-sample"},
        {"layout(location = 0, component = 1) in float v;", "o.x = v;", "layout(component)"},
        {"layout(location = 0) in vec4 v[16];", "o = v[1];", "more than 15 locations"},
        {"layout(location = 8) out vec4 ninth;", "ninth = o;", "location 8, where the last is 7"},
        {"layout(constant_id = 0) const int n = 2; layout(binding = 0) uniform U { float a[n], b; };", "o.x = b;",
         "other than a block's last member"},
        {"layout(constant_id = 0) const int n = 2; struct S { float a[n]; } s;", "o.x = s.a[0];", "'s': a struct that"},
        {"layout(constant_id = 0) const int n = 2; layout(location = 0) in float v[n];", "o.x = v[0];",
         "'v': an input"},
        {"layout(binding = 0) uniform sampler2D t;", "o = textureGatherOffset(t, o.xy, ivec2(o));", "varying offsets"},
        {"layout(binding = 0) uniform texture2D t; layout(binding = 0) uniform samplerShadow s;"
         "layout(binding = 1) uniform texture2D u; layout(binding = 2) uniform sampler r;",
         "o = texture(sampler2D(t, r), o.xy) + texture(sampler2DShadow(u, s), o.xyz);", "'t': sharing a slot with 's'"},
        {"#extension GL_ARB_shader_draw_parameters : require\nlayout(push_constant) uniform C { mat4 a, b; };",
         "o = a[gl_BaseInstanceARB];", "with over 120 bytes of push constants", Stage::vertex},
        {"", "o.x = float(double(o.y) * double(o.z));", "x:3: a type of 64 bits"},
        {"", "o.x = gl_SampleID;", "x:3: 'gl_SampleID'"},
        {"", "o.x = gl_ClipDistance[0];", "reading gl_ClipDistance"},
        {"#extension GL_KHR_shader_subgroup_arithmetic : enable", "o = subgroupAdd(o);", "a subgroup operation"},
        {"", "gl_CullDistance[0] = 1;", "x:3: a cull distance", Stage::vertex},
        {"layout(binding = 0) buffer B { float f; };", "f = 1;", "writing storage in a vertex", Stage::vertex},
    };
    for (const Case& refused : cases) {
        const std::string source = std::string(refused.declarations) + "\nlayout(location = 0) out vec4 o;\n" +
                                   "void main() { " + refused.statement + " }";
        EXPECT_MENTIONS(error_of(compile_glsl(source, refused.stage, "x")), refused.reason);
    }
}

} // namespace
} // namespace verso::test
