// KTX 2.0. Whatever a device cannot sample as stored (three channels, rows from the bottom up, a swizzle, Basis
// Universal) is reworked here, so that callers see only Verso's formats and conventions.
#include <verso/pixels/blocks.h>
#include <verso/pixels/mips.h>

#include "base/fail.h"
#include "base/ranges.h"
#include "base/short_vectors.h"
#include "image/basis/etc1s.h"
#include "image/codecs.h"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>

namespace verso::image {
namespace {

enum class Supercompression : uint32_t { none, basis_lz, zstandard, zlib };

struct Header {
    std::array<char, 12> identifier;
    uint32_t vulkan_format, type_size, width, height, depth, layers, faces, levels;
    Supercompression supercompression;
    uint32_t descriptor_offset, descriptor_length, metadata_offset, metadata_length;
    uint64_t global_data_offset, global_data_length;
};
static_assert(sizeof(Header) == 80);

struct LevelEntry {
    uint64_t offset, length, unpacked_length;
};

template <class T>
T load(const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof(T));
    return value;
}

/// What the data format descriptor says that the header does not.
struct Descriptor {
    enum Model : uint8_t { etc1s = 163, uastc = 166 };
    enum Channel : uint8_t { etc1s_green = 4, uastc_green_in_alpha = 5 };

    uint8_t model = 0, last_channel = 0;
    bool srgb = false, premultiplied = false;
};

/// What is cut short or absent has the defaults.
Descriptor descriptor_of(const Header& header, Bytes file) {
    constexpr size_t model = 12, transfer = 14, flags = 15, first_sample = 28, sample_bytes = 16, sample_channel = 3;
    const auto byte_at = [&](size_t at) {
        const bool is_there = at < header.descriptor_length && fits(header.descriptor_offset, at + 1, file.size());
        return is_there ? uint8_t(file[header.descriptor_offset + at]) : uint8_t(0);
    };
    const bool has_two_samples = header.descriptor_length >= first_sample + 2 * sample_bytes;
    return {.model = byte_at(model),
            .last_channel = uint8_t(byte_at(first_sample + (has_two_samples ? sample_bytes : 0) + sample_channel) & 15),
            .srgb = byte_at(transfer) == 2,
            .premultiplied = (byte_at(flags) & 1) != 0};
}

/// A format that files use and Verso lacks, and how a texel of it becomes one of ours.
struct ForeignFormat {
    uint32_t vulkan;
    size_t texel_bytes;
    Format becomes;
    void (*convert)(const std::byte* from, std::byte* to);
};

template <class Channel, size_t Count, Channel Opaque, bool BlueFirst = false>
void widen(const std::byte* from, std::byte* to) {
    std::array<Channel, 4> texel{0, 0, 0, Opaque};
    std::memcpy(texel.data(), from, Count * sizeof(Channel));
    if (BlueFirst) std::swap(texel[0], texel[2]);
    std::memcpy(to, texel.data(), sizeof(texel));
}

template <size_t Count>
void from_unorm16(const std::byte* from, std::byte* to) {
    Float4 texel{0, 0, 0, 1};
    for (size_t c = 0; c < Count; ++c) texel[c] = float(load<uint16_t>(from + 2 * c)) / 65535;
    std::memcpy(to, &texel, sizeof(texel));
}

void from_shared_exponent(const std::byte* from, std::byte* to) {
    const auto bits = load<uint32_t>(from);
    const auto channel = [&](int shift) {
        return half_from_float(std::ldexp(float(bits >> shift & 511), int(bits >> 27) - 24));
    };
    const std::array<uint16_t, 4> texel{channel(0), channel(9), channel(18), half_from_float(1)};
    std::memcpy(to, texel.data(), sizeof(texel));
}

constexpr std::array<ForeignFormat, 13> foreign_formats{{
    {15, 1, Format::rgba8_srgb, widen<uint8_t, 1, 255>},
    {22, 2, Format::rgba8_srgb, widen<uint8_t, 2, 255>},
    {23, 3, Format::rgba8, widen<uint8_t, 3, 255>},
    {29, 3, Format::rgba8_srgb, widen<uint8_t, 3, 255>},
    {30, 3, Format::rgba8, widen<uint8_t, 3, 255, true>},
    {36, 3, Format::rgba8_srgb, widen<uint8_t, 3, 255, true>},
    {70, 2, Format::rgba32f, from_unorm16<1>},
    {77, 4, Format::rgba32f, from_unorm16<2>},
    {84, 6, Format::rgba32f, from_unorm16<3>},
    {91, 8, Format::rgba32f, from_unorm16<4>},
    {90, 6, Format::rgba16f, widen<uint16_t, 3, 0x3c00>},
    {106, 12, Format::rgba32f, widen<uint32_t, 3, 0x3f800000>},
    {123, 4, Format::rgba16f, from_shared_exponent},
}};

Format unpacked_format(Format format) { return info_of(format).is_compressed() ? info_of(format).decoded : format; }

/// What stands between a stored picture and ours.
struct Recipe {
    const ForeignFormat* foreign = nullptr;
    bool is_uastc = false, is_etc1s = false;
    Format format = Format::none; ///< After any of those has been converted.
    bool mirror_x = false, mirror_y = false, mirror_z = false;
    std::string swizzle = "rgba";

