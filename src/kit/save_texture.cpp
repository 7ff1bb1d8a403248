#include <verso/image/encode.h>
#include <verso/kit/save_texture.h>

#include "base/fail.h"
#include "base/input_file.h"
#include "base/short_vectors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace verso {
namespace {

constexpr Float4 magenta{1, 0, 1, 1};

template <class Integer>
void widen_integers(Bytes row, uint32_t channels, float scale, std::span<Float4> texels) {
    for (const std::byte* from = row.data(); Float4 & texel : texels) {
        texel = Float4{0, 0, 0, 1};
        for (uint32_t channel = 0; channel < channels; ++channel, from += sizeof(Integer)) {
            Integer value;
            std::memcpy(&value, from, sizeof value);
            texel[channel] = float(value) / scale;
        }
    }
}

/// A picture's values, a row at a time. A single channel fills red, green and blue.
class Rows {
public:
    /// For `ShowAs::color`, sRGB stays encoded and integers run from 0 to 1.
    Rows(const ImageView& image, ShowAs show_as)
        : image_(image), format_(info_of(image.format)), as_color_(show_as == ShowAs::color), row_(image.size.width) {}

    std::span<Float4> operator[](size_t y) {
        const size_t length = row_bytes(image_.format, image_.size.width);
        const Bytes stored = image_.bytes.subspan(y * length, length);
        if (format_.is_integer()) {
            read_integers(stored);
        } else {
            const bool stays_encoded = as_color_ && format_.encoding == Encoding::srgb;
            const Format seen = format_.is_depth() ? Format::r32f : stays_encoded ? format_.twin : format_.format;
            to_floats(seen, stored, floats_of(row_.data(), row_.size()));
        }
        if (format_.channels == 1)
            for (Float4& texel : row_) texel[1] = texel[2] = texel[0];
        return row_;
    }

    template <class Visit>
    void for_each_texel(const Visit& visit) {
        for (size_t y = 0; y < image_.size.height; ++y)
            for (const Float4& texel : (*this)[y]) visit(texel);
    }

private:
    void read_integers(Bytes stored) {
        const auto widen = [&]<class Integer>(Integer greatest) {
            widen_integers<Integer>(stored, format_.channels, as_color_ ? float(greatest) : 1, row_);
        };
        if (format_.encoding == Encoding::signed_integer) return widen(int32_t(INT32_MAX));
        switch (format_.block_bytes / format_.channels) {
        case 1: return widen(uint8_t(UINT8_MAX));
        case 2: return widen(uint16_t(UINT16_MAX));
        default: return widen(uint32_t(UINT32_MAX));
        }
    }

