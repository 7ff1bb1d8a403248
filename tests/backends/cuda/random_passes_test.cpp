// Passes of random draws, under random fixed-function state, give the software back end's bytes.
// VERSO_PASS_SEEDS=FIRST:LAST runs more than the few that CI does.
#include <verso/compiler/compile.h>
#include <verso/verso.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>

namespace verso {
namespace {

constexpr std::string_view vertex_source = R"(
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 smooth_tint;
layout(location = 1) centroid out vec2 centroid_tint;
layout(location = 2) flat out uint instance;
layout(push_constant) uniform Constants { vec4 shift; };
void main() {
    gl_Position = position + shift * float(gl_InstanceIndex) * position.w;
    smooth_tint = tint, centroid_tint = tint.zw, instance = gl_InstanceIndex;
#ifdef CLIPS
    gl_ClipDistance[0] = tint.x - 0.2, gl_ClipDistance[1] = position.x + 0.5, gl_ClipDistance[2] = 0.9 - tint.y;
#endif
})";

constexpr std::string_view fragment_source = R"(
layout(constant_id = 0) const uint habit = 0;
layout(location = 0) in vec4 smooth_tint;
layout(location = 1) centroid in vec2 centroid_tint;
layout(location = 2) flat in uint instance;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
void main() {
    first = smooth_tint;
    second = vec4(fract(gl_FragCoord.xy / 7), gl_FragCoord.z, gl_FrontFacing ? gl_FragCoord.w : float(instance) / 4);
    if (habit == 1 && fract(smooth_tint.x * 5) < 0.3) discard;
    if (habit == 2) first.xy = centroid_tint;
    if (habit == 3) first.yz = fwidth(smooth_tint.yz) * 9;
#ifdef COUNTS
    first.y = fract(gl_PrimitiveID * 0.13);
#endif
#ifdef WRITES_DEPTH
    gl_FragDepth = smooth_tint.y;
#endif
})";

struct Shaders {
    Shader vertex = compile_glsl(vertex_source, Stage::vertex).value();
    Shader fragment = compile_glsl(fragment_source, Stage::fragment).value();
    Shader clips = compile_glsl(vertex_source, Stage::vertex, "clips", {.defines = {"CLIPS"}}).value();
    Shader counts = compile_glsl(fragment_source, Stage::fragment, "counts", {.defines = {"COUNTS"}}).value();
    Shader writes_depth =
        compile_glsl(fragment_source, Stage::fragment, "depth", {.defines = {"WRITES_DEPTH"}}).value();
};

class RandomPass {
public:
    RandomPass(Device& device, const Shaders& shaders, uint32_t seed)
        : device_(device), shaders_(shaders), random_(seed) {}

    /// Each color target, then depth if it has one sample, then the queries.
    std::vector<std::vector<std::byte>> draw() {
        const std::array pipelines{random_pipeline(), random_pipeline(), random_pipeline()};
        const QuerySet queries = device_.create_query_set({.count = draws}).value();
        const Texture depth = target(depth_format_, samples_);
        const std::array drawn{target(formats_[0], samples_), target(formats_[1], samples_)};
        const std::array resolved{target(formats_[0], 1), target(formats_[1], 1)};
        for (const bool clears : {true, false}) {
            PassDesc desc{.depth = {.texture = depth}, .occlusion = queries};
            for (size_t index = 0; index < drawn.size(); ++index)
                desc.color.push_back({.texture = drawn[index],
                                      .clear = clears ? std::optional(Color{0.1, 0.3, 0.2, 0.9}) : std::nullopt,
                                      .resolve = samples_ > 1 ? resolved[index].handle() : TextureHandle()});
            if (clears) desc.depth.clear = reversed_ ? 0.1f : 0.9f;
            RenderPass pass = device_.begin_pass(desc);
            for (uint32_t index = 0; index < draws; ++index) add_draw(pass, pipelines[below(pipelines.size())], index);
            device_.submit(std::move(pass)).value();
        }

        std::vector<std::vector<std::byte>> answers;
        const auto keep = [&](const Result<Readback>& ticket) {
            ticket.value().wait();
            const Bytes bytes = ticket->bytes().value();
            answers.emplace_back(bytes.begin(), bytes.end());
        };
        for (const Texture& texture : samples_ > 1 ? resolved : drawn) keep(device_.read_texels(texture));
        if (samples_ == 1) keep(device_.read_texels(depth, {.aspect = Aspect::depth}));
        keep(device_.read_queries(queries, 0, draws));
        return answers;
    }

private:
    static constexpr uint32_t draws = 8;

