// Render passes: attachments, their loads and stores, and the state that each pass and draw starts from.
#include "conformance/check.h"

#include <cmath>

namespace verso::conformance {
namespace {

constexpr Usage drawn_and_sampled = Usage::target | Usage::sampled;

Task<void> run_in_submission_order(Trial& t) {
    Texture target = t.target();
    PipelineHandle pipeline = t.pipeline();
    RenderPass second = t.device.begin_pass(over(target)), first = t.device.begin_pass(onto(target, red));
    second.draw({.pipeline = pipeline, .mesh = t.mesh(rectangle({0, 0, 2, 4}, blue))});
    first.draw({.pipeline = pipeline, .mesh = t.mesh(rectangle({0, 0, 4, 4}, green))});
    t.device.submit(std::move(first)).value();
    t.device.submit(std::move(second)).value();
    co_await t.expect_texture(target, sketch("bbggrrrr/bbggrrrr/bbggrrrr/bbggrrrr"));
}

Task<void> load_keeps_what_was_there(Trial& t) {
    Texture target = t.target();
    t.device.write_texture(target, {}, pattern(canvas).bytes()).value();
    t.render(over(target), {{.pipeline = t.pipeline(), .mesh = t.mesh(rectangle({1, 0, 2, 1}, red))}});
    co_await t.expect_texture(target, pattern(canvas).with(sketch("rr"), 1, 0));
}

Task<void> a_dropped_or_refused_pass_draws_nothing(Trial& t) {
    Texture target = t.target();
    t.clear(target, green);
    Draw good{.pipeline = t.pipeline(), .mesh = t.mesh(cover(red))};
    t.device.begin_pass(onto(target, blue)).draw(good);
    t.expect_error(t.try_render(onto(target, blue), {good, {}, good}), ErrorCode::stale_handle);
    co_await t.expect_texture(target, filled(canvas, green));
}

Task<void> discarded_attachments_read_as_zero(Trial& t) {
    Texture color = t.target(), depth = t.target(canvas, Format::depth32f);
    PassDesc pass{.color = {{.texture = color, .clear = color_of(red), .store = Store::discard}},
                  .depth = {.texture = depth, .clear = 0.5f, .store = Store::discard}};
    t.render(pass);
    co_await t.expect_texture(color, filled(canvas, blank));
    co_await t.expect_read(t.device.read_texels(depth), Blob(128));
    t.render(pass);
    t.render(over(color));
    co_await t.expect_texture(color, filled(canvas, blank));
}

Task<void> discarding_a_layer_leaves_the_others_alone(Trial& t) {
    Picture picture = pattern({5, 130});
    TextureDesc desc{.size = picture.size, .type = TextureType::array, .layers = 3, .usage = Usage::target};
    { // Litter, where the next texture may lie.
        Texture litter = t.texture(desc);
        t.device.write_texture(litter, {.layer = 2}, picture.bytes()).value();
        co_await t.bytes(t.device.read_texels(litter));
    }
    Texture array = t.texture(desc);
    for (uint32_t layer : {0, 1}) t.device.write_texture(array, {.layer = layer}, picture.bytes()).value();
    t.device.flush();
    Result<Readback> kept = t.device.read_texels(array, {.layer = 1});
    t.render({.color = {{.texture = array, .clear = color_of(red), .store = Store::discard}}});
    co_await t.expect_read(std::move(kept), picture);
    co_await t.expect_read(t.device.read_texels(array), filled(picture.size, blank));
    co_await t.expect_read(t.device.read_texels(array, {.layer = 1}), picture);
    co_await t.expect_read(t.device.read_texels(array, {.layer = 2}), filled(picture.size, blank));
}

Task<void> a_transient_attachment_lasts_for_one_pass(Trial& t) {
    Texture target = t.target();
    Texture depth =
        t.texture({.size = canvas, .format = Format::depth32f, .usage = Usage::target, .storage = Storage::transient});
    PipelineHandle pipeline = t.pipeline({.depth = {Format::depth32f, Compare::greater}});
    t.render(onto(target, {.texture = depth, .clear = 0.0f}),
             {{.pipeline = pipeline, .mesh = t.mesh(rectangle({0, 0, 8, 2}, red, 0.75f) + cover(green, 0.5f))}});
    t.render({.color = over(target).color, .depth = {.texture = depth}},
             {{.pipeline = pipeline, .mesh = t.mesh(rectangle({0, 0, 2, 4}, blue, 0.25f))}});
    co_await t.expect_texture(target, sketch("bbrrrrrr/bbrrrrrr/bbgggggg/bbgggggg"));
}

Task<void> draw_to_four_targets(Trial& t) {
    std::array targets{t.target(), t.target(canvas, Format::bgra8), t.target(), t.target(canvas, Format::r32ui)};
    PassDesc pass;
    PipelineDesc desc{.fragment = shader("four_targets.frag"), .color = {}};
    for (uint32_t i = 0; i < 4; ++i) {
        pass.color.push_back({.texture = targets[i], .clear = i == 3 ? Color{5} : color_of(i ? white : black)});
        desc.color.push_back({targets[i].format()});
    }
    t.render(pass, {{.pipeline = t.pipeline(desc), .mesh = t.mesh(rectangle({0, 0, 1, 1}, red))}});

    constexpr Region corner{0, 0, 2, 1};
    std::array<uint32_t, 2> ids{0xdeadbeef, 5};
    co_await t.expect_read(t.device.readback(targets[0], corner), sketch("rk"));
    co_await t.expect_read(t.device.readback(targets[1], corner), sketch("gw"));
    co_await t.expect_read(t.device.readback(targets[2], corner), sketch("bw"));
    co_await t.expect_read(t.device.read_texels(targets[3], {corner}), bytes_of(ids));
}

Task<void> draw_to_eight_targets_within_the_limit(Trial& t) {
    PipelineDesc desc{.fragment = shader("eight_targets.frag"), .color = {}};
    PassDesc pass;
    std::vector<Texture> targets;
    for (uint32_t i = 0; i < 8; ++i) {
        targets.push_back(t.target({2, 1}, Format::rg8));
        pass.color.push_back({.texture = targets[i], .clear = color_of({uint8_t(100 + i), uint8_t(200 + i)})});
        desc.color.push_back({Format::rg8});
    }
    if (t.device.adapter().limits.color_targets < 8) {
        t.expect_error(t.try_pipeline(desc), ErrorCode::limit_exceeded, "color targets");
        t.expect_error(t.try_render(pass), ErrorCode::limit_exceeded, "color targets");
        co_return;
    }
    t.render(pass, {{.pipeline = t.pipeline(desc), .mesh = t.mesh(rectangle({0, 0, 1, 1}, red, 0, {2, 1}))}});
    for (uint8_t i = 0; i < 8; ++i) {
        t.about("target", i);
        Rgba drawn_and_cleared{uint8_t(i + 1), uint8_t(i + 1), uint8_t(100 + i), uint8_t(200 + i)};
        co_await t.expect_read(t.device.read_texels(targets[i]), bytes_of(drawn_and_cleared));
    }
}

Task<void> expect_drawing_to_layer(Trial& t, TextureType type, uint32_t layers, uint32_t layer) {
    Texture texture =
        t.texture({.size = {8, 8}, .type = type, .layers = layers, .levels = 3, .usage = drawn_and_sampled});
    t.render({.color = {{.texture = texture, .clear = color_of(green), .level = 1, .layer = layer}}},
             {{.pipeline = t.pipeline(), .mesh = t.mesh(rectangle({0, 0, 3, 1}, red, 0, {4, 4}))}});
    for (uint32_t level = 0; level < 3; ++level)
        for (uint32_t other = 0; other < texture.info.layers_at(level); ++other) {
            t.about("level " + std::to_string(level) + ", layer", other);
            Picture expected = filled(level_size({8, 8}, level), blank);
            if (level == 1 && other == layer) expected = sketch("rrrg/gggg/gggg/gggg");
            co_await t.expect_read(t.device.read_texels(texture, {.level = level, .layer = other}), expected);
        }
}

Task<void> draw_to_a_level(Trial& t) { return expect_drawing_to_layer(t, TextureType::flat, 1, 0); }
Task<void> draw_to_a_layer(Trial& t) { return expect_drawing_to_layer(t, TextureType::array, 3, 2); }
Task<void> draw_to_a_face(Trial& t) { return expect_drawing_to_layer(t, TextureType::cube, 1, 3); }
Task<void> draw_to_a_slice(Trial& t) { return expect_drawing_to_layer(t, TextureType::volume, 6, 1); }

Task<void> draw_depth_to_a_layer_and_level(Trial& t) {
    Texture depth = t.texture({.size = {4, 2},
                               .format = Format::depth32f,
                               .type = TextureType::array,
                               .layers = 2,
                               .levels = 2,
                               .usage = drawn_and_sampled});
    t.render({.depth = {.texture = depth, .clear = 1.0f, .level = 1, .layer = 1}},
             {{.pipeline = t.pipeline({.color = {}, .depth = {Format::depth32f}}),
               .mesh = t.mesh(rectangle({0, 0, 4, 4}, red, 0.5f))}});
    std::array expected{0.5f, 1.0f};
    co_await t.expect_read(t.device.read_texels(depth, {.level = 1, .layer = 1}), bytes_of(expected));
    co_await t.expect_read(t.device.read_texels(depth, {.level = 1, .layer = 0}), Blob(8));
}

Task<void> the_scissor_counts_from_the_top_left(Trial& t) {
    Texture seen = t.drawn({{.pipeline = t.pipeline(), .mesh = t.mesh(cover(red)), .scissor = Region{1, 0, 3, 2}}});
    co_await t.expect_texture(seen, sketch(".rrr..../.rrr..../......../........"));
}

Task<void> the_viewport_counts_from_the_top_left_and_clips(Trial& t) {
    Vertices beyond = box(-8, -4, 16, 8, green) + rectangle({0, 0, 4, 2}, red);
    Texture seen = t.drawn({{.pipeline = t.pipeline(), .mesh = t.mesh(beyond), .viewport = Viewport{{2, 0, 4, 2}}}});
    co_await t.expect_texture(seen, sketch("..rrgg../..gggg../......../........"));
}

Task<void> a_scissor_does_not_outlast_its_pass(Trial& t) {
    Texture target = t.target();
    PipelineHandle pipeline = t.pipeline();
    t.render(onto(target), {{.pipeline = pipeline, .mesh = t.mesh(cover(red)), .scissor = Region{1, 1, 2, 2}}});
    t.render(over(target), {{.pipeline = pipeline, .mesh = t.mesh(cover(green))}});
    co_await t.expect_texture(target, filled(canvas, green));
}

Task<void> a_clear_ignores_earlier_scissors_and_masks(Trial& t) {
    constexpr Format format = Format::depth24_stencil8;
    Texture target = t.target(), depth = t.target(canvas, format);
    Mesh mesh = t.mesh(cover(red, 0.5f));
    StencilState masked{.front = {.pass = StencilOp::invert}, .write_mask = 0};
    t.render(onto(target, {.texture = depth, .clear = 0.0f, .clear_stencil = uint8_t(0)}),
             {{.pipeline = t.pipeline(
                   {.color = {{.write_mask = 1}}, .depth = {format, Compare::always, false}, .stencil = masked}),
               .mesh = mesh,
               .scissor = Region{1, 1, 2, 2}}});

    t.render(
        {.color = onto(target, blue).color, .depth = {.texture = depth, .clear = 1.0f, .clear_stencil = uint8_t(9)}},
        {{.pipeline = t.pipeline({.depth = {format}, .stencil = {.front = {Compare::equal}}}),
          .mesh = mesh,
          .scissor = Region{0, 0, 8, 1},
          .stencil_reference = 9}});
    co_await t.expect_texture(target, sketch("rrrrrrrr/bbbbbbbb/bbbbbbbb/bbbbbbbb"));
}

Task<void> no_state_outlasts_its_draw(Trial& t) {
    constexpr BlendEquation by_constant{BlendFactor::one_minus_constant, BlendFactor::zero};
    PipelineHandle blending = t.pipeline({.color = {{.blend = Blend{by_constant, by_constant}}}});
    Texture seen = t.drawn(
        {{.pipeline = blending,
          .mesh = t.mesh(cover(white)),
          .viewport = Viewport{{0, 0, 4, 2}},
          .scissor = Region{0, 0, 2, 1},
          .blend_constant = {0, 1, 1, 0}},
         {.pipeline = blending, .mesh = t.mesh(rectangle({0, 3, 8, 1}, white))},
         {.pipeline = t.pipeline({.cull = Cull::front, .color = {{.write_mask = 0}}}), .mesh = t.mesh(cover(blue))},
         {.pipeline = t.pipeline(), .mesh = t.mesh(rectangle({7, 0, 1, 4}, green))}});
    co_await t.expect_texture(seen, sketch("rr.....g/.......g/.......g/wwwwwwwg"));
}

Task<void> copies_and_reads_ignore_an_earlier_scissor(Trial& t) {
    Texture source = t.upload(pattern(canvas)), copy = t.texture({.size = canvas});
    Texture narrow = t.upload(canvas, Format::r8, Blob(32, std::byte{255}));
    Draw scissored{.pipeline = t.pipeline({.cull = Cull::back, .color = {{.blend = blend_add, .write_mask = 2}}}),
                   .mesh = t.mesh(cover(red)),
                   .scissor = Region{1, 1, 1, 1}};
    t.drawn({scissored});
    t.device.copy_texture(source, {}, copy).value();
    t.drawn({scissored});
    co_await t.expect_read(t.device.read_pixels(narrow), filled(canvas, red));
    co_await t.expect_texture(copy, pattern(canvas));
}

Task<void> a_drawn_texture_samples_upright(Trial& t) {
    Texture first = t.drawn({{.pipeline = t.pipeline(), .mesh = t.mesh(rectangle({0, 0, 3, 1}, red))}});
    Texture second = t.drawn({{.pipeline = t.pipeline({.fragment = shader("sample_flat.frag")}),
                               .groups = {t.group({{.texture = first, .sampler = t.nearest_sampler()}})},
                               .mesh = t.mesh(mapped())}});
    t.clear(first, blue);
    co_await t.expect_texture(second, sketch("rrr...../......../......../........"));
}

Task<void> may_sample_one_level_and_draw_to_another(Trial& t) {
    Texture texture = t.texture({.size = {4, 2}, .levels = 3, .usage = drawn_and_sampled});
    t.device.write_texture(texture, {}, sketch("rrgg/rrgg").bytes()).value();
    Draw draw{.pipeline = t.pipeline({.fragment = shader("sample_flat.frag")}), .mesh = t.mesh(mapped())};
    for (uint32_t level = 1; level < 3; ++level) {
        draw.groups = {t.group({{.texture = texture, .sampler = t.sampler(), .first_level = level - 1, .levels = 1}})};
        t.render({.color = {{.texture = texture, .level = level}}}, {draw});
    }
    co_await t.expect_read(t.device.read_texels(texture, {.level = 1}), sketch("rg"));
    co_await t.expect_read(t.device.read_texels(texture, {.level = 2}), filled({1, 1}, {128, 128, 0, 255}), 1);
}

void refuse_to_sample_what_they_write(Trial& t) {
    Texture target = t.texture({.size = canvas, .levels = 2, .usage = drawn_and_sampled, .label = "mirror"});
    Draw draw{.pipeline = t.pipeline({.fragment = shader("sample_flat.frag")}),
              .groups = {t.group({{.texture = target, .sampler = t.sampler()}})},
              .mesh = t.mesh(mapped())};
    t.expect_error(t.try_render(onto(target), {draw}), ErrorCode::feedback_loop, "mirror");
    t.expect_error(t.try_render({.color = {{.texture = target, .level = 1}}}, {draw}), ErrorCode::feedback_loop);
}

void refuse_attachments_that_do_not_fit(Trial& t) {
    Texture target = t.target(), small = t.target({2, 2}), depth = t.target(canvas, Format::depth16);
    t.expect_error(t.try_render({}), ErrorCode::invalid_argument);
    t.expect_error(t.try_render(onto(t.texture({.size = canvas}))), ErrorCode::missing_usage);
    t.expect_error(t.try_render({.color = {{target}, {small}}}), ErrorCode::invalid_argument);
    t.expect_error(t.try_render({.color = {{target}, {target}}}), ErrorCode::feedback_loop);
    t.expect_error(t.try_render(onto(depth)), ErrorCode::invalid_argument);
    t.expect_error(t.try_render({.depth = {target}}), ErrorCode::invalid_argument);
    t.expect_error(t.try_render({.color = {{.texture = target, .level = 1}}}), ErrorCode::region_out_of_bounds);
    for (const double alpha : {double(NAN), double(INFINITY), -1e39})
        t.expect_error(t.try_render({.color = {{target, Color{.a = alpha}}}}), ErrorCode::invalid_argument, "finite");
}

void refuse_a_viewport_or_scissor_outside_the_attachment(Trial& t) {
    Texture target = t.target();
    Draw draw{.pipeline = t.pipeline(), .mesh = t.mesh(cover(red)), .scissor = Region{4, 0, 5, 4}};
    t.expect_error(t.try_render(onto(target), {draw}), ErrorCode::region_out_of_bounds);
    draw.scissor.reset();
    draw.viewport = Viewport{{0, UINT32_MAX, 8, 2}};
    t.expect_error(t.try_render(onto(target), {draw}), ErrorCode::region_out_of_bounds);
}

} // namespace

Chapter pass_checks() {
    return {"passes",
            {
                VERSO_CHECK(run_in_submission_order),
                VERSO_CHECK(load_keeps_what_was_there),
                VERSO_CHECK(a_dropped_or_refused_pass_draws_nothing),
                VERSO_CHECK(discarded_attachments_read_as_zero),
                VERSO_CHECK(discarding_a_layer_leaves_the_others_alone),
                VERSO_CHECK(a_transient_attachment_lasts_for_one_pass),
                VERSO_CHECK(draw_to_four_targets),
                VERSO_CHECK(draw_to_eight_targets_within_the_limit),
                VERSO_CHECK(draw_to_a_level),
                VERSO_CHECK(draw_to_a_layer),
                VERSO_CHECK(draw_to_a_face, .needs = {Feature::cube_textures}),
                VERSO_CHECK(draw_to_a_slice),
                VERSO_CHECK(draw_depth_to_a_layer_and_level),
                VERSO_CHECK(the_scissor_counts_from_the_top_left),
                VERSO_CHECK(the_viewport_counts_from_the_top_left_and_clips),
                VERSO_CHECK(a_scissor_does_not_outlast_its_pass),
                VERSO_CHECK(a_clear_ignores_earlier_scissors_and_masks),
                VERSO_CHECK(no_state_outlasts_its_draw),
                VERSO_CHECK(copies_and_reads_ignore_an_earlier_scissor),
                VERSO_CHECK(a_drawn_texture_samples_upright),
                VERSO_CHECK(may_sample_one_level_and_draw_to_another),
                VERSO_CHECK(refuse_to_sample_what_they_write),
                VERSO_CHECK(refuse_attachments_that_do_not_fit),
                VERSO_CHECK(refuse_a_viewport_or_scissor_outside_the_attachment),
            }};
}

} // namespace verso::conformance
