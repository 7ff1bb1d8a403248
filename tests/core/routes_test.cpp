// The routes that reads take, on every back end that starts here. The fake cannot check the pack shader's bytes.
#include <verso/pixels/convert.h>
#include <verso/verso.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>

namespace verso {
namespace {

using ByteVector = std::vector<std::byte>;

/// Random texels. Floats stay normal and finite, since a shader need not keep the bits of the others.
ByteVector noise(const FormatInfo& format, Size size, uint32_t seed) {
    std::minstd_rand random(seed);
    ByteVector bytes(image_bytes(format.format, size));
    for (std::byte& byte : bytes) byte = std::byte(random() >> 8);
    if (format.encoding != Encoding::floating) return bytes;
    if (format.format == Format::rg11b10f) {
        for (size_t at = 0; at < bytes.size(); at += 4) {
            bytes[at + 1] &= std::byte{0xfb};
            bytes[at + 2] &= std::byte{0xdf};
            bytes[at + 3] &= std::byte{0x7f};
        }
        return bytes;
    }
    const size_t step = format.block_bytes / format.channels;
    for (size_t at = step - 1; at < bytes.size(); at += step)
        bytes[at] = step == 2 ? bytes[at] & std::byte{0xbf} : (bytes[at] & std::byte{0x87}) | std::byte{0x38};
    return bytes;
}

ByteVector cut(const ByteVector& texels, const FormatInfo& format, Size size, Region region) {
    ByteVector part;
    for (uint32_t y = region.y; y < region.y + region.height; ++y) {
        const std::byte* row = &texels[(size_t(y) * size.width + region.x) * format.block_bytes];
        part.insert(part.end(), row, row + size_t(region.width) * format.block_bytes);
    }
    return part;
}

ByteVector converted(Size size, Format format, const ByteVector& texels) {
    ByteVector pixels(image_bytes(Format::rgba8, size));
    to_rgba8(format, texels, pixels);
    return pixels;
}

testing::AssertionResult gives(const Result<Readback>& ticket, Bytes expected) {
    if (!ticket) return testing::AssertionFailure() << ticket.error().message;
    ticket->wait();
    const Result<Bytes> bytes = ticket->bytes();
    if (!bytes) return testing::AssertionFailure() << bytes.error().message;
    if (bytes->size() != expected.size()) return testing::AssertionFailure() << bytes->size() << " bytes";
    if (std::memcmp(bytes->data(), expected.data(), expected.size()) == 0) return testing::AssertionSuccess();
    const auto [got, wanted] = std::ranges::mismatch(*bytes, expected);
    return testing::AssertionFailure() << "byte " << got - bytes->begin() << " is " << int(*got) << ", not "
                                       << int(*wanted);
}

std::vector<FormatInfo> color_formats() {
    std::vector<FormatInfo> formats;
    for (const FormatInfo& format : all_formats())
        if (!format.is_compressed() && !format.is_depth()) formats.push_back(format);
    return formats;
}

class ReadRoutes : public testing::TestWithParam<Backend> {
protected:
    void SetUp() override {
        Result<Device> opened = open_device(
            {.backend = GetParam(), .driver_validation = true, .on_driver_message = [](std::string_view text) {
                 ADD_FAILURE() << text;
             }});
        if (!opened) GTEST_SKIP() << opened.error().message;
        device_.emplace(std::move(*opened));
    }

    Device& device() { return *device_; }

