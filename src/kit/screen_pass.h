#pragma once

#include <verso/core/device.h>

namespace verso::kit {

/// Refuses a texture that a ScreenPass cannot take, saying what `user` wants.
Result<void> check_screen_source(const TextureHandle& texture, std::string_view user);

/// One of the kit's shaders, run from a texture over the whole of an RGBA8 target of its own. A fragment shader is
/// drawn, and a compute shader is dispatched.
class ScreenPass {
public:
    explicit ScreenPass(std::string_view shader, std::vector<Specialization> specialization = {})
        : shader_(shader), specialization_(std::move(specialization)) {}

    /// Makes the pipeline now, which `run` otherwise does at first need.
    Result<void> prepare(Device& device);
    /// Returns the target, which the next call overwrites. With sources and a size that it has seen, it makes nothing.
    /// A compute shader gets one invocation a texel, unless told otherwise.
    Result<TextureHandle> run(Device& device, const TextureHandle& source, Size size, Bytes constants,
                              std::optional<Size> invocations = {});

private:
    struct Bound {
        TextureHandle source;
        Group group;
    };
    Result<GroupHandle> group_for(Device& device, const TextureHandle& source);

    std::string_view shader_;
    std::vector<Specialization> specialization_;
    Pipeline draws_;
    ComputePipeline computes_;
    Sampler sampler_;
    Texture target_;
    std::vector<Bound> recent_; ///< Renderers rotate among a few targets.
};

} // namespace verso::kit
