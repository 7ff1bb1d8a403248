#include "backends/soft/transfers.h"

#include "backends/soft/resources.h"
#include "base/ranges.h"

#include <verso/pixels/blocks.h>
#include <verso/pixels/convert.h>

#include <algorithm>
#include <cstring>

namespace verso::soft {
namespace {

namespace command = core::command;

/// Worth waking a thread for.
constexpr size_t band_bytes = 512 << 10;

size_t stored_row_bytes(const core::TextureArea& area) {
    return size_t(area.region.width) * store_of(area.texture, area.aspect).layout().bytes;
}

} // namespace

Transfers::ConstStrided Transfers::source(const core::TextureArea& area) {
    const TexelStore& store = store_of(area.texture, area.aspect);
    const Rows rows = store.rows(area.level, area.layer);
    return {rows.texels + area.region.y * rows.row_stride + size_t(area.region.x) * store.layout().bytes,
            rows.row_stride};
}

Transfers::Strided Transfers::destination(const core::TextureArea& area) {
    TexelStore& store = store_of(area.texture, area.aspect);
    const bool is_all = uint64_t(area.region.width) * area.region.height == store.texel_count();
    store.make_writable(is_all ? TexelStore::Contents::replaced : TexelStore::Contents::kept);
    const ConstStrided rows = source(area);
    return {const_cast<std::byte*>(rows.bytes), rows.stride};
}

/// Calls `body(first_row, row_count)`.
template <class Body>
void Transfers::for_each_band(size_t rows, size_t row_bytes, const Body& body) {
    const size_t band = divide_up(band_bytes, row_bytes);
    pool_.for_each(divide_up(rows, band),
                   [&](size_t index, uint32_t) { body(index * band, std::min(band, rows - index * band)); });
}

void Transfers::copy_bytes(const std::byte* from, std::byte* to, size_t size) {
    for_each_band(size, 1, [&](size_t first, size_t count) { std::memcpy(to + first, from + first, count); });
}

void Transfers::copy_rows(ConstStrided from, Strided to, const core::TextureArea& area) {
    const size_t row_bytes = stored_row_bytes(area);
    if (from.stride == row_bytes && to.stride == row_bytes)
        return copy_bytes(from.bytes, to.bytes, row_bytes * area.region.height);
    for_each_band(area.region.height, row_bytes, [&](size_t first, size_t count) {
        for (size_t row = first; row < first + count; ++row)
            std::memcpy(to.bytes + row * to.stride, from.bytes + row * from.stride, row_bytes);
    });
}

void Transfers::operator()(const command::ZeroBuffer& zero) {
    std::memset(bytes_at(zero.buffer, zero.offset), 0, zero.size);
}

void Transfers::operator()(const command::ZeroTexture& zero) {
    const TextureInfo& info = zero.texture->info;
    const Size size = level_size(info.size, zero.level);
    const Strided rows = destination({zero.texture, whole(size), zero.level, zero.layer});
    std::memset(rows.bytes, 0,
                rows.stride * size.height * (info.type == TextureType::volume ? info.layers_at(zero.level) : 1));
}

void Transfers::operator()(const command::UploadBuffer& upload) {
    copy_bytes(upload.from.bytes, bytes_at(upload.buffer, upload.offset), upload.size);
}

void Transfers::operator()(const command::UploadTexture& upload) {
    const FormatInfo& format = info_of(upload.to.texture->info.format);
    if (!format.is_compressed())
        return copy_rows({upload.from.bytes, upload.row_stride}, destination(upload.to), upload.to);

    const Strided to = destination(upload.to);
    const Size size = upload.to.region.size();
    constexpr size_t slower_than_copying = 16;
    for_each_band(divide_up(size.height, format.block_height), upload.row_stride * slower_than_copying,
                  [&](size_t first, size_t count) {
                      const auto top = uint32_t(first * format.block_height),
                                 height = std::min(uint32_t(count * format.block_height), size.height - top);
                      const Bytes blocks(upload.from.bytes + first * upload.row_stride, count * upload.row_stride);
                      decode_blocks(format.format, blocks, upload.row_stride, {size.width, height},
                                    to.bytes + top * to.stride, to.stride);
                  });
}

void Transfers::operator()(const command::CopyBuffer& copy) {
    copy_bytes(bytes_at(copy.from, copy.from_offset), bytes_at(copy.to, copy.to_offset), copy.size);
}

void Transfers::operator()(const command::CopyTexture& copy) {
    const Strided to = destination(copy.to); // First, since it may move a texture that is the source too.
    copy_rows(source(copy.from), to, copy.to);
}

void Transfers::operator()(const command::CopyBufferToTexture& copy) {
    copy_rows({bytes_at(copy.buffer, copy.offset), copy.row_stride}, destination(copy.to), copy.to);
}

void Transfers::operator()(const command::CopyTextureToBuffer& copy) {
    copy_rows(source(copy.from), {bytes_at(copy.buffer, copy.offset), copy.row_stride}, copy.from);
}

void Transfers::operator()(const command::DownloadBuffer& download) {
    copy_bytes(bytes_at(download.buffer, download.offset), bytes_at(download.to.staging, download.to.offset),
               download.size);
}

void Transfers::operator()(const command::DownloadTexture& download) {
    const ConstStrided from = source(download.from);
    std::byte* to = bytes_at(download.to.staging, download.to.offset);
    const size_t row_bytes = stored_row_bytes(download.from), converted_bytes = size_t(download.from.region.width) * 4;
    if (download.conversion == command::Conversion::none) return copy_rows(from, {to, row_bytes}, download.from);
    for_each_band(download.from.region.height, row_bytes, [&](size_t first, size_t count) {
        for (size_t row = first; row < first + count; ++row)
            to_rgba8(download.from.texture->info.format, {from.bytes + row * from.stride, row_bytes},
                     {to + row * converted_bytes, converted_bytes});
    });
}

void Transfers::operator()(const command::DownloadQueries& download) {
    std::memcpy(bytes_at(download.to.staging, download.to.offset), answers_of(download.set) + download.first,
                download.count * sizeof(uint64_t));
}

void Transfers::operator()(const command::ResetQueries& reset) {
    std::fill_n(answers_of(reset.set) + reset.first, reset.count, 0);
}

void Transfers::operator()(const command::WriteTimestamp& write) {
    answers_of(write.set)[write.index] =
        std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace verso::soft
