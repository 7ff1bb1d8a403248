#include <verso/pixels/texture_image.h>

namespace verso {

uint64_t TextureImage::offset_of(uint32_t level, uint32_t layer) const {
    uint64_t offset = image_bytes(format, level_size(size, level)) * layer;
    for (uint32_t above = 0; above < level; ++above)
        offset += image_bytes(format, level_size(size, above)) * layers_at(above);
    return offset;
}

ImageView TextureImage::view(uint32_t level, uint32_t layer) const {
    const Size picture = level_size(size, level);
    return {picture, format, Bytes(bytes).subspan(offset_of(level, layer), image_bytes(format, picture))};
}

} // namespace verso
