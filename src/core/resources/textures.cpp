#include "core/resources/textures.h"

#include "base/ranges.h"
#include "core/resources/factory.h"
#include "core/resources/format_rules.h"

namespace verso {
namespace core {
namespace {

constexpr uint32_t cube_faces = 6;
constexpr std::array face_names{"+X", "-X", "+Y", "-Y", "+Z", "-Z"};

Subject subject_of(const TextureDesc& desc) { return {TextureResource::kind_name, desc.label}; }

Result<void> check_shape(const AdapterInfo& adapter, const TextureDesc& desc) {
    const Subject subject = subject_of(desc);
    const Limits& limits = adapter.limits;
    const auto [width, height] = desc.size;
    const bool cube = has_faces(desc.type), volume = desc.type == TextureType::volume;
    if (cube) VERSO_TRY(require(adapter, Feature::cube_textures, subject, "a cube"));
    if (desc.type == TextureType::cube_array) {
        VERSO_TRY(require(adapter, Feature::cube_arrays, subject, "a cube array"));
        if (desc.layers % cube_faces != 0)
            return refuse(ErrorCode::invalid_argument, subject, "it cannot have {} layers; give it six for each cube",
                          desc.layers);
    }
    if (width == 0 || height == 0 || desc.layers == 0 || desc.levels == 0)
        return refuse(ErrorCode::invalid_argument, subject,
                      "{}x{} with {} layers and {} levels is empty; each must be 1 or more", width, height, desc.layers,
                      desc.levels);
    if (cube && width != height)
        return refuse(ErrorCode::invalid_argument, subject, "a cube's faces are square, not {}x{}", width, height);
    if (desc.layers != 1 &&
        (desc.type == TextureType::flat || (desc.type == TextureType::cube && desc.layers != cube_faces)))
        return refuse(ErrorCode::invalid_argument, subject, "it cannot have {} layers; make it an array or a volume",
                      desc.layers);

    const uint32_t most_side = cube ? limits.cube_side : volume ? limits.volume_side : limits.texture_side;
    if (width > most_side || height > most_side)
        return refuse(ErrorCode::limit_exceeded, subject, "{}x{} is past the limit of {} a side; scale or split it",
                      width, height, most_side);
    const uint32_t most_layers = std::min<uint32_t>(volume ? limits.volume_side : limits.array_layers, UINT16_MAX);
    if (desc.layers > most_layers)
        return refuse(ErrorCode::limit_exceeded, subject, "{} layers are past the limit of {}; split it", desc.layers,
                      most_layers);
    const auto most_levels = uint32_t(std::bit_width(width | height | (volume ? desc.layers : 0)));
    if (desc.levels > most_levels)
        return refuse(ErrorCode::too_many_levels, subject,
                      "it has {} levels, but {}x{} reaches 1x1 at level {}; drop level {} and those after", desc.levels,
                      width, height, most_levels - 1, most_levels);
    return {};
}

Result<void> check_format(const AdapterInfo& adapter, const TextureDesc& desc) {
    const Subject subject = subject_of(desc);
    const FormatInfo& format = info_of(desc.format);
    if (format.format == Format::none) return refuse(ErrorCode::invalid_argument, subject, "it needs a format");
    VERSO_TRY(check_compression(adapter, subject, desc.format));
    if (desc.type == TextureType::volume && (format.is_compressed() || format.is_depth()))
        return refuse(ErrorCode::invalid_argument, subject, "a volume cannot be {}; use an array", format.name);
    if (desc.size.width % format.block_width != 0 || desc.size.height % format.block_height != 0)
        return refuse(ErrorCode::invalid_argument, subject,
                      "{}x{} is not in whole {}x{} blocks of {}; pad or decode it", desc.size.width, desc.size.height,
                      format.block_width, format.block_height, format.name);
    return {};
}

Result<void> check_usage(const AdapterInfo& adapter, const TextureDesc& desc) {
    const Subject subject = subject_of(desc);
    if (has(desc.usage, Usage::vertex | Usage::index | Usage::uniform | Usage::indirect | Usage::readback))
        return refuse(ErrorCode::invalid_argument, subject,
                      "its usage has a flag for buffers; use sampled, target or storage (reads need no flag)");
    if (desc.samples != 1 && desc.samples != 4)
        return refuse(ErrorCode::invalid_argument, subject, "it cannot have {} samples; use 1 or 4", desc.samples);
    if (desc.samples > 1 || desc.storage == Storage::transient) {
        const char* what = desc.samples > 1 ? "multisampled" : "transient";
        if (desc.type != TextureType::flat || desc.levels != 1 || has(desc.usage, Usage::storage))
            return refuse(ErrorCode::invalid_argument, subject,
                          "a {} texture is 2D, with one level and no Usage::storage", what);
        if (!has(desc.usage, Usage::target))
            return refuse(ErrorCode::missing_usage, subject, "a {} texture is filled by drawing; give it Usage::target",
                          what);
    }
    if (has(desc.usage, Usage::target)) VERSO_TRY(check_target_format(adapter, subject, desc.format, desc.samples));
    if (has(desc.usage, Usage::storage)) {
        VERSO_TRY(require(adapter, Feature::compute, subject, "Usage::storage"));
        VERSO_TRY(check_storage_format(adapter, subject, desc.format));
    }
    return {};
}

TextureInfo texture_info_of(const TextureDesc& desc) {
    Usage allowed = desc.usage;
    if (info_of(desc.format).is_depth()) allowed = allowed | Usage::target; // A pass is what zeroes it.
    if (desc.storage == Storage::transient) allowed = Usage::target;
    const auto layers = uint16_t(desc.type == TextureType::cube ? cube_faces : desc.layers);
    return {desc.size, desc.format,          desc.type, desc.storage, uint8_t(desc.samples),
            layers,    uint8_t(desc.levels), allowed};
}

Ref<TextureResource> describe_texture(Registry& registry, const TextureDesc& desc, bool filled) {
    Ref<TextureResource> texture = registry.make<TextureResource>(desc.label);
    texture->info = texture_info_of(desc);
    texture->usage = desc.usage;
    texture->subresources.resize(size_t(desc.levels) * texture->tracked_layers(), {.filled = filled});
    return texture;
}

Result<FilledTexture> check_pictures(const TextureDesc& desc, std::vector<Bytes> pictures) {
    const Subject subject = subject_of(desc);
    if (info_of(desc.format).is_depth())
        return refuse(ErrorCode::invalid_argument, subject, "depth cannot be uploaded; clear or draw it in a pass");
    const size_t faces = pictures.size() / desc.levels;
    for (size_t index = 0; index < pictures.size(); ++index) {
        const auto level = uint32_t(index / faces);
        const Size size = level_size(desc.size, level);
        const uint64_t exact = image_bytes(desc.format, size);
        if (pictures[index].size() == exact) continue;
        const size_t face = index % faces;
        return refuse(ErrorCode::wrong_byte_length, subject,
                      "{}level {} has {} bytes, but {}x{} {} in tight rows takes {}; give exactly that",
                      faces == 1 ? "" : fmt::format("face {} ({}) of ", face, face_names.at(face)), level,
                      pictures[index].size(), size.width, size.height, info_of(desc.format).name, exact);
    }
    return FilledTexture{desc, std::move(pictures)};
}

TextureHandle twin_of(TextureHandle handle, Encoding from) {
    const FormatInfo& format = info_of(handle.info.format);
    if (format.encoding == from && format.twin != Format::none) handle.info.format = format.twin;
    return handle;
}

} // namespace

Result<void> check_texture(const AdapterInfo& adapter, const TextureDesc& desc) {
    VERSO_TRY(check_shape(adapter, desc));
    VERSO_TRY(check_format(adapter, desc));
    return check_usage(adapter, desc);
}

Result<FilledTexture> check_pixels(const AdapterInfo& adapter, const TexturePixels& pixels) {
    const TextureDesc desc{.size = pixels.size,
                           .format = pixels.format,
                           .levels = uint32_t(pixels.mip_levels.size() + 1),
                           .usage = pixels.usage,
                           .label = pixels.label};
    VERSO_TRY(check_texture(adapter, desc));
    std::vector<Bytes> pictures{pixels.pixels};
    pictures.insert(pictures.end(), pixels.mip_levels.begin(), pixels.mip_levels.end());
    return check_pictures(desc, std::move(pictures));
}

Result<FilledTexture> check_pixels(const AdapterInfo& adapter, const CubePixels& pixels) {
    const TextureDesc desc{.size = {pixels.size, pixels.size},
                           .format = pixels.format,
                           .type = TextureType::cube,
                           .levels = uint32_t(pixels.mip_levels.size() + 1),
                           .usage = pixels.usage,
                           .label = pixels.label};
    VERSO_TRY(check_texture(adapter, desc));
    std::vector<Bytes> pictures;
    for (uint32_t level = 0; level < desc.levels; ++level) {
        const std::vector<Bytes>& faces = level == 0 ? pixels.faces : pixels.mip_levels[level - 1];
        if (faces.size() != cube_faces)
            return refuse(ErrorCode::wrong_face_count, subject_of(desc),
                          "level {} has {} faces; give 6, in the order +X, -X, +Y, -Y, +Z, -Z", level, faces.size());
        pictures.insert(pictures.end(), faces.begin(), faces.end());
    }
    return check_pictures(desc, std::move(pictures));
}

uint64_t texture_bytes(const TextureDesc& desc) {
    const TextureInfo info = texture_info_of(desc);
    uint64_t bytes = 0;
    for (uint32_t level = 0; level < info.levels; ++level)
        bytes += image_bytes(info.format, level_size(info.size, level)) * info.layers_at(level);
    return bytes * info.samples;
}

Result<Ref<TextureResource>> Factory::make_texture(const TextureDesc& desc) {
    const bool zeroed = connection_.traits.zeroes_memory && desc.storage != Storage::transient;
    Ref<TextureResource> texture = describe_texture(registry_, desc, zeroed);
    registry_.charge(*texture, texture_bytes(desc));
    VERSO_TRY(connection_.create_unlocked<TextureRecord>(*texture));
    return texture;
}

TextureHandle Factory::publish(TextureResource& texture) {
    TextureHandle handle{{registry_.publish(texture)}, texture.info};
    handle.info.usage = texture.usage;
    return handle;
}

Result<Ref<TextureResource>> Factory::make_scratch_texture(Size size, Format format, Usage usage) {
    Ref<TextureResource> texture =
        describe_texture(registry_, {.size = size, .format = format, .usage = usage, .label = "scratch"}, true);
    texture->internal = true;
    VERSO_TRY(connection_.create<TextureRecord>(*texture));
    return texture;
}

Result<TextureHandle> Factory::wrap_texture(const TextureDesc& desc, const WrapTexture& wrap,
                                            TextureAbilities abilities) {
    VERSO_TRY(check_texture(adapter_, desc));
    VERSO_TRY(connection_.check_usable());
    const Ref<TextureResource> texture = describe_texture(registry_, desc, true);
    texture->foreign = true;
    texture->abilities = abilities;
    for (TextureResource::Subresource& part : texture->subresources) part.access = Access::host;
    VERSO_TRY(connection_.attach(*texture, wrap(*texture)));
    return publish(*texture);
}

Result<void> check_copyable(const Subject& subject, const TextureInfo& info) {
    if (info.storage == Storage::transient)
        return refuse(ErrorCode::transient_texture, subject,
                      "it is transient, so it has no contents outside a pass; make it Storage::persistent");
    if (info.samples > 1)
        return refuse(ErrorCode::multisampled_texture, subject, "it is multisampled; use its resolve target instead");
    return {};
}

Result<void> check_takes_copies(const TextureResource& texture) {
    if (texture.abilities.takes_copies) return {};
    return refuse(ErrorCode::missing_usage, texture, "nothing can be copied to it; have its host add TRANSFER_DST");
}

Result<void> check_twin(const AdapterInfo& adapter, const TextureResource& texture, std::string_view use) {
    if (texture.abilities.has_twin) return require(adapter, Feature::texture_views, texture, use);
    return refuse(ErrorCode::missing_usage, texture, "{} needs its host to create it with MUTABLE_FORMAT", use);
}

Result<void> check_level_and_layer(const TextureResource& texture, uint32_t level, uint32_t layer) {
    const TextureInfo& info = texture.info;
    if (level >= info.levels)
        return refuse(ErrorCode::region_out_of_bounds, texture, "it has no level {}; its last is {}", level,
                      info.levels - 1);
    if (layer >= info.layers_at(level))
        return refuse(ErrorCode::region_out_of_bounds, texture, "level {} has no layer {}; its last is {}", level,
                      layer, info.layers_at(level) - 1);
    return {};
}

Result<Region> region_in(const Subject& subject, Size size, const std::optional<Region>& region) {
    if (!region) return whole(size);
    if (region->width == 0 || region->height == 0)
        return refuse(ErrorCode::empty_region, subject, "the region {} is empty; leave it out to mean the whole",
                      describe(*region));
    if (!fits(region->x, region->width, size.width) || !fits(region->y, region->height, size.height))
        return refuse(ErrorCode::region_out_of_bounds, subject, "the region {} leaves its {}x{} pixels; clip it",
                      describe(*region), size.width, size.height);
    return *region;
}

Result<TextureArea> area_of(const TextureResource& texture, const TexturePart& part) {
    VERSO_TRY(check_copyable(texture, texture.info));
    VERSO_TRY(check_level_and_layer(texture, part.level, part.layer));
    VERSO_TRY_ASSIGN(const Region region, region_in(texture, level_size(texture.info.size, part.level), part.region));
    const FormatInfo& format = info_of(texture.info.format);
    const Aspect main = format.is_depth() ? Aspect::depth : Aspect::color;
    const Aspect aspect = part.aspect == Aspect::automatic ? main : part.aspect;
    if (aspect != main && !(aspect == Aspect::stencil && format.stencil))
        return refuse(ErrorCode::invalid_argument, texture, "{} has no {} aspect; leave the aspect automatic",
                      format.name,
                      aspect == Aspect::color   ? "color"
                      : aspect == Aspect::depth ? "depth"
                                                : "stencil");
    return TextureArea{&texture, region, part.level, part.layer, aspect};
}

Result<TextureArea> check_write(const TextureResource& texture, const TexturePart& part, Bytes texels) {
    VERSO_TRY_ASSIGN(const TextureArea area, area_of(texture, part));
    VERSO_TRY(check_takes_copies(texture));
    const FormatInfo& format = info_of(texture.info.format);
    if (format.is_depth())
        return refuse(ErrorCode::invalid_argument, texture, "depth cannot be uploaded; clear or draw it in a pass");

    const Region& region = area.region;
    const Size size = level_size(texture.info.size, area.level);
    const auto in_blocks = [](uint32_t start, uint32_t length, uint32_t block, uint32_t side) {
        return start % block == 0 && (length % block == 0 || start + length == side);
    };
    if (!in_blocks(region.x, region.width, format.block_width, size.width) ||
        !in_blocks(region.y, region.height, format.block_height, size.height))
        return refuse(ErrorCode::invalid_argument, texture, "the region {} cuts through its {}x{} blocks; align it",
                      describe(region), format.block_width, format.block_height);
    if (const uint64_t exact = image_bytes(format.format, region.size()); texels.size() != exact)
        return refuse(ErrorCode::wrong_byte_length, texture,
                      "{} bytes were given, but {} of {} in tight rows takes {}; give exactly that", texels.size(),
                      describe(region), format.name, exact);
    return area;
}

} // namespace core

using namespace core;

TextureHandle TextureHandle::linear_view() const { return twin_of(*this, Encoding::srgb); }
TextureHandle TextureHandle::srgb_view() const { return twin_of(*this, Encoding::unorm); }

} // namespace verso
