// It is written as a tutorial would have it, with no regard for what suits a software rasterizer.
#include "general/frame.h"

#include "procedural.h"

namespace bench {
namespace {

using verso::bytes_of;
using verso::ColorAttachment;
using verso::Filter;
using verso::Format;
using verso::Size;
using verso::TextureHandle;
using verso::Usage;
using verso::Wrap;

constexpr verso::Blend straight_alpha{{verso::BlendFactor::source_alpha, verso::BlendFactor::one_minus_source_alpha},
                                      verso::blend_over.alpha};
constexpr Size half_size{Script::size.width / 2, Script::size.height / 2};

/// A rectangle of pixels, or of texture coordinates.
struct Box {
    float x, y, width, height;
};

/// For `tinted.vert`.
void add_quad(Scene& scene, Box pixels, Box uv, Vec4 color, float depth = 0) {
    const auto first = uint32_t(scene.vertices.size());
    for (const float down : {0.f, 1.f})
        for (const float across : {0.f, 1.f})
            scene.vertices.push_back({{(pixels.x + across * pixels.width) * 2 / Script::size.width - 1,
                                       (pixels.y + down * pixels.height) * 2 / Script::size.height - 1, depth},
                                      {color[0], color[1], color[2]},
                                      {color[3]},
                                      {uv.x + across * uv.width, uv.y + down * uv.height}});
    scene.indices.insert(scene.indices.end(), {first, first + 1, first + 3, first, first + 3, first + 2});
}

class FrameWriter {
public:
    explicit FrameWriter(Script& script) : script_(script) {}

    void write() {
        const TextureHandle shadow_map = shadows();
        fill_gbuffer();
        const TextureHandle lit = light(shadow_map, occlusion());
        particles(lit);
        const TextureHandle glow = gaussian(bloom(lit));

        script_.begin_stage("tone-map");
        const TextureHandle mapped = screen("tone_map", script_.target(), {{.texture = lit}, {.texture = glow}});
        script_.begin_stage("antialias");
        user_interface(screen("antialias", script_.target(), {{.texture = mapped}}));
    }

private:
    /// Textures that come without a sampler get the linear one.
    verso::GroupHandle group(std::vector<verso::Binding> bindings) {
        for (verso::Binding& binding : bindings)
            if (binding.texture && !binding.sampler) binding.sampler = linear_;
        return script_.group(std::move(bindings));
    }

    TextureHandle screen(const char* shader, const ColorAttachment& target, std::vector<verso::Binding> bindings,
                         Vec4 extra = {}, const std::optional<verso::Blend>& blend = {}) {
        script_.full_screen(shader, group(std::move(bindings)), target, {.color = {{.blend = blend}}}, extra);
        return target.texture;
    }

    TextureHandle depth_texture(Size size) {
        return script_.texture(
            verso::TextureDesc{.size = size, .format = Format::depth32f, .usage = Usage::target | Usage::sampled});
    }

    TextureHandle shadows() {
        script_.begin_stage("shadows");
        const TextureHandle map = depth_texture({2048, 2048});
        script_.pass({.depth = {.texture = map, .clear = 1.f}}, "caster", "", {.depth = {.slope_bias = 3}},
                     {.mesh = mesh_}, scene_.passes[0].draws);
        return map;
    }

    void fill_gbuffer() {
        script_.begin_stage("gbuffer");
        const verso::PassDesc pass{
            .color = {script_.target(Format::rgba8_srgb), script_.target(Format::rgba16f), script_.target()},
            .depth = {.texture = depth_texture(Script::size), .clear = 1.f}};
        albedos_ = pass.color[0].texture, normals_ = pass.color[1].texture, materials_ = pass.color[2].texture;
        depths_ = pass.depth.texture;
        const auto repeating = script_.sampler({.wrap_u = Wrap::repeat, .wrap_v = Wrap::repeat});
        const auto maps =
            group({{.texture = script_.texture(scene_.textures[0], Format::rgba8_srgb), .sampler = repeating},
                   {.texture = script_.texture(scene_.textures[1]), .sampler = repeating},
                   {.texture = script_.texture(scene_.textures[2]), .sampler = repeating}});
        script_.pass(pass, "pbr", "gbuffer", {.cull = verso::Cull::back}, {.groups = {maps}, .mesh = mesh_},
                     scene_.passes[0].draws);
    }