    bool reworks_texels() const { return mirror_x || mirror_y || swizzle != "rgba"; }
    Format unpacked() const { return unpacked_format(format); }
    Format result() const {
        if (swizzle == "rgba") return reworks_texels() ? unpacked() : format;
        const FormatInfo& info = info_of(unpacked());
        if (info.twin != Format::none) return info.format;
        return info.format == Format::r8 || info.format == Format::rg8 ? Format::rgba8 : Format::rgba32f;
    }
    /// Not for ETC1S, whose pictures vary.
    uint64_t stored_bytes(Size size) const {
        if (is_uastc) return image_bytes(Format::astc_4x4, size);
        return foreign ? uint64_t(size.width) * size.height * foreign->texel_bytes : image_bytes(format, size);
    }
};

std::string_view metadata_value(Bytes metadata, std::string_view key) {
    while (metadata.size() >= 4) {
        const uint64_t length = load<uint32_t>(metadata.data());
        if (!fits(4, length, metadata.size())) break;
        const std::string_view entry = text_of(metadata.subspan(4, length));
        if (entry.size() > key.size() && entry.substr(0, entry.find('\0')) == key) {
            const std::string_view value = entry.substr(key.size() + 1);
            return value.substr(0, value.find('\0'));
        }
        metadata = metadata.subspan(std::min<uint64_t>(4 + round_up(length, 4), metadata.size()));
    }
    return {};
}

Result<Recipe> with_basis(Recipe recipe, const Header& header, const Descriptor& descriptor) {
    recipe.is_uastc = descriptor.model == Descriptor::uastc;
    recipe.is_etc1s = descriptor.model == Descriptor::etc1s;
    if (!recipe.is_uastc && !recipe.is_etc1s)
        return fail(ErrorCode::bad_file,
                    "it has no VkFormat, and its color model {} is neither ETC1S nor UASTC: save it as one of those",
                    descriptor.model);
    if (recipe.is_etc1s != (header.supercompression == Supercompression::basis_lz))
        return fail(ErrorCode::bad_file, "ETC1S goes with BasisLZ, and nothing else does: fetch or save it again");
    recipe.format = descriptor.srgb ? Format::rgba8_srgb : Format::rgba8;

    // A picture of two channels keeps its second where alpha would be, so that neither disturbs the other.
    if (descriptor.last_channel == (recipe.is_etc1s ? Descriptor::etc1s_green : Descriptor::uastc_green_in_alpha))
        for (char& source : recipe.swizzle) source = "ra0101"[std::string_view("rgba01").find(source)];
    return recipe;
}

Result<Recipe> recipe_for(const Header& header, const Descriptor& descriptor, Bytes file) {
    if (header.supercompression > Supercompression::zlib)
        return fail(ErrorCode::bad_file, "KTX2 supercompression {} is not supported: use Zstandard or none",
                    uint32_t(header.supercompression));
    if (!fits(header.metadata_offset, header.metadata_length, file.size()))
        return fail(ErrorCode::bad_file, "the KTX2 is cut short in its metadata: fetch or save it again");

    Recipe recipe;
    const Bytes metadata = file.subspan(header.metadata_offset, header.metadata_length);
    const std::string_view orientation = metadata_value(metadata, "KTXorientation"),
                           swizzle = metadata_value(metadata, "KTXswizzle");
    recipe.mirror_x = orientation.find('l') == 0;
    recipe.mirror_y = orientation.find('u') == 1;
    recipe.mirror_z = orientation.find('o') == 2 && header.depth != 0;
    if (swizzle.size() == 4 && swizzle.find_first_not_of("rgba01") == std::string_view::npos) recipe.swizzle = swizzle;
    if (header.vulkan_format == 0 || header.supercompression == Supercompression::basis_lz)
        return with_basis(recipe, header, descriptor);

    uint32_t vulkan = header.vulkan_format;
    if (vulkan == 131 || vulkan == 132) { // BC1 whose transparent black is opaque.
        vulkan += 2;
        std::ranges::replace(recipe.swizzle, 'a', '1');
    }
    const auto ours = std::ranges::find(all_formats(), vulkan, &FormatInfo::vulkan);
    const auto foreign = std::ranges::find(foreign_formats, vulkan, &ForeignFormat::vulkan);
    if (ours != all_formats().end() && !ours->is_depth()) recipe.format = ours->format;
    if (foreign != foreign_formats.end()) recipe.foreign = &*foreign, recipe.format = foreign->becomes;
    if (recipe.format == Format::none || (recipe.swizzle != "rgba" && !is_convertible(recipe.unpacked())))
        return fail(ErrorCode::bad_file,
                    "VkFormat {} is not supported: save it as 8-bit or float color, BC, ETC2 or ASTC",
                    header.vulkan_format);
    return recipe;
}

/// The texture with no bytes yet.
Result<TextureImage> shape_of(const Header& header, Format format, const ImageLimits& limits) {
    const bool cube = header.faces == 6, volume = header.depth != 0, array = header.layers > 1;
    TextureImage texture{
        .size = {header.width, std::max(header.height, 1u)}, .format = format, .levels = std::max(header.levels, 1u)};
    if (cube + volume + array > 1)
        return fail(ErrorCode::bad_file, "arrays of cubes or of volumes are not supported: save each by itself");
    if (cube ? header.width != header.height : header.faces != 1)
        return fail(ErrorCode::bad_file, "the KTX2 has {} faces of {}x{}, and so is no cube: give it six square ones",
                    header.faces, header.width, header.height);
    if (cube)
        texture.type = TextureType::cube, texture.layers = 6;
    else if (volume)
        texture.type = TextureType::volume, texture.layers = header.depth;
    else if (header.layers != 0)
        texture.type = TextureType::array, texture.layers = header.layers;

    // Blocks are decoded a picture at a time, by `decode_image` and for whatever cannot sample them.
    VERSO_TRY(check_limits(texture.size, unpacked_format(format), limits));
    if (texture.layers > limits.layers)
        return fail(ErrorCode::limit_exceeded, "its {} layers are past the limit of {}: split it", texture.layers,
                    limits.layers);
    if (texture.levels > full_level_count({header.width | header.depth, header.height}))
        return fail(ErrorCode::bad_file, "the KTX2 has {} levels, too many for {}x{}: fetch or save it again",
                    texture.levels, header.width, header.height);
    if (const uint64_t total = texture.offset_of(texture.levels); total > limits.decoded_bytes)
        return fail(ErrorCode::limit_exceeded,
                    "its levels and layers take {} bytes, past the limit of {}: scale it down", total,
                    limits.decoded_bytes);
    return texture;
}

/// Touches only as much of `out` as there is data for.
bool inflate(Supercompression scheme, Bytes packed, MutableBytes out) {
    if (scheme == Supercompression::zstandard)
        return ZSTD_decompress(out.data(), out.size(), packed.data(), packed.size()) == out.size();
    return inflate_zlib(packed, out) == out.size();
}

/// Decodes, mirrors and swizzles a picture onto the end of `out`.
void append_reworked(ImageView picture, const Recipe& recipe, std::vector<std::byte>& out) {
    Image decoded;
    if (info_of(picture.format).is_compressed()) picture = decoded = decode_blocks(picture);
    const auto [width, height] = picture.size;
    const size_t texel_bytes = info_of(recipe.result()).block_bytes;
    std::vector<Float4> texels(width);
    for (uint32_t y = 0; y < height; ++y) {
        const Bytes from = row_of(picture, recipe.mirror_y ? height - 1 - y : y);
        out.resize(out.size() + width * texel_bytes);
        const MutableBytes to = MutableBytes(out).last(width * texel_bytes);
        if (recipe.swizzle == "rgba") {
            std::ranges::copy(from, to.begin());
        } else {
            to_floats(picture.format, from, floats_of(texels.data(), width));
            for (Float4& texel : texels) {
                const std::array<float, 6> choices{texel[0], texel[1], texel[2], texel[3], 0, 1};
                for (size_t c = 0; c < 4; ++c) texel[c] = choices[std::string_view("rgba01").find(recipe.swizzle[c])];
            }
            from_floats(floats_of(texels.data(), width), recipe.result(), to);
        }
        for (size_t x = 0; recipe.mirror_x && x < width / 2; ++x)
            std::ranges::swap_ranges(to.subspan(x * texel_bytes, texel_bytes),
                                     to.subspan((width - 1 - x) * texel_bytes, texel_bytes));
    }
}

/// `convert(to)` writes the picture in the recipe's format.
template <class Convert>
void append_converted(Size size, const Recipe& recipe, std::vector<std::byte>& out, const Convert& convert) {
    const size_t length = image_bytes(recipe.format, size);
    if (!recipe.reworks_texels()) {
        out.resize(out.size() + length);
        return convert(&out[out.size() - length]);
    }
    std::vector<std::byte> converted(length);
    convert(converted.data());
    append_reworked({size, recipe.format, converted}, recipe, out);
}

void append_picture(Bytes stored, Size size, const Recipe& recipe, std::vector<std::byte>& out) {
    const auto convert_foreign = [&](std::byte* to) {
        const size_t from_bytes = recipe.foreign->texel_bytes, to_bytes = info_of(recipe.format).block_bytes;
        for (size_t i = 0; i < stored.size() / from_bytes; ++i)
            recipe.foreign->convert(&stored[i * from_bytes], to + i * to_bytes);
    };
    if (recipe.is_uastc)
        append_converted(size, recipe, out, [&](std::byte* to) { basis::decode_uastc(stored, size, to); });
    else if (recipe.foreign)
        append_converted(size, recipe, out, convert_foreign);
    else if (recipe.reworks_texels())
        append_reworked({size, recipe.format, stored}, recipe, out);
    else
        out.insert(out.end(), stored.begin(), stored.end());
}

Result<void> append_level(Bytes stored, Supercompression scheme, uint32_t level, const Recipe& recipe,
                          TextureImage& texture) {
    const Size size = level_size(texture.size, level);
    const uint64_t picture_bytes = recipe.stored_bytes(size), level_bytes = picture_bytes * texture.layers_at(level);
    std::unique_ptr<std::byte[]> inflated;
    if (scheme != Supercompression::none) {
        inflated = std::make_unique_for_overwrite<std::byte[]>(level_bytes);
        if (!inflate(scheme, stored, {inflated.get(), level_bytes}))
            return fail(ErrorCode::bad_file,
                        "level {} of the KTX2 is damaged: it does not unpack to {} bytes: fetch or save it again",
                        level, level_bytes);
        stored = {inflated.get(), level_bytes};
    }
    if (stored.size() != level_bytes)
        return fail(ErrorCode::bad_file, "level {} of the KTX2 has {} bytes, where it needs {}: fetch or save it again",
                    level, stored.size(), level_bytes);
    for (uint64_t offset = 0; offset < level_bytes; offset += picture_bytes) {
        const uint64_t start = recipe.mirror_z ? level_bytes - picture_bytes - offset : offset;
        append_picture(stored.subspan(start, picture_bytes), size, recipe, texture.bytes);
    }
    return {};
}

size_t pictures_before(const TextureImage& texture, uint32_t level) {
    size_t count = 0;
    for (uint32_t earlier = 0; earlier < level; ++earlier) count += texture.layers_at(earlier);
    return count;
}

Result<basis::Etc1sDecoder> open_etc1s(const Header& header, Bytes file, const TextureImage& texture) {
    if (!fits(header.global_data_offset, header.global_data_length, file.size()))
        return fail(ErrorCode::bad_file, "the KTX2 is cut short in its codebooks: fetch or save it again");
    return basis::Etc1sDecoder::open(file.subspan(header.global_data_offset, header.global_data_length),
                                     pictures_before(texture, texture.levels));
}

Result<void> append_etc1s_level(Bytes stored, basis::Etc1sDecoder& decoder, uint32_t level, const Recipe& recipe,
                                TextureImage& texture) {
    const Size size = level_size(texture.size, level);
    const size_t first = pictures_before(texture, level), count = texture.layers_at(level);
    for (size_t layer = 0; layer < count; ++layer) {
        VERSO_TRY(decoder.read(first + (recipe.mirror_z ? count - 1 - layer : layer), stored, size));
        append_converted(size, recipe, texture.bytes, [&](std::byte* to) { decoder.paint(to); });
    }
    return {};
}

} // namespace