    ImageView image_;
    const FormatInfo& format_;
    bool as_color_;
    std::vector<Float4> row_;
};

bool is_finite(const Float4& texel) {
    return std::isfinite(texel[0]) && std::isfinite(texel[1]) && std::isfinite(texel[2]) && std::isfinite(texel[3]);
}

float saturate(float value) { return std::clamp(value, 0.0f, 1.0f); }

/// Makes a picture of `rgba8` or `rgba16ui` from what `shade` gives for each finite texel.
template <class Shade>
Image paint(Rows& rows, Size size, Format format, const Shade& shade) {
    Image picture{size, format, allocate_bytes(image_bytes(format, size))};
    std::byte* to = picture.bytes.data();
    rows.for_each_texel([&](const Float4& texel) {
        const Float4 color = is_finite(texel) ? shade(texel) : magenta;
        for (int channel = 0; channel < 4; ++channel) {
            if (format == Format::rgba8) {
                *to++ = std::byte(unorm8_from_float(color[channel]));
            } else {
                // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
                const auto deep = uint16_t(saturate(color[channel]) * 65535 + 0.5f);
                to = std::ranges::copy(bytes_of(deep), to).out;
            }
        }
    });
    return picture;
}

/// `srgb_from_linear` takes most of a picture's time, and halves and bytes have few values, so this remembers them.
class SrgbCache {
public:
    float encode(float linear) {
        // The bits that a half has, so that no two of those share an entry.
        Entry& entry = entries_[(std::bit_cast<uint32_t>(linear) >> 13) % entry_count];
        if (entry.linear != linear) entry = {linear, srgb_from_linear(linear)};
        return entry.encoded;
    }

private:
    struct Entry {
        float linear = 0, encoded = 0;
    };
    static constexpr size_t entry_count = 1 << 15;
    std::vector<Entry> entries_{entry_count};
};

Image paint_color(const ImageView& texels, ShowAs show_as, Format format) {
    Rows rows(texels, show_as);
    // Rounding, most of all to sRGB, can leave color a little past its alpha. Only normalized formats round by a
    // fixed amount: in the others, faint color with no alpha is real.
    constexpr float slack = 2.0f / 255;
    const FormatInfo& info = info_of(texels.format);
    const bool is_normalized = info.encoding != Encoding::floating && !info.is_integer();
    bool is_premultiplied = true;
    rows.for_each_texel([&](const Float4& texel) {
        const float most = is_normalized ? texel[3] + slack : texel[3] * (1 + slack);
        if (saturate(std::max({texel[0], texel[1], texel[2]})) > most) is_premultiplied = false;
    });
    SrgbCache srgb;
    return paint(rows, texels.size, format, [&](Float4 color) {
        color[3] = is_premultiplied ? saturate(color[3]) : 1;
        for (int channel = 0; channel < 3; ++channel) {
            const float straight = color[3] > 0 ? saturate(color[channel] / color[3]) : 0;
            color[channel] = show_as == ShowAs::light ? srgb.encode(straight) : straight;
        }
        return color;
    });
}

Image paint_range(const ImageView& texels, const std::optional<std::array<float, 2>>& given, Format format) {
    Rows rows(texels, ShowAs::range);
    const FormatInfo& info = info_of(texels.format);
    const int channels = info.channels == 2 ? 2 : 3;
    // Under perspective, a scene's depths are a sliver beside the value that was cleared to.
    const bool has_background = info.is_depth() && !given;
    const auto is_background = [&](const Float4& texel) { return has_background && (texel[0] == 0 || texel[0] == 1); };

    double black = given ? (*given)[0] : INFINITY, white = given ? (*given)[1] : -INFINITY;
    if (!given)
        rows.for_each_texel([&](const Float4& texel) {
            if (!is_finite(texel) || is_background(texel)) return;
            for (int channel = 0; channel < channels; ++channel)
                black = std::min<double>(black, texel[channel]), white = std::max<double>(white, texel[channel]);
        });
    return paint(rows, texels.size, format, [&](Float4 color) {
        if (is_background(color)) return color;
        for (int channel = 0; channel < channels; ++channel) {
            const double share = black == white ? 0.5 : (color[channel] - black) / (white - black);
            color[channel] = float(has_background ? 0.125 + 0.75 * share : share);
        }
        color[3] = 1;
        return color;
    });
}

Image paint_ids(const ImageView& texels) {
    Image picture{texels.size, Format::rgba8, allocate_bytes(image_bytes(Format::rgba8, texels.size))};
    const size_t texel_bytes = info_of(texels.format).block_bytes;
    for (size_t index = 0; index < picture.bytes.size() / 4; ++index) {
        std::array<uint32_t, 4> words{};
        std::memcpy(words.data(), &texels.bytes[index * texel_bytes], texel_bytes);
        // Odd multipliers near the golden ratio throw neighbors far apart, and the shifts bring high bits down.
        uint32_t hash = 0;
        for (const uint32_t word : words) hash = (hash ^ word) * 0x9e3779b1, hash ^= hash >> 15;
        const bool is_zero = words == std::array<uint32_t, 4>{};
        const auto channel = [&](int shift) { return uint8_t(is_zero ? 0 : 64 + (hash >> shift & 255) * 3 / 4); };
        const std::array<uint8_t, 4> color{channel(24), channel(16), channel(8), 255};
        std::memcpy(&picture.bytes[4 * index], color.data(), color.size());
    }
    return picture;
}

ShowAs usual_showing_of(const FormatInfo& format) {
    if (format.is_depth()) return ShowAs::range;
    if (format.is_integer()) return format.channels == 4 && format.block_bytes <= 8 ? ShowAs::color : ShowAs::ids;
    if (format.encoding == Encoding::floating) return format.channels == 1 ? ShowAs::range : ShowAs::light;
    return format.encoding == Encoding::srgb ? ShowAs::light : ShowAs::color;
}

Image picture_of(const ImageView& texels, FileType type, const SaveTextureOptions& options) {
    const FormatInfo& info = info_of(texels.format);
    const bool is_deep = info.block_bytes > info.channels || info.format == Format::rgb10a2;
    const Format format = is_deep && type == FileType::png ? Format::rgba16ui : Format::rgba8;
    const ShowAs show_as = options.show_as == ShowAs::automatic ? usual_showing_of(info) : options.show_as;
    if (options.range || show_as == ShowAs::range) return paint_range(texels, options.range, format);
    return show_as == ShowAs::ids ? paint_ids(texels) : paint_color(texels, show_as, format);
}

Image as_floats(const ImageView& texels) {
    Image floats{texels.size, Format::rgba32f, allocate_bytes(image_bytes(Format::rgba32f, texels.size))};
    Rows rows(texels, ShowAs::light);
    std::byte* to = floats.bytes.data();
    for (size_t y = 0; y < texels.size.height; ++y) to = std::ranges::copy(std::as_bytes(rows[y]), to).out;
    return floats;
}

/// An array has red first, and no packed texels.
Result<void> save_array(const std::string& path, const ImageView& texels) {
    const FormatInfo& info = info_of(texels.format);
    if (info.format == Format::rgb10a2 || info.format == Format::rg11b10f)
        return save_image(path, as_floats(texels), {.npy_channels = info.channels});
    if (!info.blue_first) return save_image(path, texels);
    Image red_first{texels.size, Format::rgba8, allocate_bytes(texels.bytes.size())};
    to_rgba8(texels.format, texels.bytes, red_first.bytes);
    return save_image(path, red_first);
}

Result<void> check_options(const std::string& path, FileType type, const SaveTextureOptions& options) {
    const bool is_told = options.range || options.show_as != ShowAs::automatic;
    if (is_told && (type == FileType::exr || type == FileType::npy))
        return fail(ErrorCode::invalid_argument, "{} holds the values themselves: leave out show_as and range", path);
    if (!options.range) return {};
    if (options.show_as != ShowAs::automatic && options.show_as != ShowAs::range)
        return fail(ErrorCode::invalid_argument, "{}: a range goes only with ShowAs::range: leave one out", path);
    if (const auto [black, white] = *options.range; !std::isfinite(black) || !std::isfinite(white) || black == white)
        return fail(ErrorCode::invalid_argument, "{}: the range is {} to {}: give two finite values that differ", path,
                    black, white);
    return {};
}

} // namespace

Result<void> save_image(const std::string& path, Device& device, const TextureHandle& texture,
                        const SaveTextureOptions& options) try {
    const std::optional<FileType> type = file_type_of(path);
    if (!type) return save_image(path, ImageView()); // Which says what the name may end in.
    VERSO_TRY(check_options(path, *type, options));
    VERSO_TRY_ASSIGN(const Readback ticket, device.read_texels(texture, options.part));
    ticket.wait();
    VERSO_TRY_ASSIGN(const ImageView texels, ticket.pixels());

    if (type == FileType::npy) return save_array(path, texels);
    if (type != FileType::exr) return save_image(path, picture_of(texels, *type, options), {.alpha = Alpha::straight});
    const bool is_color = is_convertible(texels.format) && info_of(texels.format).channels > 1;
    return is_color ? save_image(path, texels) : save_image(path, as_floats(texels));
} catch (const std::bad_alloc&) {
    return fail(ErrorCode::out_of_memory, "{}: there is not enough memory for the picture: save a part of it", path);
}

} // namespace verso
