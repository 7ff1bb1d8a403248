#pragma once

#include <verso/base/api.h>
#include <verso/core/group.h>
#include <verso/core/pipeline.h>
#include <verso/core/query.h>

namespace verso {

namespace core {
class PassRecorder;
}

/// Linear, and premultiplied by convention. Doubles hold every value of an integer target too.
struct Color {
    double r = 0, g = 0, b = 0, a = 0;
    bool operator==(const Color&) const = default;
};

/// A discarded attachment reads as zero afterward. A transient one is always discarded.
enum class Store : uint8_t { keep, discard };

struct ColorAttachment {
    TextureHandle texture{};
    std::optional<Color> clear{}; ///< Covers the whole attachment. Without it, the contents are loaded.
    Store store = Store::keep;
    uint32_t level = 0, layer = 0;
    TextureHandle resolve{}; ///< Receives the mean of a multisampled attachment's samples.
    uint32_t resolve_level = 0, resolve_layer = 0;
};

struct DepthAttachment {
    TextureHandle texture{};
    std::optional<float> clear{};
    std::optional<uint8_t> clear_stencil{};
    Store store = Store::keep;
    uint32_t level = 0, layer = 0;
    /// The pass tests against it and may sample it too, but does not clear, discard or write its depth or stencil.
    bool read_only = false;
};

struct PassDesc {
    ShortList<ColorAttachment, max_color_targets> color{};
    DepthAttachment depth{};
    QuerySetHandle occlusion{}; ///< Where draws with a `query` answer.
    std::string_view label{};
};

/// The geometry of a draw. With no buffers, `count` vertices are made by the shader alone.
struct Mesh {
    std::array<BufferSlice, max_vertex_buffers> vertices{}; ///< In the order of the pipeline's layouts.
    BufferSlice indices{};
    IndexFormat index_format = IndexFormat::uint32;
    uint32_t count = 0;      ///< Of indices if there are any, else of vertices. 0 draws nothing: it is not "all".
    uint32_t first = 0;      ///< Likewise.
    int32_t base_vertex = 0; ///< Added to each index.
};

/// What an indirect buffer holds. `first_instance` must be 0.
struct IndirectDraw {
    uint32_t count{}, instances{}, first{}, first_instance{};
};
struct IndirectIndexedDraw {
    uint32_t count{}, instances{}, first{};
    int32_t base_vertex{};
    uint32_t first_instance{};
};
/// Each must be within Limits::workgroups.
struct IndirectDispatch {
    uint32_t x{}, y{}, z{};
};

/// A draw is self-contained: nothing carries over from the one before.
struct Draw {
    PipelineHandle pipeline{};
    Groups groups{};
    Bytes constants{}; ///< The shaders' push-constant block, at most 2,048 bytes. Up to 128 are quickest.
    Mesh mesh{};
    uint32_t instances = 1, first_instance = 0;
    BufferSlice indirect{};             ///< Takes the counts from a buffer. Needs Feature::indirect_draws.
    std::optional<Viewport> viewport{}; ///< Both default to the attached level.
    std::optional<Region> scissor{};
    std::array<float, 4> blend_constant{};
    uint8_t stencil_reference = 0;
    std::optional<uint32_t> query{}; ///< An index in the pass's occlusion set. Draws that share one must be adjacent.
};

struct Dispatch {
    ComputePipelineHandle pipeline{};
    Groups groups{};
    Bytes constants{};
    uint32_t x = 1, y = 1, z = 1; ///< Workgroups.
    BufferSlice indirect{};       ///< Takes those from a buffer. Needs Feature::indirect_draws.
};

/// Records draws for `Device::submit`, which returns the first error among them, with that draw's index, from 0.
/// Dropping it draws nothing. Several threads may each record their own pass.
class VERSO_API RenderPass {
public:
    RenderPass(RenderPass&& other) noexcept;
    RenderPass& operator=(RenderPass&& other) noexcept;
    ~RenderPass();

    void draw(const Draw& draw);

private:
    friend class Device;
    RenderPass(Shared<core::DeviceState> device, const PassDesc& desc);

    Shared<core::DeviceState> device_;
    core::PassRecorder* recorder_;
};

} // namespace verso