    TextureHandle occlusion() {
        script_.begin_stage("occlusion");
        std::array<Vec4, 16> kernel;
        for (Vec4& offset : kernel) {
            const float length = random_(0.1f);
            const Vec3 v = unit({random_(-1), random_(-1), random_(0.1f)}) * length;
            offset = {v.x, v.y, v.z, 0};
        }
        const Texture noise = make_texture(4, 1, false, [&](float, float, int) { return Vec4{random_(), random_()}; });
        const auto tiled =
            script_.sampler({Filter::nearest, Filter::nearest, Filter::nearest, Wrap::repeat, Wrap::repeat});
        const TextureHandle noisy = screen("occlusion", script_.target(Format::r8),
                                           {{.texture = depths_, .sampler = nearest_},
                                            {.texture = normals_, .sampler = nearest_},
                                            {.texture = script_.texture(noise), .sampler = tiled},
                                            {.buffer = script_.buffer(Usage::uniform, bytes_of(kernel))}});
        script_.begin_stage("box-blur");
        return screen("box_blur", script_.target(Format::r8), {{.texture = noisy}});
    }

    TextureHandle light(const TextureHandle& shadow_map, const TextureHandle& ambient) {
        script_.begin_stage("lighting");
        std::array<std::array<Vec4, 2>, 16> lamps;
        for (auto& [place, color] : lamps) {
            place = {random_(-9, 9), random_(-5, 5), random_(-2, 5), random_(3, 6)};
            color = {random_(2, 20), random_(2, 20), random_(2, 20), 0};
        }
        return screen("lighting", script_.target(Format::rgba16f),
                      {{.texture = albedos_},
                       {.texture = normals_},
                       {.texture = materials_},
                       {.texture = depths_, .sampler = nearest_},
                       {.texture = ambient},
                       {.texture = shadow_map, .sampler = script_.sampler({.compare = verso::Compare::less})},
                       {.texture = script_.texture(scene_.textures[5])},
                       {.buffer = script_.buffer(Usage::uniform, bytes_of(lamps))}});
    }

    /// 2,000 glowing discs that fade where they meet the scene.
    void particles(const TextureHandle& lit) {
        script_.begin_stage("particles");
        Scene quads;
        for (int i = 0; i < 2000; ++i) {
            const float side = random_(16, 80), heat = random_(0.2f, 2), depth = random_(0.945f, 0.965f);
            add_quad(quads, {random_(200, 1700), random_(100, 900), side, side}, {0, 0, 1, 1},
                     {heat, heat * heat / 3, heat / 8, 0.1f}, depth);
        }
        const Texture disc = make_texture(64, 1, true, [](float u, float v, int) {
            const float glow = std::max(0.f, 1 - 4 * ((u - 0.5f) * (u - 0.5f) + (v - 0.5f) * (v - 0.5f)));
            return Vec4{glow * glow, glow * glow, glow * glow, glow};
        });
        const auto maps = group({{.texture = script_.texture(disc)}, {.texture = depths_, .sampler = nearest_}});
        script_.pass({.color = {{.texture = lit}}}, "tinted", "particle", {.color = {{.blend = verso::blend_over}}},
                     {.groups = {maps}, .mesh = script_.mesh(quads)}, {all_geometry(quads)});
    }

