#include "image/damaged_files.h"

#include <gtest/gtest.h>
#include <stb_image_write.h>

namespace verso {
namespace {

constexpr int width = 7, height = 5;

void append(void* file, void* bytes, int length) {
    static_cast<std::string*>(file)->append(static_cast<char*>(bytes), length);
}

std::string tga_by_stb(const Octets& pixels, int channels, bool has_runs) {
    std::string file;
    stbi_write_tga_with_rle = has_runs;
    stbi_write_tga_to_func(append, &file, width, height, channels, pixels.data());
    return file;
}

std::string bmp_by_stb(const Octets& pixels, int channels) {
    std::string file;
    stbi_write_bmp_to_func(append, &file, width, height, channels, pixels.data());
    return file;
}

/// With a run that is longer than a row.
Octets patchy(int channels) {
    Octets pixels = noise(width * height * channels, channels);
    std::fill_n(&pixels[3 * channels], 12 * channels, 77);
    return pixels;
}

Octets as_rgba(const Octets& pixels, int channels) {
    Octets rgba;
    for (const uint8_t* pixel = pixels.data(); pixel != pixels.data() + pixels.size(); pixel += channels) {
        for (int color = 0; color < 3; ++color) rgba.push_back(pixel[channels < 3 ? 0 : color]);
        rgba.push_back(channels % 2 == 0 ? pixel[channels - 1] : 255);
    }
    return rgba;
}

std::string little_endian(uint32_t value, size_t length = 4) { return text_of(bytes_of(value)).substr(0, length); }

/// Of two by two pixels.
std::string bmp_of(uint32_t bits, const std::string& table, const std::string& rows, uint32_t compression = 0,
                   int32_t signed_height = 2) {
    return "BM" + std::string(8, 0) + little_endian(54 + table.size()) + little_endian(40) + little_endian(2) +
           little_endian(signed_height) + little_endian(1, 2) + little_endian(bits, 2) + little_endian(compression) +
           std::string(20, 0) + table + rows;
}

const std::string red_and_blue = "\0\0\xff\0\xff\0\0\0"s;
const Octets blue_in_the_top_right{255, 0, 0, 255, 0, 0, 255, 255, 255, 0, 0, 255, 255, 0, 0, 255};

/// With a note, a palette of 16 bits that starts at index 5, and runs that cross a row, from the bottom right.
const std::string indexed_tga = "\2\1\x09\5\0\2\0\x10\0\0\0\0\2\0\2\0\x08\x10hi"s + "\0\x7c\x1f\0"s + "\x81\5\1\6\5";

TEST(Tga, GivesThePixelsThatAnotherLibraryWrote) {
    for (const int channels : {1, 2, 3, 4})
        for (const bool has_runs : {false, true})
            EXPECT_EQ(pixels_in(tga_by_stb(patchy(channels), channels, has_runs)), as_rgba(patchy(channels), channels))
                << channels << has_runs;
}

TEST(Tga, FollowsItsPaletteAndItsCorner) { EXPECT_EQ(pixels_in(indexed_tga), blue_in_the_top_right); }

TEST(Bmp, GivesThePixelsThatAnotherLibraryWrote) {
    for (const int channels : {3, 4})
        EXPECT_EQ(pixels_in(bmp_by_stb(patchy(channels), channels)), as_rgba(patchy(channels), channels)) << channels;
}

TEST(Bmp, TakesPalettesMasksAndEitherOrderOfRows) {
    const std::string masks_565 = little_endian(0xf800) + little_endian(0x7e0) + little_endian(0x1f);
    const std::string first_version = "BM" + std::string(8, 0) + little_endian(32) + little_endian(12) +
                                      "\2\0\2\0\1\0\x08\0"s + "\0\0\xff\xff\0\0"s + "\0\0\0\0\0\1"s;
    for (const std::string& file :
         {bmp_of(1, red_and_blue, "\0\0\0\0\x40"s), bmp_of(4, red_and_blue, "\0\0\0\0\1"s),
          bmp_of(8, red_and_blue, "\0\1\0\0\0\0"s, 0, -2), first_version, bmp_of(16, "", "\0\x7c\0\x7c\0\x7c\x1f\0"s),
          bmp_of(16, masks_565, "\0\xf8\0\xf8\0\xf8\x1f\0"s, 3)})
        EXPECT_EQ(pixels_in(file), blue_in_the_top_right);
}

TEST(Bmp, WhoseEveryAlphaIsZeroIsOpaque) {
    const std::string red = red_and_blue.substr(0, 4);
    EXPECT_EQ(pixels_in(bmp_of(32, "", red + red + red_and_blue)), blue_in_the_top_right);
}

TEST(Bmp, ThatIsCompressedIsRefusedAsSuch) {
    const Result<Image> image = decode_image(bytes_of(bmp_of(8, red_and_blue, "\2\0\0\0\1\0\1\1\0\1"s, 1)));
    ASSERT_FALSE(image);
    EXPECT_NE(image.error().message.find("compressed"), std::string::npos) << image.error().message;
}

TEST(TgaAndBmp, AreRefusedWhenCutShortAnywhere) {
    for (const std::string& file : {tga_by_stb(patchy(3), 3, true), tga_by_stb(patchy(1), 1, false), indexed_tga,
                                    bmp_by_stb(patchy(4), 4), bmp_of(1, red_and_blue, "\0\0\0\0\x40"s)})
        for (size_t length = 0; length < file.size(); ++length)
            EXPECT_FALSE(decode_image(bytes_of(Octets(file.begin(), file.begin() + ptrdiff_t(length))))) << length;
}

TEST(Fuzz, DamagedTgaAndBmpGiveAWholePictureOrAnError) {
    const std::vector<std::string> seeds{tga_by_stb(patchy(4), 4, true), tga_by_stb(patchy(2), 2, false), indexed_tga,
                                         bmp_by_stb(patchy(4), 4), bmp_of(4, red_and_blue, "\0\0\0\0\1"s)};
    EXPECT_GT(count_that_decode_when_damaged(seeds, fuzz_rounds(3000)), fuzz_rounds(3000));
}

} // namespace
} // namespace verso
