// NumPy's .npy, version 1.0.
#include "base/fail.h"
#include "base/ranges.h"
#include "image/codecs.h"

#include <algorithm>

namespace verso::image {

Result<std::vector<std::byte>> encode_npy(const ImageView& image, const EncodeOptions& options) {
    const FormatInfo& info = info_of(image.format);
    if (info.is_compressed() || info.blue_first || image.format == Format::rgb10a2 || image.format == Format::rg11b10f)
        return fail(ErrorCode::invalid_argument, "NumPy has no type for {} texels: convert them with to_floats",
                    info.name);
    if (options.npy_channels > info.channels)
        return fail(ErrorCode::invalid_argument, "npy_channels is {}, but {} has only {}", options.npy_channels,
                    info.name, info.channels);
    const size_t channels = options.npy_channels != 0 ? options.npy_channels : info.channels;
    const size_t channel_bytes = info.block_bytes / info.channels;
    const bool is_float = info.encoding == Encoding::floating || info.is_depth();
    const char kind = is_float ? 'f' : info.encoding == Encoding::signed_integer ? 'i' : 'u';

    std::string fields =
        fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}, {}{})}}", kind, channel_bytes,
                    image.size.height, image.size.width, channels > 1 ? fmt::format(", {}", channels) : "");
    constexpr size_t preamble = 10, alignment = 64;
    fields.resize(round_up(preamble + fields.size() + 1, alignment) - preamble, ' ');
    fields.back() = '\n';
    const std::string header = std::string("\x93NUMPY\x01") + '\0' + char(fields.size()) + '\0' + fields;

    const size_t texels = image.bytes.size() / info.block_bytes, kept_bytes = channels * channel_bytes;
    std::vector<std::byte> file = allocate_bytes(header.size() + texels * kept_bytes);
    auto out = std::ranges::copy(bytes_of(header), file.begin()).out;
    if (channels == info.channels) {
        std::ranges::copy(image.bytes, out);
    } else {
        for (size_t i = 0; i < texels; ++i) out = std::copy_n(&image.bytes[i * info.block_bytes], kept_bytes, out);
    }
    return file;
}

} // namespace verso::image
