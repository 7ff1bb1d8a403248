#pragma once

#include <verso/base/api.h>
#include <verso/core/device.h>

#include <memory>

namespace verso {

/// Builds mip chains on the device, for textures that are drawn there. It keeps the pipelines that it has needed, so
/// keep it between frames. The device must outlive it, unmoved.
class VERSO_API MipBuilder {
public:
    explicit MipBuilder(Device& device);
    MipBuilder(MipBuilder&& other) noexcept;
    MipBuilder& operator=(MipBuilder&& other) noexcept;
    ~MipBuilder();

    /// Fills each level from the one above, in every layer, as `build_mip_chain` does on the host: a texel is the mean
    /// of the area or volume that it covers, and sRGB is averaged in linear light. `Alpha::straight` weighs color by
    /// alpha. The texture needs Usage::sampled and Usage::target, and a format that is not of integers or depth.
    Result<void> build(const TextureHandle& texture, Alpha alpha = Alpha::premultiplied);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace verso
