#include "image/made_files.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfStdIO.h>
#include <ImfTiledOutputFile.h>
#include <gtest/gtest.h>
#include <spng.h>
#include <webp/encode.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace verso {
namespace {

int largest_difference(const Octets& a, const Octets& b) {
    int largest = a.size() == b.size() ? 0 : 999;
    for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
    return largest;
}

testing::AssertionResult refuses(const std::string& file, ErrorCode code, const std::string& phrase,
                                 const ImageLimits& limits = {}) {
    const Result<TextureImage> texture = decode_texture(bytes_of(file), {.limits = limits, .name = "the-name"});
    if (texture) return testing::AssertionFailure() << "it decoded";
    const Error& error = texture.error();
    const bool right = error.code == code && error.message.starts_with("the-name: ") &&
                       error.message.find(phrase) != std::string::npos;
    return testing::AssertionResult(right) << error.message;
}

std::string png_of(spng_ihdr header, Bytes samples, int filters = SPNG_FILTER_CHOICE_ALL) {
    spng_ctx* context = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_option(context, SPNG_ENCODE_TO_BUFFER, 1);
    spng_set_option(context, SPNG_FILTER_CHOICE, filters);
    spng_set_ihdr(context, &header);
    int status = spng_encode_image(context, samples.data(), samples.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    size_t length = 0;
    void* buffer = spng_get_png_buffer(context, &length, &status);
    std::string file(static_cast<char*>(buffer), length);
    std::free(buffer);
    spng_ctx_free(context);
    return file;
}

std::string webp_of(const Octets& pixels) {
    uint8_t* buffer = nullptr;
    const size_t length =
        WebPEncodeLosslessRGBA(pixels.data(), ramp_size.width, ramp_size.height, ramp_size.width * 4, &buffer);
    std::string file(buffer, buffer + length);
    WebPFree(buffer);
    return file;
}

TEST(Png, KeepsEveryByteAtAnyWidth) {
    for (uint32_t width : {1, 2, 15, 64, 257}) {
        Octets pixels = noise(width * 9 * 4, width);
        for (size_t i = 0; i < pixels.size() / 2; ++i) pixels[i] = pixels[i] % 4 * 85; // Predictors tie often.
        const auto file =
            encode_image({{width, 9}, Format::rgba8, bytes_of(pixels)}, FileType::png, {.alpha = Alpha::straight});
        spng_ctx* context = spng_ctx_new(0);
        spng_set_png_buffer(context, file.value().data(), file->size());
        Octets decoded(pixels.size());
        EXPECT_EQ(spng_decode_image(context, decoded.data(), decoded.size(), SPNG_FMT_RGBA8, 0), 0);
        EXPECT_EQ(spng_decode_chunks(context), 0);
        spng_ctx_free(context);
        EXPECT_EQ(decoded, pixels);
    }
}

TEST(Png, UndoesEachFilterForEachColorType) {
    for (const auto& [type, channels] : {std::pair<uint8_t, size_t>{0, 1}, {4, 2}, {2, 3}, {6, 4}}) {
        for (uint32_t width : {1, 2, 5, 33}) {
            for (int filters : {0x08, 0x10, 0x20, 0x40, 0x80, 0xf8}) { // Each alone, and then the best for each row.
                const uint32_t height = width % 7 + 8;
                Octets samples = noise(width * height * channels, width + filters), expected;
                for (size_t i = 0; i < samples.size() / 2; ++i) samples[i] = samples[i] % 4 * 85;
                for (size_t i = 0; i < samples.size(); i += channels) {
                    for (size_t c = 0; c < 3; ++c) expected.push_back(samples[i + (channels > 2 ? c : 0)]);
                    expected.push_back(channels % 2 == 0 ? samples[i + channels - 1] : 255);
                }
                ASSERT_EQ(pixels_in(png_of({width, height, 8, type}, bytes_of(samples), filters)), expected)
                    << channels << " channels, filters " << filters;
            }
        }
    }
}

TEST(Png, HoldsStraightAlpha) {
    const Octets premultiplied{0, 32, 64, 128};
    EXPECT_EQ(pixels_in(text_of(encode_image({{1, 1}, Format::bgra8, bytes_of(premultiplied)}, FileType::png).value())),
              (Octets{128, 64, 0, 128}));
}

TEST(Png, KeepsDeepSamplesUnlessAskedToRound) {
    const std::vector<uint16_t> samples{0x00ff, 0xff00, 0x8000, 0x0080};
    const spng_ihdr header{.width = 2, .height = 1, .bit_depth = 16, .color_type = SPNG_COLOR_TYPE_GRAYSCALE_ALPHA};
    const std::string file = png_of(header, bytes_of(samples));
    const auto decoded = [&](const DecodeOptions& options) {
        const Image image = decode_image(bytes_of(file), options).value();
        EXPECT_EQ(describe_texture(bytes_of(file), options).value().format, image.format);
        return image.bytes;
    };
    EXPECT_EQ(values_of<float>(decoded({})).at(1), 255.0f / 65535);
    EXPECT_NEAR(values_of<float>(decoded({.srgb = true})).at(4), 0.2140, 1e-4);
    EXPECT_EQ(values_of<float>(decoded({.srgb = true})).at(7), 128.0f / 65535);
    EXPECT_EQ(values_of<uint16_t>(decoded({.deep = DeepSamples::integers})),
              (std::vector<uint16_t>{0xff, 0xff, 0xff, 0xff00, 0x8000, 0x8000, 0x8000, 0x80}));
    EXPECT_EQ(values_of<uint8_t>(decoded({.deep = DeepSamples::bytes})), (Octets{1, 1, 1, 254, 128, 128, 128, 0}));
}

TEST(Png, WritesDeepSamples) {
    const auto rewritten = [](const ImageView& image, Alpha alpha) {
        const auto file = encode_image(image, FileType::png, {.alpha = alpha}).value();
        return values_of<uint16_t>(decode_image(file, {.deep = DeepSamples::integers}).value().bytes);
    };
    const Octets samples = noise(5 * 3 * 8, 1);
    EXPECT_EQ(rewritten({{5, 3}, Format::rgba16ui, bytes_of(samples)}, Alpha::straight),
              values_of<uint16_t>(bytes_of(samples)));
    const std::vector<uint16_t> faint{0, 1, 5, 5};
    EXPECT_EQ(rewritten({{1, 1}, Format::rgba16ui, bytes_of(faint)}, Alpha::premultiplied),
              (std::vector<uint16_t>{0, 13107, 65535, 5}));
}

TEST(Png, NeedsOnlyItsPixelsAndOneChecksumOfThem) {
    for (const uint8_t depth : {8, 16}) { // Each of the two decoders.
        const std::string clean = png_of({4, 3, depth, 2}, bytes_of(noise(36 * depth / 8, 1)));
        const size_t start = clean.find("IDAT") - 4, end = clean.find("IEND") - 4;
        const std::string head = clean.substr(0, start), body = clean.substr(start + 4, end - start - 8);
        const auto flipped = [](std::string text, size_t from_end) {
            text[text.size() - from_end] ^= 1;
            return text;
        };
        for (const std::string& file :
             {head + chunk(body), clean + "trailing", head + flipped(chunk(body), 1), head + chunk(flipped(body, 1)),
              flipped(head, 1) + flipped(chunk(body), 1), clean.substr(0, end - 2),
              head + chunk("iCCPnonsense") + chunk("gAMA") + flipped(chunk("tEXta\0b"s), 1) + chunk(body),
              head + chunk(body.substr(0, 9)) + chunk("tEXta\0b"s) + chunk("IDAT" + body.substr(9))})
            EXPECT_EQ(pixels_in(file), pixels_in(clean));
        EXPECT_TRUE(refuses(head + flipped(chunk(body), 12), ErrorCode::bad_file, "damaged"));
    }
}

TEST(Jpeg, ReadsBaselineProgressiveAndInks) {
    EXPECT_LE(largest_difference(pixels_in(ramp_as(FileType::jpeg)), ramp()), 6);
    EXPECT_LE(largest_difference(pixels_in(jpeg_of(ramp(), TJPF_RGBA, TJFLAG_PROGRESSIVE)), ramp()), 3);
    EXPECT_LE(largest_difference(pixels_in(jpeg_of(ramp(), TJPF_CMYK, 0)), ramp()), 3);
}

TEST(Jpeg, ToleratesPaddingBetweenAndAfterItsParts) {
    const std::string clean = ramp_as(FileType::jpeg);
    std::string padded = clean + "trailing";
    EXPECT_EQ(pixels_in(padded), pixels_in(clean));
    padded.insert(padded.find("\xff\xdb"), "abc");
    EXPECT_EQ(pixels_in(padded), pixels_in(clean));
    EXPECT_TRUE(refuses(padded.substr(0, padded.size() - 100), ErrorCode::bad_file, "cut short"));
}

TEST(Jpeg, NeedsAllItsScansButNoEndMarker) {
    for (const int flags : {0, TJFLAG_PROGRESSIVE}) {
        const std::string clean = jpeg_of(noise(ramp().size(), 1), TJPF_RGBA, flags),
                          open = clean.substr(0, clean.size() - 2);
        for (const std::string& file : {open, open + "\xff", open + std::string(500, 0)})
            EXPECT_EQ(pixels_in(file), pixels_in(clean));
        for (const std::string& cut : {open.substr(0, open.size() - 40), open.substr(0, open.rfind("\xff\xda")),
                                       open.substr(0, open.size() - 40) + std::string(5000, 0)})
            EXPECT_TRUE(refuses(cut, ErrorCode::bad_file, ""));
    }
}

TEST(WebP, ReadsLosslessWhateverLengthItClaims) {
    std::string file = webp_of(ramp());
    EXPECT_EQ(pixels_in(file), ramp());
    for (const uint32_t length : {0u, uint32_t(file.size())})
        EXPECT_EQ(pixels_in(file.replace(4, 4, text_of(bytes_of(length)))), ramp());
}

TEST(WebP, IsWrittenNearlyOrExactlyAndAlwaysKeepsAlpha) {
    EXPECT_LE(largest_difference(pixels_in(ramp_as(FileType::webp)), ramp()), 12);
    const Octets pixels = noise(4 * 9 * 7, 1);
    const auto written = [&](int quality) {
        return pixels_in(text_of(encode_image({{9, 7}, Format::rgba8, bytes_of(pixels)}, FileType::webp,
                                              {.alpha = Alpha::straight, .webp_quality = quality})
                                     .value()));
    };
    EXPECT_EQ(written(100), pixels);
    const Octets lossy = written(50);
    for (size_t alpha = 3; alpha < pixels.size(); alpha += 4) EXPECT_EQ(lossy[alpha], pixels[alpha]);
    const Octets row(4 * 16384);
    EXPECT_EQ(encode_image({{16384, 1}, Format::rgba8, bytes_of(row)}, FileType::webp).error().code,
              ErrorCode::limit_exceeded);
}

TEST(Exr, KeepsFloatsAcrossBands) {
    std::vector<float> floats(3 * 600 * 4);
    std::iota(floats.begin(), floats.end(), 1e5f);
    const auto file = encode_image({{3, 600}, Format::rgba32f, bytes_of(floats)}, FileType::exr).value();
    EXPECT_EQ(values_of<float>(decode_image(file).value().bytes), floats);
}

TEST(Exr, HoldsLinearPremultipliedLight) {
    const Octets pixel{255, 188, 0, 51};
    const auto file =
        encode_image({{1, 1}, Format::rgba8_srgb, bytes_of(pixel)}, FileType::exr, {.alpha = Alpha::straight});
    const std::vector<float> floats = values_of<float>(decode_image(file.value()).value().bytes);
    EXPECT_NEAR(floats[0], 0.2, 1e-3);
    EXPECT_NEAR(floats[1], 0.1, 1e-3);
    EXPECT_NEAR(floats[3], 0.2, 1e-3);
}

TEST(Npy, DescribesItsArray) {
    const std::vector<float> floats{1, 2, 3, 4, 5, 6, 7, 8};
    const auto file =
        encode_image({{2, 1}, Format::rgba32f, bytes_of(floats)}, FileType::npy, {.npy_channels = 3}).value();
    EXPECT_TRUE(
        text_of(file).starts_with("\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2, 3)}"s));
    EXPECT_EQ(values_of<float>(Bytes(file).subspan(128)), (std::vector<float>{1, 2, 3, 5, 6, 7}));
    const std::string ids = text_of(encode_image({{4, 2}, Format::r32ui, bytes_of(floats)}, FileType::npy).value());
    EXPECT_NE(ids.find("'<u4', 'fortran_order': False, 'shape': (2, 4)}"), std::string::npos);
}

TEST(Hdr, ReadsRunsAndLiterals) {
    const std::vector<float> floats = values_of<float>(decode_image(bytes_of(hdr_file)).value().bytes);
    ASSERT_EQ(floats.size(), 64);
    EXPECT_EQ(std::vector(floats.begin(), floats.begin() + 4), (std::vector<float>{1, 0.5, 0, 1}));
    EXPECT_EQ(floats[60], 3.0f / 128);
}

TEST(Hdr, ReadsEveryOrientationAndWindowsLineEnds) {
    const auto reds = [](const std::string& size) {
        const std::string file =
            "#?RGBE\r\n\r\n" + size + "\r\n" + "\1\0\0\x88\2\0\0\x88\1\1\1\1\4\0\0\x88\5\0\0\x88\6\0\0\x88"s;
        const std::vector<float> floats = values_of<float>(decode_image(bytes_of(file)).value().bytes);
        std::string digits;
        for (size_t i = 0; i < floats.size(); i += 4) digits += char('0' + int(floats[i]));
        return digits;
    };
    EXPECT_EQ(reds("-Y 2 +X 3"), "122456");
    EXPECT_EQ(reds("+Y 2 +X 3"), "456122");
    EXPECT_EQ(reds("-Y 2 -X 3"), "221654");
    EXPECT_EQ(reds("+X 2 -Y 3"), "142526");
    EXPECT_EQ(reds("-X 2 +Y 3"), "625241");
}

TEST(Ktx2, KeepsFacesAndLevelsWithOrWithoutZstandard) {
    for (uint32_t scheme : {0, 2}) {
        const Ktx2 source{.faces = 6, .scheme = scheme, .levels = {noise(96, 1), noise(24, 2)}};
        const TextureImage cube = decode_texture(bytes_of(source.file())).value();
        EXPECT_TRUE(cube.type == TextureType::cube && cube.layers == 6 && cube.levels == 2);
        EXPECT_TRUE(std::ranges::equal(cube.view(0, 5).bytes, bytes_of(source.levels[0]).subspan(80)));
        EXPECT_TRUE(std::ranges::equal(cube.view(1, 1).bytes, bytes_of(source.levels[1]).subspan(4, 4)));
    }
}

TEST(Ktx2, ReworksWhatDevicesLack) {
    Ktx2 rgb{.format = 23, .width = 1, .levels = {{1, 2, 3, 4, 5, 6}}};
    EXPECT_EQ(pixels_in(rgb.file()), (Octets{1, 2, 3, 255, 4, 5, 6, 255}));
    rgb.metadata = "KTXorientation\0ru\0"s;
    EXPECT_EQ(pixels_in(rgb.file()), (Octets{4, 5, 6, 255, 1, 2, 3, 255}));
    const Ktx2 gray{.format = 9, .height = 1, .levels = {{7, 9}}, .metadata = "KTXswizzle\0rrr1\0"s};
    EXPECT_EQ(pixels_in(gray.file()), (Octets{7, 7, 7, 255, 9, 9, 9, 255}));
    const Ktx2 deep{.format = 64, .width = 1, .height = 1, .levels = {{1, 0, 0, 0}}, .metadata = "KTXswizzle\0rrr1\0"s};
    EXPECT_EQ(values_of<float>(decode_image(bytes_of(deep.file())).value().bytes).at(1), 1.0f / 1023);
    Ktx2 hole{.format = 133, .width = 1, .height = 1, .levels = {{0, 0, 0, 0, 3, 0, 0, 0}}};
    EXPECT_EQ(pixels_in(hole.file()), (Octets{0, 0, 0, 0}));
    hole.format = 131;
    EXPECT_EQ(pixels_in(hole.file()), (Octets{0, 0, 0, 255}));
}

TEST(Ktx2, SlicesThatComeOutwardAreReversed) {
    Ktx2 volume{.format = 9, .width = 1, .height = 1, .depth = 3, .levels = {{1, 2, 3}}};
    for (const auto& [orientation, slices] : {std::pair{"rdi", Octets{1, 2, 3}}, {"rdo", {3, 2, 1}}}) {
        volume.metadata = "KTXorientation\0"s + orientation + '\0';
        EXPECT_EQ(values_of<uint8_t>(decode_texture(bytes_of(volume.file())).value().bytes), slices);
    }
}

TEST(Ktx2, PremultipliedAlphaIsKeptInATextureAndUndoneInAPicture) {
    std::string file = Ktx2{.width = 1, .height = 1, .levels = {{51, 17, 0, 51}}}.file();
    file.replace(48, 8, text_of(bytes_of(std::array<uint32_t, 2>{uint32_t(file.size()), 16})));
    file += std::string(15, 0) + '\1';
    const TextureImage texture = decode_texture(bytes_of(file)).value();
    EXPECT_TRUE(texture.premultiplied);
    EXPECT_EQ(values_of<uint8_t>(texture.bytes), (Octets{51, 17, 0, 51}));
    EXPECT_EQ(pixels_in(file), (Octets{255, 85, 0, 51}));
}

TEST(Ktx2, RefusalsSayWhy) {
    const std::vector<Octets> one{Octets(16)};
    EXPECT_TRUE(refuses(Ktx2{.format = 0, .levels = one}.file(), ErrorCode::bad_file, "neither ETC1S nor UASTC"));
    EXPECT_TRUE(refuses(Ktx2{.format = 126, .levels = one}.file(), ErrorCode::bad_file, "VkFormat 126"));
    EXPECT_TRUE(refuses(Ktx2{.width = 3, .levels = one}.file(), ErrorCode::bad_file, "level 0"));
    EXPECT_TRUE(refuses(Ktx2{.layers = 1 << 20, .levels = one}.file(), ErrorCode::limit_exceeded, "2048"));
    EXPECT_TRUE(refuses(Ktx2{.width = 4096, .height = 4096, .layers = 99, .levels = one}.file(),
                        ErrorCode::limit_exceeded, "bytes"));
}

std::vector<std::string> one_of_each() {
    return {ramp_as(FileType::png),
            ramp_as(FileType::jpeg),
            ramp_as(FileType::exr),
            webp_of(ramp()),
            hdr_file,
            Ktx2{.width = 8, .levels = {noise(64, 1)}}.file()};
}

TEST(Decode, RefusesFilesThatAreCutShortOrTooLarge) {
    for (const std::string& file : one_of_each()) {
        EXPECT_TRUE(refuses(file.substr(0, file.size() - 20), ErrorCode::bad_file, "cut short"));
        EXPECT_TRUE(refuses(file, ErrorCode::limit_exceeded, "7 pixels a side", {.side = 7}));
        EXPECT_TRUE(refuses(file, ErrorCode::limit_exceeded, "limit of 63", {.decoded_bytes = 63}));
    }
    EXPECT_TRUE(refuses("", ErrorCode::bad_file, "empty"));
    EXPECT_TRUE(refuses("GIF89a", ErrorCode::bad_file, "not a PNG"));
    EXPECT_TRUE(refuses("version https://git-lfs.github.com/spec/v1\n", ErrorCode::bad_file, "Git LFS"));
    EXPECT_TRUE(refuses("#?RADIANCE\n\n-Y 8000 +X 16000\n", ErrorCode::bad_file, "scanline 1 of"));
}

TEST(Decode, DescribesATextureFromItsHeader) {
    for (const std::string& file : one_of_each()) {
        const TextureImage whole = decode_texture(bytes_of(file), {.srgb = true}).value();
        const TextureImage shape = describe_texture(bytes_of(file.substr(0, file.size() - 20)), {.srgb = true}).value();
        EXPECT_TRUE(shape.size == whole.size && shape.format == whole.format && shape.bytes.empty());
    }
}

TEST(Decode, BelievesNoSizeThatTheFileCannotHold) {
    std::string jpeg = ramp_as(FileType::jpeg), exr = ramp_as(FileType::exr);
    jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\x50\x01\x50\x01");
    EXPECT_TRUE(refuses(jpeg, ErrorCode::bad_file, "bytes for 20481x20481 pixels"));
    exr.insert(8, "comments\0string\0\xff\xff\xff\x7f"s);
    EXPECT_TRUE(refuses(exr, ErrorCode::bad_file, "ends within its header"));
}

/// Each pixel's number, in one channel and in as many other channels as are asked for.
std::string tiled_exr(Size size, Size tile, int other_channels = 0, const char* first = "R") {
    Imf::Header header(int(size.width), int(size.height));
    header.setTileDescription({tile.width, tile.height});
    std::vector<float> values(size.width * size.height);
    std::iota(values.begin(), values.end(), 0.0f);
    Imf::FrameBuffer frame;
    for (int channel = 0; channel <= other_channels; ++channel) {
        const std::string name = channel == 0 ? first : std::to_string(channel);
        header.channels().insert(name, {Imf::FLOAT});
        frame.insert(name,
                     {Imf::FLOAT, reinterpret_cast<char*>(values.data()), sizeof(float), size.width * sizeof(float)});
    }
    Imf::StdOSStream stream;
    {
        Imf::TiledOutputFile output(stream, header, 0);
        output.setFrameBuffer(frame);
        output.writeTiles(0, output.numXTiles() - 1, 0, output.numYTiles() - 1);
    }
    return stream.str();
}

TEST(Exr, ReadsTilesOfAnyHeight) {
    for (uint32_t height : {7, 300, 1000}) {
        const auto floats = values_of<float>(decode_image(bytes_of(tiled_exr({3, 700}, {2, height}))).value().bytes);
        for (size_t pixel = 0; pixel < 2100; ++pixel) ASSERT_EQ(floats.at(4 * pixel), float(pixel)) << height;
    }
}

TEST(Exr, ARegionKeepsItsPlaceInThePicture) {
    std::string file = tiled_exr({2, 1}, {2, 1});
    const std::string attribute = "displayWindow\0box2i\0\x10\0\0\0"s;
    file.replace(file.find(attribute) + attribute.size(), 16, text_of(bytes_of(std::array{-1, -1, 1, 0})));
    std::vector<float> expected(3 * 2 * 4);
    expected[19] = expected[20] = expected[23] = 1;
    EXPECT_EQ(values_of<float>(decode_image(bytes_of(file)).value().bytes), expected);
}

TEST(Exr, GrayKeepsItsFloats) {
    for (const char* channel : {"Y", "layer.Y"}) {
        const auto floats =
            values_of<float>(decode_image(bytes_of(tiled_exr({300, 300}, {64, 64}, 0, channel))).value().bytes);
        EXPECT_EQ(std::vector(floats.end() - 4, floats.end()), (std::vector<float>{89999, 89999, 89999, 1}));
    }
}

TEST(Decode, CountsAllThatMustBeUnpacked) {
    constexpr ErrorCode limit = ErrorCode::limit_exceeded;
    const ImageLimits small{.decoded_bytes = 1024};
    EXPECT_TRUE(decode_image(bytes_of(tiled_exr({8, 8}, {8, 8}, 15)), {.limits = small}));
    EXPECT_TRUE(refuses(tiled_exr({8, 8}, {8, 8}, 16), limit, "limit of 4096", small));
    EXPECT_TRUE(refuses(tiled_exr({8, 8}, {64, 64}), limit, "limit of 4096", small));
    const Ktx2 blocks{.format = 133, .width = 32, .height = 32, .levels = {Octets(512)}};
    EXPECT_TRUE(refuses(blocks.file(), limit, "limit of 1024", small));
}

} // namespace
} // namespace verso