    struct Vertex {
        std::array<float, 4> position;
        std::array<uint16_t, 4> tint;
    };

    uint32_t below(uint32_t end) { return uint32_t(random_() % end); }
    bool one_in(uint32_t count) { return below(count) == 0; }
    float between(float low, float high) { return low + (high - low) * float(below(1 << 16)) / (1 << 16); }
    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[below(uint32_t(choices.size()))];
    }

    Format random_format() {
        using enum Format;
        if (samples_ == 1 && one_in(4)) return one_of({rg32f, rgba32f, rg11b10f});
        return one_of({rgba8, rgba8, rgba8_srgb, bgra8, r8, rg8, rgb10a2, r16f, rgba16f});
    }

    Texture target(Format format, uint32_t samples) {
        return device_.create_texture({.size = size_, .format = format, .samples = samples, .usage = Usage::target})
            .value();
    }

    ColorTarget random_target(Format format) {
        const auto equation = [&] {
            return BlendEquation{BlendFactor(below(13)), BlendFactor(below(12)), BlendOp(below(5))};
        };
        return {format,
                one_of<std::optional<Blend>>({std::nullopt, blend_over, blend_add, Blend{equation(), equation()}}),
                uint8_t(one_in(3) ? below(16) : 0b1111)};
    }

    /// Half are opaque, and so take the other way through the kernels.
    Pipeline random_pipeline() {
        PipelineDesc desc{
            .vertex = shaders_.vertex,
            .fragment = shaders_.fragment,
            .vertex_buffers = {{.attributes = {{0, VertexFormat::float32x4}, {1, VertexFormat::unorm16x4, 16}}}},
            .topology = one_in(2) ? Topology::triangles : Topology(below(5)),
            .cull = Cull(below(3)),
            .front = Winding(below(2)),
            .color = {{formats_[0]}, {formats_[1]}},
            .depth = {.format = depth_format_,
                      .compare = reversed_ ? one_of({Compare::greater, Compare::greater_equal})
                                           : one_of({Compare::less, Compare::less_equal})},
            .samples = samples_,
            .specialization = {{0, one_in(2) ? 0 : below(4)}}};
        if (desc.topology == Topology::triangles && one_in(4)) desc.depth.bias = 3, desc.depth.slope_bias = 1.5f;
        if (one_in(4)) desc.vertex = shaders_.clips;
        const bool is_strip = desc.topology == Topology::triangle_strip || desc.topology == Topology::line_strip;
        if (!is_strip && one_in(4)) desc.fragment = shaders_.counts;
        desc.depth.clamp = one_in(4);
        if (one_in(2)) return device_.create_pipeline(desc).value();

        desc.color = {random_target(formats_[0]), random_target(formats_[1])};
        desc.depth.write = one_in(2);
        if (one_in(2)) desc.depth.compare = Compare(below(8));
        if (one_in(6)) desc.fragment = shaders_.writes_depth;
        desc.alpha_to_coverage = samples_ > 1 && info_of(formats_[0]).channels == 4 && one_in(4);
        const auto face = [&] {
            return StencilFace{Compare(below(8)), StencilOp(below(8)), StencilOp(below(8)), StencilOp(below(8))};
        };
        if (info_of(depth_format_).stencil && one_in(2))
            desc.stencil = {face(), face(), uint8_t(random_()), uint8_t(random_())};
        return device_.create_pipeline(desc).value();
    }

    /// A walk, whose steps make primitives of about one size. Some are flat, so that depths tie, and some need
    /// clipping.
    Buffer random_vertices(uint32_t count) {
        const float step = count > 100 ? 0.05f : one_of({0.1f, 0.5f, 3.f}), spread = one_of({0.f, 0.4f, 0.7f});
        const float least_w = spread == 0 ? 1 : one_of({1.f, 0.2f, -0.2f});
        std::vector<Vertex> vertices(count);
        float x = between(-1, 1), y = between(-1, 1);
        for (Vertex& vertex : vertices) {
            x = std::clamp(x + between(-step, step), -1 - step, 1 + step);
            y = std::clamp(y + between(-step, step), -1 - step, 1 + step);
            const float w = between(least_w, 1);
            vertex.position = {x * std::abs(w), y * std::abs(w), between(0.5f - spread, 0.5f + spread) * w, w};
            for (uint16_t& channel : vertex.tint) channel = uint16_t(random_());
        }
        return device_.create_buffer({.usage = Usage::vertex, .contents = bytes_of(vertices)}).value();
    }

    /// Anywhere, or one of the quarters, as the views of an atlas are.
    Region random_region() {
        const uint32_t x = below(size_.width), y = below(size_.height), width = size_.width / 2,
                       height = size_.height / 2;
        return one_of<Region>({whole(size_),
                               {x / 2, y / 2, size_.width - x, size_.height - y},
                               {below(2) * width, below(2) * height, width, height}});
    }

    void add_draw(RenderPass& pass, const Pipeline& pipeline, uint32_t index) {
        const uint32_t count = 3 + below(one_of({6, 40, 40, 1500}));
        std::vector<uint16_t> indices(count + count % 2);
        for (uint32_t at = 0; at < count; ++at)
            indices[at] = one_in(30) ? UINT16_MAX : uint16_t(at - below(std::min(at + 1, 3u)));
        const Buffer index_buffer =
            device_.create_buffer({.usage = Usage::index, .contents = bytes_of(indices)}).value();
        const Buffer vertices = random_vertices(count);
        const std::array shift{between(-0.2f, 0.2f), between(-0.2f, 0.2f), 0.f, 0.f};
        pass.draw({.pipeline = pipeline,
                   .constants = bytes_of(shift),
                   .mesh = {.vertices = {vertices},
                            .indices = {one_in(2) ? BufferHandle() : index_buffer.handle()},
                            .index_format = IndexFormat::uint16,
                            .count = count},
                   .instances = one_of({1u, 1u, 3u, count < 50 ? 20u : 2u}),
                   .first_instance = below(2),
                   .viewport = one_in(4) ? Viewport{random_region(), 0.2f, 0.7f} : Viewport{random_region()},
                   .scissor = one_in(4) ? random_region() : whole(size_),
                   .blend_constant = {0.2f, 0.9f, 0.4f, 0.6f},
                   .stencil_reference = uint8_t(below(3)),
                   .query = one_in(8) ? std::optional(index) : std::nullopt});
    }

    Device& device_;
    const Shaders& shaders_;
    std::mt19937 random_;
    const Size size_{2 + below(150), 2 + below(100)};
    const uint32_t samples_ = one_of({1, 4});
    const bool reversed_ = one_in(2);
    const std::array<Format, 2> formats_{random_format(), random_format()};
    const Format depth_format_ = one_of({Format::depth16, Format::depth32f, Format::depth24_stencil8});
};

TEST(RandomPasses, GiveTheSoftwareBackEndsBytes) {
    Device soft = open_device({.backend = Backend::soft}).value(),
           cuda = open_device({.backend = Backend::cuda}).value();
    const Shaders shaders;
    uint32_t first = 1, last = 16;
    if (const char* seeds = std::getenv("VERSO_PASS_SEEDS")) {
        ASSERT_EQ(std::sscanf(seeds, "%u:%u", &first, &last), 2);
    }
    for (uint32_t seed = first; seed <= last; ++seed) {
        const auto expected = RandomPass(soft, shaders, seed).draw(), actual = RandomPass(cuda, shaders, seed).draw();
        for (size_t answer = 0; answer < expected.size(); ++answer) {
            const auto differs = std::ranges::mismatch(actual[answer], expected[answer]).in1;
            EXPECT_TRUE(differs == actual[answer].end())
                << "seed " << seed << ", answer " << answer << ", byte " << differs - actual[answer].begin();
        }
    }
}

} // namespace
} // namespace verso
