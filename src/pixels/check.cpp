#include <verso/pixels/check.h>
#include <verso/pixels/convert.h>

#include "base/fail.h"

namespace verso {

Result<void> check_length(const ImageView& image, std::string_view what) {
    const uint64_t expected = image_bytes(image.format, image.size);
    if (expected == 0)
        return fail(ErrorCode::invalid_argument, "{} is empty ({}x{}, format {}): give it a size and a format", what,
                    image.size.width, image.size.height, name_of(image.format));
    if (image.bytes.size() != expected)
        return fail(ErrorCode::wrong_byte_length, "{} has {} bytes, but {}x{} {} in tight rows takes {}", what,
                    image.bytes.size(), image.size.width, image.size.height, name_of(image.format), expected);
    return {};
}

Result<void> check_convertible(const ImageView& image, std::string_view what) {
    VERSO_TRY(check_length(image, what));
    if (!is_convertible(image.format))
        return fail(ErrorCode::invalid_argument, "{} is {}: use a color format that is neither compressed nor integer",
                    what, name_of(image.format));
    return {};
}

} // namespace verso
