#pragma once

#include "backends/bridge/resources.h"
#include "raster/transfers.h"

namespace verso::bridge {

inline raster::TexelArea texels_of(const core::TextureArea& area) {
    return {store_of(area.texture, area.aspect), area.region, area.level, area.layer};
}

inline std::byte* bytes_of(const core::DownloadTarget& target) { return bytes_at(target.staging, target.offset); }

/// Runs the commands that only move bytes, through an engine's `zero`, `copy` and `decode`.
template <class Transfers>
class Copies {
public:
    explicit Copies(Transfers transfers) : transfers_(transfers) {}

    void operator()(const core::command::BufferBarrier&) {}
    void operator()(const core::command::TextureBarrier&) {}

    void operator()(const core::command::ZeroBuffer& zero) {
        transfers_.zero(bytes_at(zero.buffer, zero.offset), zero.size);
    }

    void operator()(const core::command::ZeroTexture& zero) {
        const TextureInfo& info = zero.texture->info;
        const Size size = level_size(info.size, zero.level);
        const raster::TargetRows rows = texels_of({zero.texture, whole(size), zero.level, zero.layer}).to_write();
        transfers_.zero(rows.bytes, rows.stride * size.height *
                                        (info.type == TextureType::volume ? info.layers_at(zero.level) : 1));
    }

    void operator()(const core::command::UploadBuffer& upload) {
        transfers_.copy(upload.from.bytes, bytes_at(upload.buffer, upload.offset), upload.size);
    }

    void operator()(const core::command::UploadTexture& upload) {
        const Format format = upload.to.texture->info.format;
        const raster::SourceRows from{upload.from.bytes, upload.row_stride};
        const raster::TexelArea to = texels_of(upload.to);
        if (info_of(format).is_compressed()) return transfers_.decode(format, from, to);
        transfers_.copy(from, to.to_write(), to.row_bytes(), to.region.height);
    }

    void operator()(const core::command::CopyBuffer& copy) {
        transfers_.copy(bytes_at(copy.from, copy.from_offset), bytes_at(copy.to, copy.to_offset), copy.size);
    }

    void operator()(const core::command::CopyTexture& copy) {
        const raster::TexelArea from = texels_of(copy.from);
        const raster::TargetRows to = texels_of(copy.to).to_write(); // First, since the source may be the same texture.
        transfers_.copy(from.to_read(), to, from.row_bytes(), from.region.height);
        if (copy.from.aspect != Aspect::depth || !info_of(copy.from.texture->info.format).stencil) return;
        core::command::CopyTexture of_stencil = copy;
        of_stencil.from.aspect = of_stencil.to.aspect = Aspect::stencil;
        (*this)(of_stencil);
    }

    void operator()(const core::command::CopyBufferToTexture& copy) {
        const raster::TexelArea to = texels_of(copy.to);
        transfers_.copy({bytes_at(copy.buffer, copy.offset), copy.row_stride}, to.to_write(), to.row_bytes(),
                        to.region.height);
    }

    void operator()(const core::command::CopyTextureToBuffer& copy) {
        const raster::TexelArea from = texels_of(copy.from);
        transfers_.copy(from.to_read(), {bytes_at(copy.buffer, copy.offset), copy.row_stride}, from.row_bytes(),
                        from.region.height);
    }

    void operator()(const core::command::DownloadBuffer& download) {
        transfers_.copy(bytes_at(download.buffer, download.offset), bytes_of(download.to), download.size);
    }

    /// Only as stored.
    void operator()(const core::command::DownloadTexture& download) {
        const raster::TexelArea from = texels_of(download.from);
        transfers_.copy(from.to_read(), {bytes_of(download.to), from.row_bytes()}, from.row_bytes(),
                        from.region.height);
    }

    void operator()(const core::command::DownloadQueries& download) {
        transfers_.copy(bytes_at(download.set, download.first * sizeof(uint64_t)), bytes_of(download.to),
                        download.count * sizeof(uint64_t));
    }

    void operator()(const core::command::ResetQueries& reset) {
        transfers_.zero(bytes_at(reset.set, reset.first * sizeof(uint64_t)), reset.count * sizeof(uint64_t));
    }

protected:
    Transfers transfers_;
};

} // namespace verso::bridge