    /// Five halvings, and then each is added to the one above.
    TextureHandle bloom(const TextureHandle& lit) {
        script_.begin_stage("bloom");
        std::vector<TextureHandle> chain{lit};
        for (uint32_t level = 1; level <= 5; ++level)
            chain.push_back(screen("bloom_down", script_.target(Format::rg11b10f, level_size(Script::size, level)),
                                   {{.texture = chain.back()}}));
        for (size_t level = 4; level >= 1; --level)
            screen("bloom_up", {.texture = chain[level]}, {{.texture = chain[level + 1]}}, {}, verso::blend_add);
        return chain[1];
    }

    TextureHandle gaussian(const TextureHandle& source) {
        script_.begin_stage("gaussian");
        const TextureHandle across = screen("gaussian", script_.target(Format::rgba16f, half_size),
                                            {{.texture = source}}, {1.f / half_size.width, 0});
        return screen("gaussian", script_.target(Format::rgba16f, half_size), {{.texture = across}},
                      {0, 1.f / half_size.height});
    }

    /// Four translucent windows, each a draw with its own scissor, full of sliders and text from one atlas.
    void user_interface(const TextureHandle& picture) {
        script_.begin_stage("ui");
        constexpr float texel = 1.f / 256;
        constexpr Box white{texel, texel, 0, 0};
        const Texture font = make_texture(256, 1, false, [&](float u, float v, int) {
            return Vec4{1, 1, 1, (u < 2 * texel && v < 2 * texel) || random_() < 0.35f ? 1.f : 0.f};
        });

        Scene quads;
        std::vector<verso::Draw> draws;
        for (const Box window :
             {Box{7, 21, 331, 1043}, Box{1531, 21, 381, 689}, Box{345, 815, 1567, 249}, Box{700, 300, 425, 301}}) {
            const auto first = uint32_t(quads.indices.size());
            add_quad(quads, window, white, {0.06f, 0.06f, 0.06f, 0.94f});
            add_quad(quads, {window.x, window.y, window.width, 19}, white, {0.16f, 0.29f, 0.48f, 1});
            for (int row = 1; float(row) * 23 < window.height; ++row) {
                const float y = window.y + float(row) * 23;
                if (row % 2 == 0) add_quad(quads, {window.x + 8, y, 200, 19}, white, {0.16f, 0.29f, 0.48f, 0.54f});
                for (int letter = 0, letters = int(random_(0.3f) * window.width / 7); letter < letters; ++letter)
                    add_quad(quads, {window.x + 12 + float(letter) * 7, y + 4, 6, 10},
                             {float(int(random_(1, 30))) * 8 * texel, 16 * texel, 6 * texel, 10 * texel}, {1, 1, 1, 1});
            }
            draws.push_back({.mesh = {.count = uint32_t(quads.indices.size()) - first, .first = first},
                             .scissor = verso::Region{uint32_t(window.x), uint32_t(window.y), uint32_t(window.width),
                                                      uint32_t(window.height)}});
        }

        const verso::PassDesc targets{.color = {{.texture = picture}}};
        const auto pipeline = script_.pipeline(targets, "tinted", "widget", {.color = {{.blend = straight_alpha}}});
        const auto atlas = group({{.texture = script_.texture(font)}});
        const verso::Mesh mesh = script_.mesh(quads);
        for (verso::Draw& draw : draws)
            draw.pipeline = pipeline, draw.groups = {atlas}, draw.mesh.vertices = mesh.vertices,
            draw.mesh.indices = mesh.indices;
        script_.pass(targets, [draws](verso::RenderPass& pass) {
            for (const verso::Draw& draw : draws) pass.draw(draw);
        });
    }

    Script& script_;
    Random random_;
    const Scene scene_ = make_scene("pbr", Script::size.width, Script::size.height);
    const verso::Mesh mesh_ = script_.mesh(scene_);
    const verso::SamplerHandle linear_ = script_.sampler(),
                               nearest_ = script_.sampler({Filter::nearest, Filter::nearest, Filter::nearest});
    TextureHandle albedos_, normals_, materials_, depths_;
};

} // namespace

void write_frame(Script& script) { FrameWriter(script).write(); }

} // namespace bench
