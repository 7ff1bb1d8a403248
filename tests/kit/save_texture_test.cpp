#include <verso/image/decode.h>
#include <verso/image/file.h>
#include <verso/kit/save_texture.h>

#include "image/scratch_folder.h"
#include "kit/on_each_backend.h"

#include <cmath>
#include <cstring>

namespace verso {
namespace {

using Numbers = std::vector<int>;

class SaveTexture : public OnEachBackend {
protected:
    Image saved(const TextureHandle& texture, const SaveTextureOptions& options = {}, const char* name = "a.png") {
        save_image(folder / name, device(), texture, options).value();
        return load_image(folder / name, {.deep = DeepSamples::integers}).value();
    }

    template <class T>
    Image saved_row(Format format, const std::vector<T>& values, const SaveTextureOptions& options = {}) {
        const auto width = uint32_t(values.size() * sizeof(T) / info_of(format).block_bytes);
        return saved(upload({width, 1}, format, values), options);
    }

    template <class T>
    static std::vector<T> values_in(Bytes bytes) {
        std::vector<T> values(bytes.size() / sizeof(T));
        std::memcpy(values.data(), bytes.data(), bytes.size());
        return values;
    }

    /// Every `step`th sample, of 8 bits or of 16.
    static Numbers samples(const Image& image, size_t step = 1) {
        Numbers all;
        const auto take = [&](const auto& values) {
            for (size_t at = 0; at < values.size(); at += step) all.push_back(values[at]);
        };
        image.format == Format::rgba8 ? take(values_in<uint8_t>(image.bytes)) : take(values_in<uint16_t>(image.bytes));
        return all;
    }

