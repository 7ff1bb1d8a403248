#include <verso/image/file.h>
#include <verso/pixels/blocks.h>

#include "base/fail.h"
#include "base/short_vectors.h"
#include "image/codecs.h"

#include <libdeflate.h>

#include <memory>
#include <new>

namespace verso {

Result<void> image::check_limits(Size size, Format format, const ImageLimits& limits) {
    if (size.width == 0 || size.height == 0)
        return fail(ErrorCode::bad_file, "the picture is empty ({}x{}): fetch or save it again", size.width,
                    size.height);
    if (size.width > limits.side || size.height > limits.side)
        return fail(ErrorCode::limit_exceeded, "{}x{} is past the limit of {} pixels a side: scale it down", size.width,
                    size.height, limits.side);
    if (image_bytes(format, size) > limits.decoded_bytes)
        return fail(ErrorCode::limit_exceeded, "{}x{} {} takes {} bytes, past the limit of {}: scale it down",
                    size.width, size.height, name_of(format), image_bytes(format, size), limits.decoded_bytes);
    return {};
}

std::optional<size_t> image::inflate_zlib(Bytes packed, MutableBytes out) {
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater) throw std::bad_alloc();
    size_t length = 0;
    if (libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(), out.data(), out.size(), &length) !=
        LIBDEFLATE_SUCCESS)
        return std::nullopt;
    return length;
}

namespace {

using image::Reading;

Result<Image> decode_flat(Bytes file, const ImageLimits& limits, Reading reading) {
    using namespace std::string_view_literals;
    const std::string_view text = image::text_of(file);
    if (text.starts_with("\x89PNG")) return image::decode_png(file, limits, reading);
    if (text.starts_with("\xff\xd8\xff")) return image::decode_jpeg(file, limits, reading);
    if (text.starts_with("RIFF") && text.find("WEBP") == 8) return image::decode_webp(file, limits, reading);
    if (text.starts_with("#?")) return image::decode_radiance(file, limits, reading);
    if (text.starts_with("v/1\x01")) return image::decode_exr(file, limits, reading);
    if (text.starts_with("BM")) return image::decode_bmp(file, limits, reading);
    if (image::is_tga(file)) return image::decode_tga(file, limits, reading);
    if (text.empty()) return fail(ErrorCode::bad_file, "the file is empty: fetch or save it again");
    if (text.starts_with("version ") && text.substr(0, 64).find("git-lfs") != std::string_view::npos)
        return fail(ErrorCode::bad_file, "this is a Git LFS pointer, not the picture: run `git lfs pull`");
    if (text.starts_with("sB\x13\0"sv))
        return fail(ErrorCode::bad_file, "Basis Universal's own .basis files are not supported: save it as KTX2");
    return fail(ErrorCode::bad_file,
                "this is not a PNG, JPEG, WebP, TGA, BMP, Radiance HDR, OpenEXR or KTX2 file: convert it to one");
}

/// From `rgba16ui`. It may be a header alone, with no bytes.
Result<Image> convert_deep(const Image& deep, const DecodeOptions& options) {
    Image image{deep.size, options.deep == DeepSamples::bytes ? Format::rgba8 : Format::rgba32f};
    VERSO_TRY(image::check_limits(image.size, image.format, options.limits));
    if (deep.bytes.empty()) return image;
    image.bytes = allocate_bytes(image_bytes(image.format, image.size));
    const std::span samples(reinterpret_cast<const uint16_t*>(deep.bytes.data()), deep.bytes.size() / 2);
    if (image.format == Format::rgba8) {
        for (size_t i = 0; i < samples.size(); ++i) image.bytes[i] = std::byte((samples[i] + 128) / 257);
        return image;
    }
    std::vector<float> linear(options.srgb ? 65536 : 0);
    for (size_t code = 0; code < linear.size(); ++code) linear[code] = linear_from_srgb(float(code) / 65535);
    auto* floats = reinterpret_cast<float*>(image.bytes.data());
    for (size_t i = 0; i < samples.size(); ++i)
        floats[i] = options.srgb && i % 4 != 3 ? linear[samples[i]] : float(samples[i]) / 65535;
    return image;
}

Result<TextureImage> decode_any(Bytes file, const DecodeOptions& options, Reading reading) try {
    if (image::text_of(file).starts_with("\xabKTX 20")) return image::decode_ktx2(file, options.limits, reading);
    VERSO_TRY_ASSIGN(Image flat, decode_flat(file, options.limits, reading));
    if (flat.format == Format::rgba16ui && options.deep != DeepSamples::integers) {
        VERSO_TRY_ASSIGN(flat, convert_deep(flat, options));
    }
    const Format format = options.srgb && flat.format == Format::rgba8 ? Format::rgba8_srgb : flat.format;
    return TextureImage{.size = flat.size, .format = format, .bytes = std::move(flat.bytes)};
} catch (const std::bad_alloc&) {
    return fail(ErrorCode::out_of_memory, "there is not enough memory to decode it: free some, or scale it down");
}

Result<TextureImage> decode_named(Bytes file, const DecodeOptions& options, Reading reading) {
    Result<TextureImage> texture = decode_any(file, options, reading);
    if (!texture) return fail(texture.error().code, "{}: {}", options.name, texture.error().message);
    return texture;
}

/// In linear light, where KTX2's flag says that the multiplying was done.
void divide_by_alpha(Image& image) {
    std::vector<Float4> texels(image.size.width);
    const std::span<float> floats = floats_of(texels.data(), texels.size());
    const size_t length = row_bytes(image.format, image.size.width);
    for (MutableBytes rest = image.bytes; !rest.empty(); rest = rest.subspan(length)) {
        to_floats(image.format, rest.first(length), floats);
        for (Float4& texel : texels)
            if (texel[3] > 0) texel /= Float4{texel[3], texel[3], texel[3], 1};
        from_floats(floats, image.format, rest.first(length));
    }
}

Result<Image> first_picture(Result<TextureImage> texture) {
    if (!texture) return std::move(texture.error());
    texture->bytes.resize(texture->view().bytes.size());
    Image image{texture->size, texture->format, std::move(texture->bytes)};
    if (info_of(image.format).is_compressed()) image = decode_blocks(image);
    if (texture->premultiplied && is_convertible(image.format)) divide_by_alpha(image);
    return image;
}

} // namespace

Result<TextureImage> describe_texture(Bytes file, const DecodeOptions& options) {
    return decode_named(file, options, Reading::header);
}

Result<TextureImage> decode_texture(Bytes file, const DecodeOptions& options) {
    return decode_named(file, options, Reading::everything);
}

Result<Image> decode_image(Bytes file, const DecodeOptions& options) {
    return first_picture(decode_named(file, options, Reading::first_level));
}

Result<TextureImage> load_texture(const std::string& path, const DecodeOptions& options) {
    VERSO_TRY_ASSIGN(const std::vector<std::byte> file, read_file(path));
    return decode_texture(file, {options.srgb, options.limits, path, options.deep});
}

Result<Image> load_image(const std::string& path, const DecodeOptions& options) {
    VERSO_TRY_ASSIGN(const std::vector<std::byte> file, read_file(path));
    return decode_image(file, {options.srgb, options.limits, path, options.deep});
}

} // namespace verso
