// Copies between buffers and textures.
#include "base/ranges.h"
#include "core/recording/commands.h"
#include "core/resources/buffers.h"
#include "core/resources/textures.h"

namespace verso::core {
namespace {

constexpr uint32_t row_alignment = 256;

Result<TextureArea> uncompressed_area_of(const Factory& factory, const TextureHandle& handle, const TexturePart& part) {
    VERSO_TRY_ASSIGN(const TextureResource* texture, factory.find<TextureResource>(handle.id));
    if (const FormatInfo& format = info_of(texture->info.format); format.is_compressed())
        return refuse(ErrorCode::invalid_argument, *texture, "{} cannot be copied; copies take uncompressed formats",
                      format.name);
    return area_of(*texture, part);
}

Result<TextureArea> color_area_of(const Factory& factory, const TextureHandle& handle, const TexturePart& part) {
    VERSO_TRY_ASSIGN(const TextureArea area, uncompressed_area_of(factory, handle, part));
    if (area.aspect == Aspect::color) return area;
    return refuse(ErrorCode::invalid_argument, resource_of(area.texture),
                  "{} cannot be copied to or from a buffer; use read_texels, or fetch it in a shader",
                  name_of(area.texture->info.format));
}

/// WebGPU copies no less of a depth texture.
Result<void> check_whole_if_depth(const TextureArea& area) {
    const Size size = level_size(area.texture->info.size, area.level);
    if (area.aspect == Aspect::color || (area.aspect == Aspect::depth && area.region.size() == size)) return {};
    return refuse(ErrorCode::invalid_argument, resource_of(area.texture),
                  "depth is copied a whole {}x{} level at a time, with its stencil; leave out the region and the "
                  "aspect, and give both levels one size",
                  size.width, size.height);
}

Result<BufferRows> rows_of(const Factory& factory, const BufferSlice& slice, uint32_t stride, const TextureArea& area) {
    VERSO_TRY_ASSIGN(BufferResource * buffer, factory.find<BufferResource>(slice.buffer.id));
    const uint64_t row = row_bytes(area.texture->info.format, area.region.width);
    if (row % 4 != 0 || stride < row || stride % row_alignment != 0)
        return refuse(ErrorCode::bad_range, *buffer,
                      "rows of {} bytes cannot lie {} apart; a row is a multiple of 4, and its stride a multiple of {} "
                      "that holds it",
                      row, stride, row_alignment);
    VERSO_TRY(check_range(*buffer, slice.offset, span_of(area, stride), row_alignment));
    return BufferRows{buffer, slice.offset, stride};
}

} // namespace

bool Commands::is_stored_swapped(const TextureArea& area) const {
    return connection_.traits.stores_bgra_as_rgba && info_of(area.texture->info.format).blue_first;
}

/// Copies a picture between buffers with red and blue swapped, by way of a texture that a shader can read.
Result<void> Commands::swap_red_blue(const BufferRows& from, const BufferRows& to, Size size) {
    VERSO_TRY_ASSIGN(const Ref<TextureResource> texture,
                     factory_.make_scratch_texture(size, Format::rgba8, Usage::sampled));
    const TextureArea area{texture.get(), whole(size)};
    encoder_.copy(from, area);
    return packer_.pack_rows({.from = area, .swap_red_blue = true}, to);
}

Result<void> Commands::copy_buffer(const BufferSlice& from, const BufferSlice& to, uint64_t size) {
    VERSO_TRY_ASSIGN(const BufferResource* source, factory_.find<BufferResource>(from.buffer.id));
    VERSO_TRY_ASSIGN(const BufferResource* target, factory_.find<BufferResource>(to.buffer.id));
    VERSO_TRY(check_range(*source, from.offset, size, 4));
    VERSO_TRY(check_range(*target, to.offset, size, 4));
    if (source == target)
        return refuse(ErrorCode::feedback_loop, *source, "it cannot be copied into itself; go through another buffer");
    const Ref held_source(&resource_of(source)), held_target(&resource_of(target));
    VERSO_TRY(begin_work());
    encoder_.copy({source, target, from.offset, to.offset, size});
    scheduler_.end_work();
    return {};
}

Result<void> Commands::copy_texture(const TextureHandle& from, const TexturePart& part, const TextureHandle& to,
                                    const TextureOrigin& origin) {
    VERSO_TRY_ASSIGN(const TextureArea source, uncompressed_area_of(factory_, from, part));
    const Region region{origin.x, origin.y, source.region.width, source.region.height};
    VERSO_TRY_ASSIGN(const TextureArea target,
                     uncompressed_area_of(factory_, to, {region, origin.level, origin.layer}));
    VERSO_TRY(check_takes_copies(resource_of(target.texture)));

    const FormatInfo &source_format = info_of(source.texture->info.format),
                     &target_format = info_of(target.texture->info.format);
    if (target_format.format != source_format.format && target_format.format != source_format.twin)
        return refuse(ErrorCode::invalid_argument, resource_of(source.texture),
                      "its {} cannot be copied to the {} of {}; draw it to convert it", source_format.name,
                      target_format.name, describe(resource_of(target.texture)));
    VERSO_TRY(check_whole_if_depth(source));
    VERSO_TRY(check_whole_if_depth(target));
    if (source.texture == target.texture && source.level == target.level &&
        (source.layer == target.layer || source.texture->info.type == TextureType::volume))
        return refuse(ErrorCode::feedback_loop, resource_of(source.texture),
                      "level {} cannot be copied into itself; go through another texture", source.level);
    const Ref held_source(&resource_of(source.texture)), held_target(&resource_of(target.texture));
    VERSO_TRY(begin_work());
    encoder_.copy(source, target);
    scheduler_.end_work();
    return {};
}

Result<void> Commands::copy_buffer_to_texture(const BufferSlice& from, uint32_t row_stride, const TextureHandle& to,
                                              const TexturePart& part) {
    VERSO_TRY_ASSIGN(const TextureArea area, color_area_of(factory_, to, part));
    VERSO_TRY(check_takes_copies(resource_of(area.texture)));
    VERSO_TRY_ASSIGN(BufferRows rows, rows_of(factory_, from, row_stride, area));
    const Ref held_texture(&resource_of(area.texture));
    const Ref held_buffer(rows.buffer);
    if (is_stored_swapped(area)) VERSO_TRY(packer_.compile_for_swapping());
    VERSO_TRY(begin_work());
    Ref<BufferResource> swapped;
    if (is_stored_swapped(area)) {
        VERSO_TRY_ASSIGN(swapped, factory_.make_scratch_buffer(span_of(area, row_stride), Usage::none));
        const BufferRows original = std::exchange(rows, {swapped.get(), 0, row_stride});
        VERSO_TRY(swap_red_blue(original, rows, area.region.size()));
    }
    encoder_.copy(rows, area);
    scheduler_.end_work();
    return {};
}

Result<void> Commands::copy_texture_to_buffer(const TextureHandle& from, const TexturePart& part, const BufferSlice& to,
                                              uint32_t row_stride) {
    VERSO_TRY_ASSIGN(const TextureArea area, color_area_of(factory_, from, part));
    VERSO_TRY_ASSIGN(const BufferRows rows, rows_of(factory_, to, row_stride, area));
    const Ref held_texture(&resource_of(area.texture));
    const Ref held_buffer(rows.buffer);
    const bool packs = connection_.traits.needs_packing[size_t(area.texture->info.format)];
    if (packs) VERSO_TRY(packer_.compile_for(*area.texture, false));
    if (!packs && is_stored_swapped(area)) VERSO_TRY(packer_.compile_for_swapping());
    VERSO_TRY(begin_work());
    if (packs) {
        VERSO_TRY(packer_.pack_rows({.from = area, .swap_red_blue = is_stored_swapped(area)}, rows));
    } else {
        encoder_.copy(area, rows);
        if (is_stored_swapped(area)) VERSO_TRY(swap_red_blue(rows, rows, area.region.size()));
    }
    scheduler_.end_work();
    return {};
}

} // namespace verso::core