    Texture filled(const FormatInfo& format, Size size, const ByteVector& texels) {
        return device().create_texture_from_pixels({.size = size, .format = format.format, .pixels = texels}).value();
    }

private:
    std::optional<Device> device_;
};

TEST_P(ReadRoutes, StoredTexelsComeBackAtEverySize) {
    const Size size{201, 171};
    for (const FormatInfo& format : color_formats()) {
        const ByteVector texels = noise(format, size, 1);
        const Texture texture = filled(format, size, texels);
        for (const Region region : {whole(size), Region{7, 9, 5, 3}, Region{200, 170, 1, 1}})
            EXPECT_TRUE(gives(device().read_texels(texture, {region}), cut(texels, format, size, region)))
                << format.name << ", " << region.width << " wide";
    }
}

TEST_P(ReadRoutes, ConvertedPixelsMatchTheHosts) {
    const Size size{131, 67};
    for (const FormatInfo& format : color_formats()) {
        if (format.is_integer() || format.encoding == Encoding::srgb) continue;
        const ByteVector texels = noise(format, size, 2);
        const ByteVector expected = converted(size, format.format, texels);
        EXPECT_TRUE(gives(device().read_pixels(filled(format, size, texels)), expected)) << format.name;
    }
}

TEST_P(ReadRoutes, LayersFacesAndSlicesOfALevelComeBack) {
    const Size size{93, 93};
    for (const Format name : {Format::bgra8, Format::bgra8_srgb, Format::rgba16f, Format::r32ui, Format::r32i}) {
        const FormatInfo& format = info_of(name);
        for (const TextureType type : {TextureType::array, TextureType::volume, TextureType::cube}) {
            const Texture texture =
                device()
                    .create_texture({.size = {186, 186}, .format = name, .type = type, .layers = 6, .levels = 2})
                    .value();
            for (uint32_t layer = 1; layer < texture.info.layers_at(1); ++layer) {
                const ByteVector texels = noise(format, size, layer);
                device().write_texture(texture, {.level = 1, .layer = layer}, texels).value();
                EXPECT_TRUE(gives(device().read_texels(texture, {.level = 1, .layer = layer}), texels))
                    << format.name << ", type " << int(type) << ", layer " << layer;
            }
            EXPECT_TRUE(gives(device().read_texels(texture, {.level = 1}), ByteVector(image_bytes(name, size))));
        }
    }
}

TEST_P(ReadRoutes, ManySinglePixelsEachGetTheirOwn) {
    const Size size{70, 70};
    for (const Format name : {Format::rgba8, Format::bgra8, Format::r32ui}) {
        const FormatInfo& format = info_of(name);
        const ByteVector texels = noise(format, size, 3);
        const Texture texture = filled(format, size, texels);
        const auto pixel = [&](size_t index) { return Region{uint32_t(index / 70), uint32_t(index % 70), 1, 1}; };
        std::vector<Result<Readback>> tickets;
        while (tickets.size() < 4900) tickets.push_back(device().read_texels(texture, {pixel(tickets.size())}));
        device().write_texture(texture, {}, ByteVector(texels.size())).value();
        for (size_t index = 0; index < tickets.size(); ++index)
            ASSERT_TRUE(gives(tickets[index], cut(texels, format, size, pixel(index)))) << format.name << " " << index;
    }
}

TEST_P(ReadRoutes, APictureLargerThanTheScratchComesBackWhole) {
    const Size size{2047, 2051};
    ByteVector texels(size_t(size.width) * size.height);
    const ByteVector tile = noise(info_of(Format::r8), {251, 1}, 4);
    for (size_t at = 0; at < texels.size(); at += 251)
        std::memcpy(&texels[at], tile.data(), std::min<size_t>(251, texels.size() - at));
    EXPECT_TRUE(
        gives(device().read_pixels(filled(info_of(Format::r8), size, texels)), converted(size, Format::r8, texels)));
}

TEST_P(ReadRoutes, EveryFormatCopiesThroughABuffer) {
    const Size size{12, 3};
    const Buffer buffer = device().create_buffer({.size = 1024, .usage = Usage::readback}).value();
    for (const FormatInfo& format : color_formats()) {
        const ByteVector texels = noise(format, size, 5);
        device().copy_texture_to_buffer(filled(format, size, texels), {}, {buffer, 256}, 256).value();
        const ByteVector last_row = cut(texels, format, size, {0, 2, 12, 1});
        EXPECT_TRUE(gives(device().read_buffer(buffer, 768, last_row.size()), last_row)) << format.name;
        const Texture copy = device().create_texture({.size = size, .format = format.format}).value();
        device().copy_buffer_to_texture({buffer, 256}, 256, copy).value();
        EXPECT_TRUE(gives(device().read_texels(copy), texels)) << format.name;
    }
}

TEST_P(ReadRoutes, RegisteredMemoryGetsOnlyItsRange) {
    ByteVector memory(2 << 20);
    const HostMemory registered = device().register_memory(memory).value();
    for (const Format name : {Format::rgba8, Format::bgra8}) {
        for (const Size size : {Size{1, 1}, Size{5, 3}, Size{601, 500}}) {
            std::memset(memory.data(), 0xaa, memory.size());
            const ByteVector texels = noise(info_of(name), size, 6);
            const Result<Readback> ticket =
                device().readback_into({registered, 12}, filled(info_of(name), size, texels));
            ASSERT_TRUE(gives(ticket, converted(size, name, texels)));
            EXPECT_EQ(ticket->bytes()->data(), &memory[12]);
            EXPECT_EQ(memory[11], std::byte{0xaa});
            EXPECT_EQ(memory[12 + texels.size()], std::byte{0xaa});
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, ReadRoutes, testing::Values(Backend::soft, Backend::vulkan, Backend::gles, Backend::webgpu),
                         [](const auto& backend) { return std::string(name_of(backend.param)); });

} // namespace
} // namespace verso
