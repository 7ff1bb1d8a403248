#pragma once

#include <array>
#include <cstdint>

namespace verso::pixels {

/// Finds the nearest sRGB byte with two look-ups. Fetch it once, outside a loop.
class SrgbEncoder {
public:
    static const SrgbEncoder& get();

    uint8_t operator()(float linear) const {
        const float clamped = linear > 0 ? (linear < 1 ? linear : 1) : 0;
        const uint8_t below = first_in_bucket_[int32_t(clamped * buckets)];
        return below + (clamped >= next_from_[below]);
    }

private:
    // Codes lie at least 1/3295 apart, so a bucket holds at most two.
    static constexpr int32_t buckets = 4096;
    SrgbEncoder();

    std::array<uint8_t, buckets + 1> first_in_bucket_;
    std::array<float, 256> next_from_; ///< The least value that rounds past each code.
};

} // namespace verso::pixels
