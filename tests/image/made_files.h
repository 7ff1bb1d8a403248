// Small picture files, made by other libraries or byte by byte.
#pragma once

#include <verso/image/decode.h>
#include <verso/image/encode.h>

#include <libdeflate.h>
#include <turbojpeg.h>
#include <zstd.h>

#include <algorithm>
#include <random>

namespace verso {

using namespace std::string_literals;
using Octets = std::vector<uint8_t>;

template <class T>
std::vector<T> values_of(Bytes bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    std::ranges::copy(bytes, mutable_bytes_of(values).begin());
    return values;
}

inline std::string text_of(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
inline Octets pixels_in(const std::string& file) {
    return values_of<uint8_t>(decode_image(bytes_of(file)).value().bytes);
}

inline Octets noise(size_t count, uint32_t seed) {
    Octets bytes(count);
    std::ranges::generate(bytes, std::mt19937(seed));
    return bytes;
}

constexpr Size ramp_size{37, 21};
inline Octets ramp() {
    Octets pixels;
    for (uint32_t y = 0; y < ramp_size.height; ++y)
        for (uint32_t x = 0; x < ramp_size.width; ++x)
            pixels.insert(pixels.end(), {uint8_t(x * 6), uint8_t(y * 9), 90, 255});
    return pixels;
}
inline std::string ramp_as(FileType type) {
    return text_of(encode_image({ramp_size, Format::rgba8, bytes_of(ramp())}, type).value());
}

inline std::string jpeg_of(const Octets& pixels, int layout, int flags) {
    tjhandle codec = tjInitCompress();
    unsigned char* buffer = nullptr;
    unsigned long length = 0;
    tjCompress2(codec, pixels.data(), ramp_size.width, 0, ramp_size.height, layout, &buffer, &length, TJSAMP_444, 100,
                flags);
    std::string file(buffer, buffer + length);
    tjFree(buffer);
    tjDestroy(codec);
    return file;
}

struct Ktx2 {
    uint32_t format = 37, width = 2, height = 2, depth = 0, layers = 0, faces = 1, scheme = 0;
    std::vector<Octets> levels;
    std::string metadata, descriptor, global_data;

    std::string file() const {
        const auto count = uint32_t(levels.size()), index_end = 80 + 24 * count;
        std::string entry = metadata.empty() ? "" : text_of(bytes_of(uint32_t(metadata.size()))) + metadata;
        std::string head =
            "\xabKTX 20\xbb\r\n\x1a\n" +
            text_of(bytes_of(std::array{format, 1u, width, height, depth, layers, faces, count, scheme}));
        std::string tail;
        const auto add_section = [&]<class Number>(const std::string& section, Number) {
            head += text_of(bytes_of(std::array{Number(index_end + tail.size()), Number(section.size())}));
            tail += section;
        };
        add_section(descriptor, uint32_t()), add_section(entry, uint32_t()), add_section(global_data, uint64_t());
        for (const Octets& level : levels) {
            std::string stored = text_of(bytes_of(level));
            if (scheme == 2) {
                stored.resize(ZSTD_compressBound(level.size()));
                stored.resize(ZSTD_compress(stored.data(), stored.size(), level.data(), level.size(), 1));
            }
            head += text_of(bytes_of(std::array<uint64_t, 3>{index_end + tail.size(), stored.size(), level.size()}));
            tail += stored;
        }
        return head + tail;
    }
};

/// Eight pixels a line: a run and then literals in red, and runs in the rest.
inline const std::string hdr_line = "\2\2\0\x08"s + "\x85\x80\3\1\2\3" + "\x88\x40" + "\x88\0"s + "\x88\x81";
inline const std::string hdr_file = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n" + hdr_line + hdr_line;

inline std::string big_endian(uint32_t value) { return text_of(bytes_of(__builtin_bswap32(value))); }

/// `body` starts with its type.
inline std::string chunk(const std::string& body) {
    return big_endian(body.size() - 4) + body + big_endian(libdeflate_crc32(0, body.data(), body.size()));
}

} // namespace verso
