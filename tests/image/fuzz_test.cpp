#include <verso/pixels/blocks.h>

#include "image/damaged_files.h"
#include "image/made_basis.h"

#include <gtest/gtest.h>
#include <spng.h>

#include <cstring>
#include <memory>

namespace verso {
namespace {

/// Checksums keep damaged bytes from the filters, so these files have true ones around random rows.
TEST(Fuzz, RandomPngRowsDecodeAsInLibspng) {
    const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
        libdeflate_alloc_compressor(0), libdeflate_free_compressor);
    std::mt19937 random(fuzz_seed());
    for (int round = 0; round < fuzz_rounds(500); ++round) {
        const uint32_t width = 1 + random() % 20, height = 1 + random() % 10, channels = 1 + random() % 4;
        const size_t stride = 1 + width * channels;
        Octets rows = noise(stride * height, random());
        for (size_t y = 0; y < height; ++y) rows[y * stride] = random() % 100 == 0 ? 5 : random() % 5;
        if (round % 10 == 0) rows.resize(1 + random() % (rows.size() + 9));
        std::string packed(rows.size() + 64, 0);
        packed.resize(
            libdeflate_zlib_compress(compressor.get(), rows.data(), rows.size(), packed.data(), packed.size()));
        const size_t split = 1 + random() % (packed.size() - 1);
        const std::string file =
            "\x89PNG\r\n\x1a\n" +
            chunk("IHDR" + big_endian(width) + big_endian(height) + "\x08" + "\0\4\2\6"[channels - 1] + "\0\0\0"s) +
            chunk("IDAT" + packed.substr(0, split)) + chunk("IDAT" + packed.substr(split)) + chunk("IEND");

        spng_ctx* context = spng_ctx_new(0);
        spng_set_png_buffer(context, file.data(), file.size());
        Octets expected(width * height * 4);
        const bool valid = spng_decode_image(context, expected.data(), expected.size(), SPNG_FMT_RGBA8, 0) == 0;
        spng_ctx_free(context);
        const Result<Image> image = decode_image(bytes_of(file));
        ASSERT_EQ(image.has_value(), valid) << round;
        ASSERT_TRUE(!valid || values_of<uint8_t>(image->bytes) == expected) << round;
    }
}

TEST(Fuzz, DamagedFilesGiveAWholeTextureOrAnError) {
    const std::vector<std::string> seeds{
        ramp_as(FileType::png),
        jpeg_of(ramp(), TJPF_RGBA, TJFLAG_PROGRESSIVE),
        hdr_file,
        "#?\n\n+X 2 -Y 3\n\1\0\0\x88\1\1\1\2\4\0\0\x88\5\0\0\x88\6\0\0\x88"s,
        Ktx2{.faces = 6, .scheme = 2, .levels = {noise(96, 1), noise(24, 2)}}.file(),
        Ktx2{.format = 29, .depth = 2, .levels = {noise(24, 3), noise(3, 4)}, .metadata = "KTXorientation\0lu\0"s}
            .file(),
        Ktx2{.format = 145, .width = 5, .layers = 2, .levels = {noise(64, 5)}, .metadata = "KTXswizzle\0bg01\0"s}
            .file(),
        uastc_file({7, 9}, noise(96, 6)).file(),
        etc1s_video().file()};
    EXPECT_GT(count_that_decode_when_damaged(seeds, fuzz_rounds(3000)), fuzz_rounds(3000) / 2);
}

/// Damage to a whole file seldom gets past its codebooks.
TEST(Fuzz, RandomEtc1sSlicesGiveAWholePictureOrAnError) {
    std::mt19937 random(fuzz_seed());
    int decoded = 0;
    for (int round = 0; round < fuzz_rounds(3000); ++round) {
        Etc1s made{.size = {uint32_t(1 + random() % 30), uint32_t(1 + random() % 30)},
                   .history = uint32_t(random() % 6)};
        for (uint32_t frame = 0; frame < 2; ++frame) {
            Etc1s::Slice slice;
            slice.predict(Etc1s::step, Etc1s::step, Etc1s::step, Etc1s::step);
            for (uint32_t count = random() % 400; count > 0; --count) slice.put(random() % 4 == 0, 1);
            made.pictures.push_back({.flags = 2 * frame, .color = slice});
        }
        const Result<TextureImage> texture = decode_texture(bytes_of(made.ktx2().file()));
        decoded += texture.has_value();
        if (texture)
            ASSERT_EQ(texture->bytes.size(), texture->offset_of(1));
        else
            ASSERT_EQ(texture.error().code, ErrorCode::bad_file);
    }
    EXPECT_GT(decoded, fuzz_rounds(3000) / 100);
}

TEST(Fuzz, RandomBlocksAreClippedToTheirPicture) {
    for (const FormatInfo& info : all_formats()) {
        if (!info.is_compressed() || info.encoding == Encoding::srgb) continue;
        const Size whole{3u * info.block_width, uint32_t(fuzz_rounds(3000) / 30) * info.block_height},
            part{whole.width - 3, whole.height - 1};
        const Octets blocks = noise(image_bytes(info.format, whole), info.vulkan + fuzz_seed());
        Image expected = decode_blocks({whole, info.format, bytes_of(blocks)});
        const size_t stride = row_bytes(info.decoded, whole.width), kept = row_bytes(info.decoded, part.width);
        for (size_t y = 0; y < whole.height; ++y) {
            const size_t first = y < part.height ? kept : 0;
            std::memset(&expected.bytes[y * stride + first], 0xaa, stride - first);
        }
        std::vector<std::byte> clipped(expected.bytes.size(), std::byte{0xaa});
        decode_blocks(info.format, bytes_of(blocks), 3 * info.block_bytes, part, clipped.data(), stride);
        EXPECT_EQ(std::memcmp(clipped.data(), expected.bytes.data(), clipped.size()), 0) << info.name;
    }
}

} // namespace
} // namespace verso
