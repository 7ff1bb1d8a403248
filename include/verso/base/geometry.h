#pragma once

#include <cstdint>

namespace verso {

struct Size {
    uint32_t width = 0, height = 0;
    bool operator==(const Size&) const = default;
};

/// A rectangle of pixels, measured from the top left.
struct Region {
    uint32_t x = 0, y = 0, width = 0, height = 0;

    constexpr Size size() const { return {width, height}; }
    bool operator==(const Region&) const = default;
};

constexpr Region whole(Size size) { return {0, 0, size.width, size.height}; }

/// A side at a mip level: halved, rounding down, never below 1.
constexpr uint32_t level_side(uint32_t side, uint32_t level) { return level < 32 && side >> level ? side >> level : 1; }
constexpr Size level_size(Size size, uint32_t level) {
    return {level_side(size.width, level), level_side(size.height, level)};
}

} // namespace verso
