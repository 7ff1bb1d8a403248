// Other people's pictures, from the folder that VERSO_TEST_DATA names, checked against other decoders.
#include <verso/image/decode.h>
#include <verso/image/encode.h>
#include <verso/image/file.h>
#include <verso/pixels/blocks.h>
#include <verso/pixels/convert.h>

#include "image/scratch_folder.h"

#include <stb_image.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace verso {
namespace {

namespace fs = std::filesystem;

class SampleImages : public testing::Test {
protected:
    void SetUp() override {
        if (!fs::is_directory(root)) GTEST_SKIP() << "no sample pictures: set VERSO_TEST_DATA to their folder";
    }

    std::vector<std::string> files_ending(const std::vector<std::string>& extensions) const {
        std::vector<std::string> paths;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root))
            if (std::ranges::count(extensions, entry.path().extension().string()) != 0)
                paths.push_back(fs::absolute(entry));
        EXPECT_FALSE(paths.empty());
        return paths;
    }

    const char* root = std::getenv("VERSO_TEST_DATA") ? std::getenv("VERSO_TEST_DATA") : "../shared/data";
};

/// Takes over what stb_image returned.
template <class T>
std::vector<T> samples_from(T* samples, Size size) {
    std::vector<T> copy(samples, samples + (samples ? size_t(size.width) * size.height * 4 : 0));
    stbi_image_free(samples);
    return copy;
}

double mean_difference(Bytes a, Bytes b) {
    if (a.size() != b.size()) return INFINITY;
    if (std::memcmp(a.data(), b.data(), a.size()) == 0) return 0;
    uint64_t sum = 0;
    const std::byte *first = a.data(), *second = b.data();
    for (size_t i = 0, count = a.size(); i < count; ++i) sum += std::abs(int(first[i]) - int(second[i]));
    return double(sum) / double(a.size());
}

TEST_F(SampleImages, PngJpegAndHdrAgreeWithStb) {
    for (const std::string& path : files_ending({".png", ".jpg", ".jpeg", ".hdr"})) {
        const Image image = load_image(path, {.deep = DeepSamples::integers}).value();
        int width = 0, height = 0;
        if (path.ends_with(".hdr")) {
            const auto floats = samples_from(stbi_loadf(path.c_str(), &width, &height, nullptr, 4), image.size);
            EXPECT_EQ(mean_difference(image.bytes, bytes_of(floats)), 0) << path;
        } else if (stbi_is_16_bit(path.c_str()) != 0) {
            const auto deep = samples_from(stbi_load_16(path.c_str(), &width, &height, nullptr, 4), image.size);
            EXPECT_EQ(mean_difference(image.bytes, bytes_of(deep)), 0) << path;
        } else {
            const auto bytes = samples_from(stbi_load(path.c_str(), &width, &height, nullptr, 4), image.size);
            EXPECT_LE(mean_difference(image.bytes, bytes_of(bytes)), path.ends_with(".png") ? 0 : 0.1) << path;
        }
    }
}

// Not the samples themselves: on their DWA compression, FFmpeg 5.1 gives the square of what OpenEXR's own library does.
TEST_F(SampleImages, ExrsSurviveARewriteByFfmpeg) {
    if (std::system("command -v ffmpeg > /dev/null") != 0) GTEST_SKIP() << "install ffmpeg";
    for (const std::string& path : files_ending({".exr"})) {
        const ScratchFolder scratch;
        const Image image = load_image(path).value();
        save_image(scratch / "ours.exr", image).value();
        const std::string command =
            "cd '" + scratch.path() + "' && ffmpeg -v error -i ours.exr -compression rle theirs.exr";
        ASSERT_EQ(std::system(command.c_str()), 0) << path;
        EXPECT_EQ(mean_difference(load_image(scratch / "theirs.exr").value().bytes, image.bytes), 0) << path;
    }
}

TEST_F(SampleImages, Ktx2FilesLoad) {
    for (const std::string& path : files_ending({".ktx2"})) {
        const Result<Image> image = load_image(path);
        EXPECT_TRUE(image) << image.error().message;
    }
}

TEST_F(SampleImages, BasisGivesTheReferenceTranscodersBytes) {
    for (const std::string form : {"BLZE", "UASTC"}) {
        const fs::path folder = fs::path(root) / "basis";
        const Image image = load_image(folder / ("valid_R8G8B8A8_SRGB_2D_" + form + ".ktx2")).value();
        EXPECT_EQ(image.format, Format::rgba8_srgb);
        EXPECT_EQ(image.bytes, read_file(folder / ("output_R8G8B8A8_SRGB_2D_" + form + "_to_rgba8.raw")).value())
            << form;
    }
}

TEST_F(SampleImages, BasisIsNearToItsSource) {
    const auto difference = [&](const char* basis, const char* source) {
        return mean_difference(load_image(fs::path(root) / basis).value().bytes,
                               load_image(fs::path(root) / source).value().bytes);
    };
    EXPECT_LT(difference("textures/ktx2/color_grid_uastc_zstd.ktx2", "basis/color_grid.png"), 0.5);
    EXPECT_LT(difference("textures/ktx2/color_grid_basis.ktx2", "basis/color_grid.png"), 2.5);
    EXPECT_LT(difference("basis/alpha_simple_basis.ktx2", "basis/alpha_simple.png"), 2);
}

TEST_F(SampleImages, Ktx2EncodingsOfOnePictureAgree) {
    const auto load = [&](const std::string& name) {
        return load_texture(fs::path(root) / "textures/ktx2" / (name + ".ktx2")).value();
    };
    const TextureImage plain = load("arraytex_7_mipmap_reference_u"), astc = load("astc_ldr_6x6_arraytex_7_mipmap");
    const TextureImage bc3 = load("texturearray_bc3_unorm"), etc2 = load("texturearray_etc2_unorm");
    for (uint32_t layer = 0; layer < 7; ++layer) {
        for (uint32_t level = 0; level < 5; ++level)
            EXPECT_LT(mean_difference(decode_blocks(astc.view(level, layer)).bytes, plain.view(level, layer).bytes), 1);
        EXPECT_LT(mean_difference(decode_blocks(bc3.view(0, layer)).bytes, decode_blocks(etc2.view(0, layer)).bytes),
                  4);
    }
}

} // namespace
} // namespace verso
