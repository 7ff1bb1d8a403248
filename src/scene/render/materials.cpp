#include "scene/render/materials.h"

#include <verso/image/decode.h>
#include <verso/pixels/mips.h>

#include "base/exact_math.h"
#include "base/fail.h"
#include "base/ranges.h"
#include "base/thread_pool.h"
#include "scene/render/variant.h"

#include <glm/common.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <set>

namespace verso::scene {
namespace {

/// A picture is uploaded once for each way that it is read.
struct TextureKey {
    uint32_t picture;
    Format format;
    Alpha alpha;          ///< `straight` keeps the color of a cutout's invisible texels out of its mips.
    uint16_t least_alpha; ///< For a mask, the least byte of alpha that passes. Else 0.
    auto operator<=>(const TextureKey&) const = default;
};

TextureKey key_of(const Material& material, Map which) {
    const bool cutout = which == Map::base_color && material.alpha_mode != AlphaMode::opaque;
    const bool mask = cutout && material.alpha_mode == AlphaMode::mask && material.alpha_cutoff > 0;
    const float least_alpha = std::ceil(255 * material.alpha_cutoff / std::max(material.base_color.a, 1e-9f));
    return {material.map(which)->picture, holds_color(which) ? Format::rgba8_srgb : Format::rgba8,
            cutout ? Alpha::straight : Alpha::premultiplied, uint16_t(mask ? std::min(least_alpha, 256.0f) : 0)};
}

std::set<TextureKey> keys_of(std::span<const DrawnMaterial> materials) {
    std::set<TextureKey> keys;
    for (const Material& material : materials)
        for (size_t which = 0; which < map_count; ++which)
            if (material.maps[which]) keys.insert(key_of(material, Map(which)));
    return keys;
}

/// The picture as four bytes a pixel, labeled with the format that the material asks for.
Result<Image> decode(const Picture& picture, Format format) {
    Image image = picture.pixels;
    if (!picture.file.empty()) {
        VERSO_TRY_ASSIGN(image, decode_image(picture.file, {.name = picture.name, .deep = DeepSamples::bytes}));
    }
    if (!is_convertible(image.format))
        return fail(ErrorCode::bad_file, "{} holds {}, which is no color: give it a color format", picture.name,
                    name_of(image.format));
    if (image.format != Format::rgba8 && image.format != Format::rgba8_srgb) {
        std::vector<std::byte> converted(image_bytes(format, image.size));
        to_rgba8(image.format, image.bytes, converted);
        image.bytes = std::move(converted);
    }
    image.format = format;
    return image;
}

bool is_opaque(const Image& image) {
    for (size_t alpha = 3; alpha < image.bytes.size(); alpha += 4)
        if (image.bytes[alpha] != std::byte(255)) return false;
    return true;
}

/// A mask's smaller levels hold the share of its texels that pass, of which their mean alpha says nothing, and the
/// color of those texels, premultiplied.
Result<MipChain> mips_of(const Image& image, TextureKey key, uint32_t threads) {
    if (key.least_alpha == 0) return build_mip_chain(image, {.alpha = key.alpha, .threads = threads});
    Image tested = image;
    for (auto texel = tested.bytes.begin(); texel != tested.bytes.end(); texel += 4) {
        if (uint16_t(texel[3]) >= key.least_alpha)
            texel[3] = std::byte(255);
        else
            std::fill_n(texel, 4, std::byte(0));
    }
    return build_mip_chain(tested, {.threads = threads});
}

struct UploadedMap {
    Texture texture;
    bool opaque = false; ///< Known only for a cutout.
};
using UploadedMaps = std::map<TextureKey, UploadedMap>;

Result<UploadedMap> upload_map(Device& device, const Picture& picture, TextureKey key, uint32_t threads) {
    VERSO_TRY_ASSIGN(Image image, decode(picture, key.format));
    const bool opaque = key.alpha == Alpha::straight && is_opaque(image);
    VERSO_TRY_ASSIGN(MipChain chain, mips_of(image, key, threads));
    while (std::max(image.size.width, image.size.height) > device.adapter().limits.texture_side) {
        image = std::move(chain.levels.front());
        chain.levels.erase(chain.levels.begin());
    }
    VERSO_TRY_ASSIGN(Texture texture, device.create_texture_from_pixels({.size = image.size,
                                                                         .format = image.format,
                                                                         .pixels = image.bytes,
                                                                         .mip_levels = chain.level_bytes(),
                                                                         .label = picture.name}));
    return UploadedMap{std::move(texture), opaque};
}

Result<UploadedMaps> upload_textures(Device& device, const Model& model, std::span<const DrawnMaterial> materials,
                                     const RendererOptions& options) {
    UploadedMaps textures;
    std::vector<TextureKey> jobs;
    for (const TextureKey& key : keys_of(materials)) textures.try_emplace(jobs.emplace_back(key));
    // The longest first, so that the threads end together.
    std::ranges::sort(jobs, std::greater(), [&](TextureKey key) { return model.pictures[key.picture].file.size(); });

    const auto upload = [&](TextureKey key) -> Result<void> {
        VERSO_TRY_ASSIGN(textures.at(key),
                         upload_map(device, model.pictures[key.picture], key, jobs.size() == 1 ? options.threads : 1));
        return {};
    };
    std::vector<Result<void>> results(jobs.size());
    std::atomic<bool> failed = false;
    parallel_for(
        jobs.size(),
        [&](size_t job) {
            if (!failed) results[job] = upload(jobs[job]);
            if (!results[job]) failed = true;
        },
        options.threads);
    for (Result<void>& result : results) VERSO_TRY(std::move(result));
    return textures;
}

Sampling sampling_of(const Material& material, Map which) {
    Sampling sampling = material.map(which)->sampling;
    // From afar, only its filtered mips know how much a mask covers.
    if (which == Map::base_color && material.alpha_mode == AlphaMode::mask && material.alpha_cutoff > 0)
        sampling.mip = sampling.minify = Filter::linear;
    return sampling;
}

SamplerDesc sampler_desc(const Sampling& sampling) {
    // Without mips, a last level of exactly 0 would make every sample a magnified one.
    return {.magnify = sampling.magnify,
            .minify = sampling.minify,
            .mip = sampling.mip.value_or(Filter::nearest),
            .wrap_u = sampling.wrap_u,
            .wrap_v = sampling.wrap_v,
            .max_level = sampling.mip ? SamplerDesc().max_level : 0.25f};
}

UvBlock uv_block(const UvMapping& mapping) {
    const auto sine = float(exact::sin(mapping.rotation)), cosine = float(exact::cos(mapping.rotation));
    return {{glm::vec2(cosine, -sine) * mapping.scale.x, glm::vec2(sine, cosine) * mapping.scale.y},
            mapping.offset,
            float(mapping.set)};
}

glm::vec3 absorption_of(const Material& material) {
    glm::vec3 halvings(0);
    for (int channel = 0; channel < 3 && material.attenuation_distance > 0; ++channel)
        halvings[channel] = float(-exact::log2(std::clamp(material.attenuation_color[channel], 1e-30f, 1.0f)) /
                                  material.attenuation_distance);
    return halvings;
}

MaterialBlock factors_of(const Material& material) {
    const auto unit = [](auto factor) { return glm::clamp(factor, 0.0f, 1.0f); };
    // An index of 0 stands for an endless one, which reflects everything.
    const float ior = material.ior == 0 ? 1e6f : std::max(material.ior, 1.0f), amplitude = (ior - 1) / (ior + 1);
    const glm::vec2 grain = material.anisotropy > 0 ? glm::dvec2(exact::cos(material.anisotropy_rotation),
                                                                 exact::sin(material.anisotropy_rotation))
                                                    : glm::dvec2(0);
    return {.base_color = material.base_color,
            .emissive = material.unlit ? glm::vec3(0)
                                       : glm::min(material.emissive * material.emissive_strength,
                                                  std::numeric_limits<float>::max()),
            .alpha_cutoff = material.alpha_cutoff,
            .specular_f0 = material.specular_color * (amplitude * amplitude),
            .specular = unit(material.specular),
            .sheen_color = unit(material.sheen_color),
            .sheen_roughness = unit(material.sheen_roughness),
            .absorption = absorption_of(material),
            .thickness = std::max(material.thickness, 0.0f),
            .metallic = unit(material.metallic),
            .roughness = unit(material.roughness),
            .normal_scale = material.normal_scale,
            .occlusion_strength = unit(material.occlusion_strength),
            .clearcoat = unit(material.clearcoat),
            .clearcoat_roughness = unit(material.clearcoat_roughness),
            .clearcoat_normal_scale = material.clearcoat_normal_scale,
            .transmission = unit(material.transmission),
            .ior = ior,
            .dispersion = std::max(material.dispersion, 0.0f),
            .iridescence = unit(material.iridescence),
            .iridescence_ior = std::clamp(material.iridescence_ior, 1.0f, 1e3f),
            .iridescence_thickness = {material.iridescence_thickness_min, material.iridescence_thickness_max},
            .anisotropy = grain * unit(material.anisotropy)};
}

MaterialBlock block_of(const Model& model, const DrawnMaterial& material, const UploadedMaps& textures) {
    MaterialBlock block{};
    const std::array slots = slots_of(material);
    for (size_t which = 0; which < map_count; ++which) {
        if (!slots[which]) continue;
        const Size size = textures.at(key_of(material, Map(which))).texture.size();
        block.map_size[*slots[which]] = {size.width, size.height, 0, 0};
    }
    // A mask's mips know only one cutoff. With no size, it is never far enough for those.
    if (material.fades && material.alpha_mode == AlphaMode::mask) block.map_size.front() = glm::vec4(0);
    return block_at(block, material, material.animated ? model.materials[*material.animated] : material);
}

constexpr size_t block_stride = round_up(sizeof(MaterialBlock), 256);

Result<Buffer> upload_blocks(Device& device, const Model& model, std::span<const DrawnMaterial> materials,
                             const UploadedMaps& textures) {
    std::vector<std::byte> blocks(materials.size() * block_stride);
    for (size_t index = 0; index < materials.size(); ++index) {
        const MaterialBlock block = block_of(model, materials[index], textures);
        std::memcpy(&blocks[index * block_stride], &block, sizeof block);
    }
    return device.create_buffer({.usage = Usage::uniform, .contents = blocks, .label = "materials"});
}

} // namespace

Result<void> check_texture_bytes(const Model& model, std::span<const DrawnMaterial> materials, uint64_t limit) {
    uint64_t total = 0;
    for (const TextureKey& key : keys_of(materials)) {
        const Picture& picture = model.pictures[key.picture];
        TextureImage shape{.size = picture.pixels.size};
        if (!picture.file.empty()) {
            VERSO_TRY_ASSIGN(shape, describe_texture(picture.file, {.name = picture.name, .deep = DeepSamples::bytes}));
        }
        total += std::max(shape.offset_of(shape.levels), image_bytes(key.format, shape.size));
    }
    if (total <= limit) return {};
    return fail(ErrorCode::limit_exceeded, "its textures take {} MiB, past the limit of {} MiB: scale them down",
                divide_up(total, 1 << 20), limit >> 20);
}

Result<UploadedMaterials> upload_materials(Device& device, const Model& model, std::span<const DrawnMaterial> materials,
                                           Texture vertex_table, const RendererOptions& options) {
    UploadedMaterials uploaded;
    if (materials.empty()) return uploaded;
    VERSO_TRY_ASSIGN(UploadedMaps textures, upload_textures(device, model, materials, options));
    VERSO_TRY_ASSIGN(const Buffer blocks, upload_blocks(device, model, materials, textures));
    VERSO_TRY_ASSIGN(Texture unused, device.create_texture({.size = {1, 1}, .label = "unused map"}));

    std::map<Sampling, Sampler>& samplers = uploaded.samplers;
    for (const DrawnMaterial& material : materials) {
        GroupDesc desc{.label = "material"};
        const std::array slots = slots_of(material);
        for (uint32_t slot = 0; slot < map_slot_count; ++slot) {
            const auto which = Map(std::ranges::find(slots, slot) - slots.begin());
            const bool is_used = size_t(which) < map_count;
            const Sampling sampling = is_used ? sampling_of(material, which) : Sampling();
            if (!samplers.contains(sampling)) {
                VERSO_TRY_ASSIGN(samplers[sampling], device.create_sampler(sampler_desc(sampling)));
            }
            desc.bindings.push_back({.slot = slot,
                                     .texture = is_used ? textures.at(key_of(material, which)).texture : unused,
                                     .sampler = samplers[sampling]});
        }
        desc.bindings.push_back({.slot = material_block_slot,
                                 .buffer = blocks,
                                 .offset = uploaded.groups.size() * block_stride,
                                 .size = sizeof(MaterialBlock)});
        desc.bindings.push_back({.slot = material_block_slot + 1, .texture = vertex_table});
        if (material.animated)
            uploaded.patterns[uint32_t(uploaded.groups.size())] = {desc, block_of(model, material, textures)};
        VERSO_TRY_ASSIGN(uploaded.groups.emplace_back(), device.create_group(desc));
        uploaded.opaque_maps.push_back(material.map(Map::base_color) &&
                                       textures.at(key_of(material, Map::base_color)).opaque);
    }
    for (auto& [key, map] : textures) uploaded.textures.push_back(std::move(map.texture));
    uploaded.textures.push_back(std::move(unused));
    uploaded.textures.push_back(std::move(vertex_table));
    return uploaded;
}

MaterialBlock block_at(const MaterialBlock& pattern, const DrawnMaterial& drawn, const Material& now) {
    MaterialBlock block = factors_of(now);
    block.map_size = pattern.map_size;
    const std::array slots = slots_of(drawn);
    for (size_t which = 0; which < map_count; ++which)
        if (slots[which])
            block.uv.back() = block.uv[*slots[which]] = uv_block(now.maps[which].value_or(TextureMap()).uv);
    return block;
}

} // namespace verso::scene
