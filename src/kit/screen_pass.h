#pragma once

#include <verso/core/device.h>

namespace verso::kit {

/// Refuses a texture that a ScreenPass cannot take, saying what `user` wants.
Result<void> check_screen_source(const TextureHandle& texture, std::string_view user);

/// One of the kit's fragment shaders, drawn from a texture over the whole of an RGBA8 target of its own.
class ScreenPass {
public:
    ScreenPass(std::string_view fragment, std::vector<Specialization> specialization = {})
        : fragment_(fragment), specialization_(std::move(specialization)) {}

    /// Makes the pipeline now, which `draw` otherwise does at first need.
    Result<void> prepare(Device& device);
    /// Returns the target, which the next call overwrites. With sources and a size that it has seen, it makes nothing.
    Result<TextureHandle> draw(Device& device, const TextureHandle& source, Size size, Bytes constants);

private:
    struct Bound {
        TextureHandle source;
        Group group;
    };
    Result<GroupHandle> group_for(Device& device, const TextureHandle& source);

    std::string_view fragment_;
    std::vector<Specialization> specialization_;
    Pipeline pipeline_;
    Sampler sampler_;
    Texture target_;
    std::vector<Bound> recent_; ///< Renderers rotate among a few targets.
};

} // namespace verso::kit