Result<TextureImage> decode_ktx2(Bytes file, const ImageLimits& limits, Reading reading) {
    if (file.size() < sizeof(Header) || !text_of(file).starts_with("\xabKTX 20\xbb\r\n\x1a\n"))
        return fail(ErrorCode::bad_file, "the KTX2's header is damaged or cut short: fetch or save it again");
    const auto header = load<Header>(file.data());
    const Descriptor descriptor = descriptor_of(header, file);
    VERSO_TRY_ASSIGN(const Recipe recipe, recipe_for(header, descriptor, file));
    VERSO_TRY_ASSIGN(TextureImage texture, shape_of(header, recipe.result(), limits));
    texture.premultiplied = descriptor.premultiplied;
    if (reading == Reading::header) return texture;
    if (!fits(sizeof(Header), texture.levels * sizeof(LevelEntry), file.size()))
        return fail(ErrorCode::bad_file, "the KTX2 is cut short in its list of levels: fetch or save it again");
    std::optional<basis::Etc1sDecoder> etc1s;
    if (recipe.is_etc1s) {
        VERSO_TRY_ASSIGN(etc1s, open_etc1s(header, file, texture));
    }

    if (reading == Reading::first_level) texture.levels = 1;
    texture.bytes.reserve(texture.offset_of(texture.levels));
    for (uint32_t level = 0; level < texture.levels; ++level) {
        const auto entry = load<LevelEntry>(&file[sizeof(Header) + level * sizeof(LevelEntry)]);
        if (!fits(entry.offset, entry.length, file.size()))
            return fail(ErrorCode::bad_file, "the KTX2 is cut short in level {}: fetch or save it again", level);
        const Bytes stored = file.subspan(entry.offset, entry.length);
        VERSO_TRY(etc1s ? append_etc1s_level(stored, *etc1s, level, recipe, texture)
                        : append_level(stored, header.supercompression, level, recipe, texture));
    }
    return texture;
}

} // namespace verso::image
