// Flat, textured triangles over a finished frame, as UI libraries make them. imgui_renderer.h feeds it Dear ImGui's.
#pragma once

#include <verso/base/api.h>
#include <verso/core/device.h>

namespace verso {

struct OverlayVertex {
    float x = 0, y = 0; ///< In pixels, from the top left.
    float u = 0, v = 0;
    std::array<uint8_t, 4> color{255, 255, 255, 255}; ///< sRGB, with straight alpha. It multiplies the texture.
};

/// Some of the indices, with what they share.
struct OverlayDraw {
    TextureHandle texture{}; ///< A 2D texture that can be filtered, with premultiplied alpha.
    Region clip{};           ///< It may leave the target.
    uint32_t first = 0, count = 0;
};

struct OverlayFrame {
    std::vector<OverlayVertex> vertices{};
    std::vector<uint32_t> indices{};
    std::vector<OverlayDraw> draws{};
};

/// Textures and targets of sRGB and float formats are taken to hold linear light, and all others sRGB's own bytes, so
/// a color looks the same in each. The device must outlive the overlay, unmoved.
class VERSO_API Overlay {
public:
    explicit Overlay(Device& device) : device_(&device) {}

    /// Blends the draws over the target, in order, in a pass of its own. It keeps their textures until the next call.
    Result<void> draw(const TextureHandle& target, const OverlayFrame& frame);

private:
    struct GrowingBuffer {
        Buffer buffer;
        uint64_t size = 0;

        Result<void> fill(Device& device, Usage usage, Bytes contents);
    };
    struct TargetPipeline {
        Format format;
        uint32_t samples;
        Pipeline pipeline;
    };
    struct TextureGroup {
        TextureHandle texture;
        Group group;
    };
    Result<PipelineHandle> pipeline_for(const TextureInfo& target);
    Result<GroupHandle> group_for(const TextureHandle& texture, std::vector<TextureGroup>& last_frames);

    Device* device_;
    GrowingBuffer vertices_, indices_;
    Sampler sampler_;
    std::vector<TargetPipeline> pipelines_;
    std::vector<TextureGroup> groups_;
};

} // namespace verso