    ScratchFolder folder;
};

TEST_P(SaveTexture, EveryReadableFormatMakesEveryTypeOfFile) {
    for (const FormatInfo& format : all_formats()) {
        if (format.is_compressed()) continue;
        const Usage usage = format.is_depth() ? Usage::target : Usage::sampled;
        const Texture texture =
            device().create_texture({.size = {5, 3}, .format = format.format, .usage = usage}).value();
        for (const char* name : {"a.png", "a.jpg", "a.webp", "a.exr"})
            EXPECT_EQ(saved(texture, {}, name).size, (Size{5, 3})) << format.name << name;
        EXPECT_TRUE(save_image(folder / "a.npy", device(), texture)) << format.name;
    }
}

TEST_P(SaveTexture, ColorKeepsItsBytes) {
    std::vector<uint8_t> every;
    for (int value = 0; value < 256; ++value) every.insert(every.end(), {uint8_t(value), 7, 200, 255});
    for (const Format format : {Format::rgba8, Format::rgba8_srgb, Format::rgba8ui})
        EXPECT_EQ(samples(saved_row(format, every)), Numbers(every.begin(), every.end())) << name_of(format);
    EXPECT_EQ(samples(saved_row<uint8_t>(Format::bgra8, {1, 2, 3, 255})), (Numbers{3, 2, 1, 255}));
    EXPECT_EQ(samples(saved_row<uint8_t>(Format::r8, {9})), (Numbers{9, 9, 9, 255}));
    EXPECT_EQ(samples(saved_row<uint16_t>(Format::rgba16ui, {1, 300, 65534, 65535})), (Numbers{1, 300, 65534, 65535}));
}

TEST_P(SaveTexture, AlphaIsKeptOnlyIfItHidesNothing) {
    EXPECT_EQ(samples(saved_row<uint8_t>(Format::rgba8, {51, 17, 0, 51, 0, 0, 0, 0})),
              (Numbers{255, 85, 0, 51, 0, 0, 0, 0}));
    EXPECT_EQ(samples(saved_row<uint8_t>(Format::rgba8, {51, 17, 0, 51, 90, 0, 0, 0})),
              (Numbers{51, 17, 0, 255, 90, 0, 0, 255}));
    EXPECT_EQ(samples(saved_row<float>(Format::rgba32f, {0.003f, 0, 0, 0})), (Numbers{2540, 0, 0, 65535}));
    EXPECT_EQ(samples(saved_row<uint16_t>(Format::rgba16ui, {300, 0, 0, 0})), (Numbers{300, 0, 0, 65535}));
}

TEST_P(SaveTexture, LightIsEncodedInSixteenBitsAndMarksWhatIsNotFinite) {
    const std::vector<float> light{0.5f, 9, -1, 1, NAN, 0, 0, 1, 0, INFINITY, 0, 1};
    EXPECT_EQ(samples(saved_row(Format::rgba32f, light)),
              (Numbers{48192, 65535, 0, 65535, 65535, 0, 65535, 65535, 65535, 0, 65535, 65535}));
    EXPECT_EQ(samples(saved_row(Format::rgba32f, light, {.show_as = ShowAs::color}))[0], 32768);
}

TEST_P(SaveTexture, CloseValuesOfLightStayApart) {
    const std::vector<float> light{0.5f, 0.5002f, 0.5f, 1};
    EXPECT_EQ(samples(saved_row(Format::rgba32f, light)), (Numbers{48192, 48200, 48192, 65535}));
}

TEST_P(SaveTexture, ARangeRunsFromBlackToWhite) {
    const std::vector<float> values{-3e38f, 3e38f, 0};
    EXPECT_EQ(samples(saved_row(Format::r32f, values), 4), (Numbers{0, 65535, 32768}));
    EXPECT_EQ(samples(saved_row(Format::r32f, values, {.range = {{3, -1}}}), 4), (Numbers{65535, 0, 49151}));
    EXPECT_EQ(samples(saved_row<float>(Format::r32f, {7, 7}), 4), (Numbers{32768, 32768}));
    EXPECT_EQ(samples(saved_row<int32_t>(Format::r32i, {-8, 0, 24}, {.show_as = ShowAs::range}), 4),
              (Numbers{0, 16384, 65535}));
    EXPECT_EQ(samples(saved_row<float>(Format::rg32f, {2, 4})), (Numbers{65535, 65535, 0, 65535}));
    EXPECT_EQ(samples(saved_row<float>(Format::rg32f, {2, 4}, {.show_as = ShowAs::range})),
              (Numbers{0, 65535, 0, 65535}));
}

TEST_P(SaveTexture, NeighboringIdsGetColorsFarApart) {
    std::vector<uint32_t> ids{0, 1, 2, 3, 4, 5, 6, 1u << 31, (1u << 31) + 1};
    const Image picture = saved_row(Format::r32ui, ids);
    const Numbers colors = samples(picture);
    EXPECT_EQ(Numbers(colors.begin(), colors.begin() + 4), (Numbers{0, 0, 0, 255}));
    for (size_t a = 0; a < colors.size(); a += 4)
        for (size_t b = 0; b < a; b += 4) {
            const auto gap = [&](size_t channel) { return std::abs(colors[a + channel] - colors[b + channel]); };
            EXPECT_GT(gap(0) + gap(1) + gap(2), 30) << a / 4 << " and " << b / 4;
        }
    EXPECT_EQ(samples(saved_row<uint8_t>(Format::r8ui, {3})), Numbers(colors.begin() + 12, colors.begin() + 16));
}

TEST_P(SaveTexture, ValuesGoToOpenExrAndNumPy) {
    const Texture ids = upload<uint32_t>({2, 1}, Format::r32ui, {5, 70000});
    EXPECT_EQ(values_in<float>(saved(ids, {}, "a.exr").bytes), (std::vector<float>{5, 5, 5, 1, 7e4, 7e4, 7e4, 1}));
    save_image(folder / "a.npy", device(), ids, {.part = {.region = Region{1, 0, 1, 1}}}).value();
    EXPECT_EQ(values_in<uint32_t>(read_file(folder / "a.npy").value()).back(), 70000u);
    save_image(folder / "a.npy", device(), upload<uint32_t>({1, 1}, Format::bgra8, {0x04030201})).value();
    EXPECT_EQ(values_in<uint32_t>(read_file(folder / "a.npy").value()).back(), 0x04010203u);
}

TEST_P(SaveTexture, RefusalsLeaveNoFile) {
    const Texture plain = upload<float>({1, 1}, Format::r32f, {1});
    const Texture samples = device().create_texture({.size = {2, 2}, .samples = 4, .usage = Usage::target}).value();
    const auto code = [&](const char* name, const TextureHandle& texture, const SaveTextureOptions& options = {}) {
        const ErrorCode refusal = save_image(folder / name, device(), texture, options).error().code;
        EXPECT_FALSE(read_file(folder / name));
        return refusal;
    };
    EXPECT_EQ(code("a.png", samples), ErrorCode::multisampled_texture);
    EXPECT_EQ(code("a.gif", plain), ErrorCode::invalid_argument);
    EXPECT_EQ(code("a.npy", plain, {.show_as = ShowAs::ids}), ErrorCode::invalid_argument);
    EXPECT_EQ(code("a.png", plain, {.range = {{1, 1}}}), ErrorCode::invalid_argument);
    EXPECT_EQ(code("a.png", plain, {.show_as = ShowAs::ids, .range = {{0, 1}}}), ErrorCode::invalid_argument);
}

INSTANTIATE_TEST_SUITE_P(Backends, SaveTexture, OnEachBackend::backends(), OnEachBackend::name);

} // namespace
} // namespace verso
