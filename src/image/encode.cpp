#include <verso/image/file.h>
#include <verso/pixels/check.h>

#include "base/fail.h"
#include "image/codecs.h"

#include <algorithm>
#include <new>

namespace verso {

std::optional<FileType> file_type_of(std::string_view path) {
    std::string extension(path.substr(std::min(path.rfind('.'), path.size())));
    for (char& letter : extension)
        if (letter >= 'A' && letter <= 'Z') letter = char(letter - 'A' + 'a');
    if (extension == ".png") return FileType::png;
    if (extension == ".jpg" || extension == ".jpeg") return FileType::jpeg;
    if (extension == ".webp") return FileType::webp;
    if (extension == ".exr") return FileType::exr;
    if (extension == ".npy") return FileType::npy;
    return std::nullopt;
}

Result<std::vector<std::byte>> encode_image(const ImageView& image, FileType type, const EncodeOptions& options) try {
    constexpr std::string_view what = "The picture to save";
    const bool as_stored = type == FileType::npy || (type == FileType::png && image.format == Format::rgba16ui);
    VERSO_TRY(as_stored ? check_length(image, what) : check_convertible(image, what));
    switch (type) {
    case FileType::png: return image::encode_png(image, options);
    case FileType::jpeg: return image::encode_jpeg(image, options);
    case FileType::webp: return image::encode_webp(image, options);
    case FileType::exr: return image::encode_exr(image, options);
    default: return image::encode_npy(image, options);
    }
} catch (const std::bad_alloc&) {
    return fail(ErrorCode::out_of_memory,
                "There is not enough memory to encode a {}x{} picture: free some, or make it smaller", image.size.width,
                image.size.height);
}

Result<void> save_image(const std::string& path, const ImageView& image, const EncodeOptions& options) {
    const std::optional<FileType> type = file_type_of(path);
    if (!type) return fail(ErrorCode::invalid_argument, "{}: end the name in .png, .jpg, .webp, .exr or .npy", path);
    VERSO_TRY_ASSIGN(const std::vector<std::byte> file, encode_image(image, *type, options));
    return write_file(path, file);
}

} // namespace verso
