#include "pixels/block_decoders.h"

#include <astcenc.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

namespace verso::pixels {
namespace {

/// A context takes milliseconds to make, and a texture's levels and layers come one after another: each thread keeps
/// its last.
astcenc_context* context_for(const FormatInfo& info) {
    thread_local Format last = Format::none;
    thread_local std::unique_ptr<astcenc_context, void (*)(astcenc_context*)> context(nullptr, astcenc_context_free);
    if (last != info.format) {
        astcenc_config config{};
        astcenc_config_init(info.encoding == Encoding::srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR, info.block_width,
                            info.block_height, 1, ASTCENC_PRE_FASTEST, ASTCENC_FLG_DECOMPRESS_ONLY, &config);
        astcenc_context* made = nullptr;
        if (astcenc_context_alloc(&config, 1, &made) != ASTCENC_SUCCESS) throw std::bad_alloc();
        context.reset(made);
        last = info.format;
    }
    return context.get();
}

} // namespace

void decode_astc(Format format, Bytes blocks, size_t block_row_stride, Size size, std::byte* texels,
                 size_t texel_row_stride) {
    const FormatInfo& info = info_of(format);
    astcenc_context* context = context_for(info);
    // The library knows no strides, so it gets one row of blocks at a time.
    const size_t tight_row = row_bytes(info.decoded, size.width);
    std::vector<std::byte> rows(tight_row * info.block_height);
    void* slice = rows.data();
    constexpr astcenc_swizzle in_order{ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};
    for (uint32_t y = 0; y < size.height; y += info.block_height) {
        astcenc_image image{size.width, std::min<uint32_t>(info.block_height, size.height - y), 1, ASTCENC_TYPE_U8,
                            &slice};
        astcenc_decompress_image(context,
                                 reinterpret_cast<const uint8_t*>(&blocks[y / info.block_height * block_row_stride]),
                                 row_bytes(format, size.width), &image, &in_order, 0);
        astcenc_decompress_reset(context);
        for (size_t row = 0; row < image.dim_y; ++row)
            std::memcpy(texels + (y + row) * texel_row_stride, &rows[row * tight_row], tight_row);
    }
}

} // namespace verso::pixels
