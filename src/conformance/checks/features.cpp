// A feature that a device lacks is refused under its name. Each check takes one away; other chapters use them.
#include "conformance/check.h"

namespace verso::conformance {
namespace {

void expect_missing(Trial& t, Attempt attempt, Feature feature, Where where = Where::current()) {
    t.expect(!t.device.has(feature), "the device not to claim it", where);
    t.expect_error(attempt, ErrorCode::missing_feature, name_of(feature), where);
}

void without_cube_textures(Trial& t) {
    Blob face(4);
    expect_missing(t, t.device.create_texture({.size = {1, 1}, .type = TextureType::cube}), Feature::cube_textures);
    expect_missing(t, t.device.create_cube_texture_from_pixels({.size = 1, .faces = std::vector<Bytes>(6, face)}),
                   Feature::cube_textures);
}

void without_texture_views(Trial& t) {
    Texture array = t.texture({.size = canvas, .type = TextureType::array, .layers = 2}), target = t.target();
    expect_missing(t, t.device.create_group({{{.texture = array, .layer = 1}}}), Feature::texture_views);
    expect_missing(t, t.device.create_group({{{.texture = target.srgb_view()}}}), Feature::texture_views);
    expect_missing(t, t.try_render(onto(target.srgb_view())), Feature::texture_views);
}

void without_compute(Trial& t) {
    expect_missing(t, t.device.create_compute_pipeline({.shader = shader("copy.comp")}), Feature::compute);
    expect_missing(t, t.try_pipeline({.fragment = shader("storage_read.frag")}), Feature::compute);
    expect_missing(t, t.device.create_buffer({.size = 4, .usage = Usage::storage}), Feature::compute);
    expect_missing(t, t.device.create_texture({.size = canvas, .usage = Usage::storage}), Feature::compute);
}

void without_storage_in_draws(Trial& t) {
    expect_missing(t, t.try_pipeline({.vertex = shader("storage_read.vert"), .vertex_buffers = {vertex_layout()}}),
                   Feature::vertex_storage);
    expect_missing(t, t.try_pipeline({.fragment = shader("storage_read.frag")}), Feature::fragment_storage);
}

void without_indirect_draws(Trial& t) {
    expect_missing(t, t.device.create_buffer({.size = 16, .usage = Usage::indirect}), Feature::indirect_draws);
}

void without_occlusion_queries(Trial& t) {
    expect_missing(t, t.device.create_query_set({.type = QueryType::occlusion}), Feature::occlusion_queries);
}

void without_timestamp_queries(Trial& t) {
    expect_missing(t, t.device.create_query_set({.type = QueryType::timestamp}), Feature::timestamp_queries);
}

void without_float_targets(Trial& t) {
    for (Format format : {Format::r16f, Format::rgba16f, Format::rg11b10f, Format::rgba32f}) {
        expect_missing(t, t.device.create_texture({.size = canvas, .format = format, .usage = Usage::target}),
                       Feature::float_targets);
        expect_missing(t, t.try_pipeline({.color = {{format}}}), Feature::float_targets);
    }
}

void without_rg11b10f_targets(Trial& t) {
    expect_missing(t, t.device.create_texture({.size = canvas, .format = Format::rg11b10f, .usage = Usage::target}),
                   Feature::rg11b10f_targets);
    expect_missing(t, t.try_pipeline({.color = {{Format::rg11b10f}}}), Feature::rg11b10f_targets);
}

void without_float32_filtering(Trial& t) {
    Texture floats = t.texture({.size = canvas, .format = Format::r32f}), target = t.target();
    Draw draw{.pipeline = t.pipeline({.fragment = shader("sample_flat.frag")}),
              .groups = {t.group({{.texture = floats, .sampler = t.sampler()}})},
              .mesh = t.mesh(mapped())};
    expect_missing(t, t.try_render(onto(target), {draw}), Feature::float32_filtering);
    draw.groups = {t.group({{.texture = floats, .sampler = t.nearest_sampler()}})};
    t.render(onto(target), {draw});
}

void without_float32_blending(Trial& t) {
    expect_missing(t, t.try_pipeline({.color = {{Format::rgba32f, blend_add}}}), Feature::float32_blending);
}

void without_per_target_blending(Trial& t) {
    Shader both = shader("two_targets.frag");
    expect_missing(t, t.try_pipeline({.fragment = both, .color = {{}, {.blend = blend_add}}}),
                   Feature::per_target_blending);
    expect_missing(t, t.try_pipeline({.fragment = both, .color = {{}, {.write_mask = 1}}}),
                   Feature::per_target_blending);
    t.pipeline({.fragment = both, .color = {{.blend = blend_add}, {.blend = blend_add}}});
}

void without_stencil_reads(Trial& t) {
    Texture depth = t.target(canvas, Format::depth24_stencil8);
    expect_missing(t, t.device.read_texels(depth, {.aspect = Aspect::stencil}), Feature::stencil_reads);
}

void without_compressed_textures(Trial& t) {
    for (const FormatInfo& info : all_formats()) {
        if (!info.is_compressed()) continue;
        t.about(info.name);
        Feature feature = info.compression == Compression::bc     ? Feature::bc_textures
                          : info.compression == Compression::etc2 ? Feature::etc2_textures
                                                                  : Feature::astc_textures;
        expect_missing(t,
                       t.device.create_texture({.size = {info.block_width, info.block_height}, .format = info.format}),
                       feature);
    }
}

void without_cube_arrays(Trial& t) {
    expect_missing(t, t.device.create_texture({.size = {1, 1}, .type = TextureType::cube_array, .layers = 6}),
                   Feature::cube_arrays);
    expect_missing(t, t.try_pipeline({.fragment = shader("sample_cube_array.frag")}), Feature::cube_arrays);
}

void without_multisample_fetch(Trial& t) {
    TextureDesc desc{.size = canvas, .samples = 4, .usage = Usage::target | Usage::sampled};
    Texture samples = t.texture(desc);
    expect_missing(t, t.device.create_group({{{.texture = samples}}}), Feature::multisample_fetch);
    expect_missing(t, t.try_pipeline({.fragment = shader("fetch_sample.frag"), .color = {{Format::rgba32ui}}}),
                   Feature::multisample_fetch);
    desc.format = Format::r16ui;
    expect_missing(t, t.device.create_texture(desc), Feature::multisample_fetch);
}

void without_multisampled_32_bit(Trial& t) {
    expect_missing(
        t, t.device.create_texture({.size = canvas, .format = Format::r32ui, .samples = 4, .usage = Usage::target}),
        Feature::multisampled_32_bit);
}

void without_primitive_id(Trial& t) {
    expect_missing(t, t.try_pipeline({.fragment = shader("primitive_id.frag")}), Feature::primitive_id);
}

void without_clip_distances(Trial& t) {
    expect_missing(t, t.try_pipeline({.vertex = shader("clipped.vert"), .vertex_buffers = {vertex_layout()}}),
                   Feature::clip_distances);
}

void without_depth_clamp(Trial& t) {
    expect_missing(t, t.try_pipeline({.depth = {.clamp = true}}), Feature::depth_clamp);
}

void without_extended_storage_formats(Trial& t) {
    expect_missing(t, t.device.create_texture({.size = canvas, .format = Format::r8, .usage = Usage::storage}),
                   Feature::extended_storage_formats);
    expect_missing(t, t.device.create_compute_pipeline({.shader = shader("store_floats.comp")}),
                   Feature::extended_storage_formats);
}

Task<void> reads_need_no_feature(Trial& t) {
    std::array texels{0.2f, 1.0f, -1.0f, 0.6f};
    Texture floats = t.upload({1, 1}, Format::rgba32f, bytes_of(texels)), depth = t.target({1, 1}, Format::depth32f);
    t.render({.depth = {depth, texels[0]}});
    co_await t.expect_read(t.device.read_pixels(floats), filled({1, 1}, {51, 255, 0, 153}));
    co_await t.expect_read(t.device.read_texels(floats), bytes_of(texels));
    co_await t.expect_read(t.device.read_texels(depth), bytes_of(texels[0]));
}

} // namespace

Chapter feature_checks() {
    return {"features",
            {
                VERSO_CHECK(without_cube_textures, .disabled = {Feature::cube_textures}),
                VERSO_CHECK(without_texture_views, .disabled = {Feature::texture_views}),
                VERSO_CHECK(without_compute, .disabled = {Feature::compute}),
                VERSO_CHECK(without_storage_in_draws, .needs = {Feature::compute},
                            .disabled = {Feature::vertex_storage, Feature::fragment_storage}),
                VERSO_CHECK(without_indirect_draws, .disabled = {Feature::indirect_draws}),
                VERSO_CHECK(without_occlusion_queries, .disabled = {Feature::occlusion_queries}),
                VERSO_CHECK(without_timestamp_queries, .disabled = {Feature::timestamp_queries}),
                VERSO_CHECK(without_float_targets, .disabled = {Feature::float_targets}),
                VERSO_CHECK(without_rg11b10f_targets, .needs = {Feature::float_targets},
                            .disabled = {Feature::rg11b10f_targets}),
                VERSO_CHECK(without_float32_filtering, .disabled = {Feature::float32_filtering}),
                VERSO_CHECK(without_float32_blending, .needs = {Feature::float_targets},
                            .disabled = {Feature::float32_blending}),
                VERSO_CHECK(without_per_target_blending, .disabled = {Feature::per_target_blending}),
                VERSO_CHECK(without_stencil_reads, .disabled = {Feature::stencil_reads}),
                VERSO_CHECK(without_compressed_textures,
                            .disabled = {Feature::bc_textures, Feature::etc2_textures, Feature::astc_textures}),
                VERSO_CHECK(without_cube_arrays, .needs = {Feature::cube_textures}, .disabled = {Feature::cube_arrays}),
                VERSO_CHECK(without_multisample_fetch, .disabled = {Feature::multisample_fetch}),
                VERSO_CHECK(without_multisampled_32_bit, .needs = {Feature::multisample_fetch},
                            .disabled = {Feature::multisampled_32_bit}),
                VERSO_CHECK(without_primitive_id, .disabled = {Feature::primitive_id}),
                VERSO_CHECK(without_clip_distances, .disabled = {Feature::clip_distances}),
                VERSO_CHECK(without_depth_clamp, .disabled = {Feature::depth_clamp}),
                VERSO_CHECK(without_extended_storage_formats, .needs = {Feature::compute},
                            .disabled = {Feature::extended_storage_formats}),
                VERSO_CHECK(reads_need_no_feature, .disabled = Features::all()),
            }};
}

} // namespace verso::conformance
