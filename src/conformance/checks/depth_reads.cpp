// Depth as a source: sampled while it is attached, and copied.
#include "conformance/check.h"

namespace verso::conformance {
namespace {

constexpr std::array depth_formats{Format::depth16, Format::depth32f, Format::depth24_stencil8};
constexpr StencilFace marking{.pass = StencilOp::replace}, if_marked{.compare = Compare::equal};

/// Depth 0.2 in the left half and 1 in the right, and any stencil 7 and 0 likewise.
Texture near_on_the_left(Trial& t, Format format, const TextureDesc& shape = {.size = canvas}) {
    TextureDesc desc = shape;
    desc.format = format;
    desc.usage = Usage::target | Usage::sampled;
    Texture depth = t.texture(desc);
    PipelineDesc writing{.color = {}, .depth = {format}};
    DepthAttachment attachment{.texture = depth, .clear = 1, .level = desc.levels - 1, .layer = desc.layers - 1};
    if (info_of(format).stencil) {
        writing.stencil = {marking, marking};
        attachment.clear_stencil = 0;
    }
    t.render({.depth = attachment}, {{.pipeline = t.pipeline(writing),
                                      .mesh = t.mesh(rectangle({0, 0, 4, 4}, blank, 0.2f)),
                                      .stencil_reference = 7}});
    return depth;
}

/// Red wherever the texture's depth lets through what lies at 0.5.
Texture tested_against(Trial& t, const DepthAttachment& depth) {
    Texture target = t.target();
    t.render(onto(target, depth), {{.pipeline = t.pipeline({.depth = {depth.texture.format(), Compare::less, false}}),
                                    .mesh = t.mesh(cover(red, 0.5f))}});
    return target;
}

Picture right_half() { return sketch("....rrrr/....rrrr/....rrrr/....rrrr"); }

Task<void> a_read_only_attachment_is_tested_and_sampled(Trial& t) {
    for (Format format : depth_formats) {
        t.about(name_of(format));
        Texture depth = near_on_the_left(t, format), target = t.target();
        PipelineHandle showing = t.pipeline({.fragment = shader("sample_flat.frag"),
                                             .color = {{.write_mask = 1}},
                                             .depth = {format, Compare::less, false}});
        // The value is a place in the left half, and the quad passes only in the right.
        t.render(onto(target, {.texture = depth, .read_only = true}),
                 {{.pipeline = showing,
                   .groups = {t.group({{.texture = depth, .sampler = t.nearest_sampler()}})},
                   .mesh = t.mesh(cover({50, 50, 0, 0}, 0.5f))}});
        Picture expected = filled(canvas, blank).with(filled({4, 4}, {51, 0, 0, 0}), 4, 0);
        co_await t.expect_texture(target, expected, 1);

        // It has kept its depth, and can be written again.
        Texture again = tested_against(t, {.texture = depth});
        co_await t.expect_texture(again, right_half());
        Texture cleared = tested_against(t, {.texture = depth, .clear = 1});
        co_await t.expect_texture(cleared, filled(canvas, red));
    }
}

Task<void> a_read_only_attachment_need_not_be_sampled(Trial& t) {
    Texture depth = near_on_the_left(t, Format::depth32f), fresh = t.target(canvas, Format::depth32f);
    Texture seen = tested_against(t, {.texture = depth, .read_only = true});
    co_await t.expect_texture(seen, right_half());
    Texture hidden = tested_against(t, {.texture = fresh, .read_only = true});
    co_await t.expect_texture(hidden, filled(canvas, blank));
}

Texture where_marked(Trial& t, const DepthAttachment& depth) {
    Texture target = t.target();
    PipelineHandle testing =
        t.pipeline({.depth = {Format::depth24_stencil8, Compare::always, false}, .stencil = {if_marked, if_marked}});
    t.render(onto(target, depth), {{.pipeline = testing, .mesh = t.mesh(cover(red)), .stencil_reference = 7}});
    return target;
}

Picture left_half() { return sketch("rrrr..../rrrr..../rrrr..../rrrr...."); }

Task<void> a_read_only_attachment_tests_stencil(Trial& t) {
    Texture depth = near_on_the_left(t, Format::depth24_stencil8);
    Texture seen = where_marked(t, {.texture = depth, .read_only = true});
    co_await t.expect_texture(seen, left_half());
}

void a_read_only_attachment_refuses_writes(Trial& t) {
    constexpr Format format = Format::depth24_stencil8;
    Texture depth = t.target(canvas, format), target = t.target();
    for (const DepthAttachment& changing : {DepthAttachment{.texture = depth, .clear = 1, .read_only = true},
                                            {.texture = depth, .clear_stencil = 1, .read_only = true},
                                            {.texture = depth, .store = Store::discard, .read_only = true}})
        t.expect_error(t.try_render(onto(target, changing)), ErrorCode::invalid_argument, "read-only");
    PassDesc pass = onto(target, {.texture = depth, .read_only = true});
    for (const PipelineDesc& writing :
         {PipelineDesc{.depth = {format}}, {.depth = {format, Compare::less, false}, .stencil = {marking}}})
        t.expect_error(t.try_render(pass, {{.pipeline = t.pipeline(writing), .mesh = t.mesh(cover(red))}}),
                       ErrorCode::layout_mismatch, "read-only");
}

Task<void> copies_keep_depth(Trial& t) {
    for (Format format : depth_formats) {
        t.about(name_of(format));
        Texture depth = near_on_the_left(t, format), copy = t.texture({.size = canvas, .format = format});
        t.device.copy_texture(depth, {}, copy).value();
        Blob original = co_await t.bytes(t.device.read_texels(depth));
        t.render({.depth = {depth, 0.9f}});
        co_await t.expect_read(t.device.read_texels(copy), original);
    }
}

Task<void> copies_take_stencil_along_between_levels_and_layers(Trial& t) {
    constexpr Format format = Format::depth24_stencil8;
    Texture depth =
        near_on_the_left(t, format, {.size = {16, 8}, .type = TextureType::array, .layers = 2, .levels = 2});
    Texture copy =
        t.texture({.size = canvas, .format = format, .type = TextureType::array, .layers = 3, .usage = Usage::target});
    t.device.copy_texture(depth, {.level = 1, .layer = 1}, copy, {.layer = 2}).value();
    Texture by_stencil = where_marked(t, {.texture = copy, .layer = 2});
    Texture by_depth = tested_against(t, {.texture = copy, .layer = 2});
    Texture other_layer = tested_against(t, {.texture = copy, .layer = 1});
    co_await t.expect_texture(by_stencil, left_half());
    co_await t.expect_texture(by_depth, right_half());
    co_await t.expect_texture(other_layer, filled(canvas, blank));
}

void copies_of_part_of_a_level_are_refused(Trial& t) {
    Texture depth = t.target(canvas, Format::depth32f), same = t.target(canvas, Format::depth32f);
    Texture larger = t.target({16, 8}, Format::depth32f), other = t.target(canvas, Format::depth16);
    t.expect_error(t.device.copy_texture(depth, {Region{0, 0, 2, 2}}, same), ErrorCode::invalid_argument, "whole");
    t.expect_error(t.device.copy_texture(depth, {}, larger), ErrorCode::invalid_argument, "whole");
    t.expect_error(t.device.copy_texture(depth, {}, other), ErrorCode::invalid_argument, "depth16");
}

} // namespace

Chapter depth_read_checks() {
    return {"depth_reads",
            {
                VERSO_CHECK(a_read_only_attachment_is_tested_and_sampled),
                VERSO_CHECK(a_read_only_attachment_need_not_be_sampled),
                VERSO_CHECK(a_read_only_attachment_tests_stencil),
                VERSO_CHECK(a_read_only_attachment_refuses_writes),
                VERSO_CHECK(copies_keep_depth),
                VERSO_CHECK(copies_take_stencil_along_between_levels_and_layers),
                VERSO_CHECK(copies_of_part_of_a_level_are_refused),
            }};
}

} // namespace verso::conformance
