#include <verso/kit/overlay.h>

#include "base/fail.h"
#include "overlay_shaders.h"
#include "overlay_shaders_types.h"

#include <algorithm>
#include <bit>

namespace verso {
namespace {

namespace overlay_frag = kit::overlay_shaders_types::overlay_frag;

bool holds_light(Format format) {
    return info_of(format).encoding == Encoding::srgb || info_of(format).encoding == Encoding::floating;
}

Region clipped(const Region& region, Size size) {
    const uint32_t x = std::min(region.x, size.width), y = std::min(region.y, size.height);
    return {x, y, std::min(region.width, size.width - x), std::min(region.height, size.height - y)};
}

} // namespace

// Writes take their turn in the queue, so one buffer serves frames that are still on their way.
Result<void> Overlay::GrowingBuffer::fill(Device& device, Usage usage, Bytes contents) {
    if (contents.size() > size) {
        const uint64_t room = std::bit_ceil(contents.size());
        VERSO_TRY_ASSIGN(buffer, device.create_buffer({.size = room, .usage = usage, .label = "overlay"}));
        size = room;
    }
    return device.write_buffer(buffer, 0, contents);
}

Result<PipelineHandle> Overlay::pipeline_for(const TextureInfo& target) {
    for (const TargetPipeline& made : pipelines_)
        if (made.format == target.format && made.samples == target.samples) return made.pipeline.handle();

    PipelineDesc desc{.vertex_buffers = {{.stride = sizeof(OverlayVertex),
                                          .attributes = {{0, VertexFormat::float32x2, offsetof(OverlayVertex, x)},
                                                         {1, VertexFormat::float32x2, offsetof(OverlayVertex, u)},
                                                         {2, VertexFormat::unorm8x4, offsetof(OverlayVertex, color)}}}},
                      .color = {{.format = target.format, .blend = blend_over}},
                      .samples = target.samples,
                      .specialization = {{overlay_frag::constant_id::target_holds_light, holds_light(target.format)}},
                      .label = "overlay"};
    VERSO_TRY_ASSIGN(desc.vertex, kit::overlay_shaders().shader("overlay.vert"));
    VERSO_TRY_ASSIGN(desc.fragment, kit::overlay_shaders().shader("overlay.frag"));
    VERSO_TRY_ASSIGN(Pipeline pipeline, device_->create_pipeline(desc));
    return pipelines_.emplace_back(TargetPipeline{target.format, target.samples, std::move(pipeline)})
        .pipeline.handle();
}

Result<GroupHandle> Overlay::group_for(const TextureHandle& texture, std::vector<TextureGroup>& last_frames) {
    const auto has_texture = [&](const TextureGroup& made) {
        return made.texture.id == texture.id && made.texture.format() == texture.format();
    };
    if (const auto found = std::ranges::find_if(groups_, has_texture); found != groups_.end())
        return found->group.handle();
    if (const auto found = std::ranges::find_if(last_frames, has_texture); found != last_frames.end())
        return groups_.emplace_back(std::move(*found)).group.handle();

    if (!sampler_) {
        VERSO_TRY_ASSIGN(sampler_, device_->create_sampler({.label = "overlay"}));
    }
    VERSO_TRY_ASSIGN(Group group, device_->create_group(
                                      {.bindings = {{.texture = texture, .sampler = sampler_}}, .label = "overlay"}));
    return groups_.emplace_back(TextureGroup{texture, std::move(group)}).group.handle();
}

Result<void> Overlay::draw(const TextureHandle& target, const OverlayFrame& frame) {
    if (!target) return fail(ErrorCode::stale_handle, "An overlay was given an empty target: create the texture first");
    std::vector<TextureGroup> last_frames = std::exchange(groups_, {});
    if (frame.vertices.empty() || frame.indices.empty()) return {};
    VERSO_TRY_ASSIGN(const PipelineHandle pipeline, pipeline_for(target.info));
    VERSO_TRY(vertices_.fill(*device_, Usage::vertex, bytes_of(frame.vertices)));
    VERSO_TRY(indices_.fill(*device_, Usage::index, bytes_of(frame.indices)));

    const Size size = target.size();
    RenderPass pass = device_->begin_pass({.color = {{.texture = target}}, .label = "overlay"});
    for (const OverlayDraw& draw : frame.draws) {
        if (uint64_t(draw.first) + draw.count > frame.indices.size())
            return fail(ErrorCode::bad_range, "An overlay's draw takes {} indices from {}, of {}: take fewer",
                        draw.count, draw.first, frame.indices.size());
        VERSO_TRY_ASSIGN(const GroupHandle group, group_for(draw.texture, last_frames));
        const overlay_frag::OverlayConstants constants{.target_size = {float(size.width), float(size.height)},
                                                       .texture_holds_light = holds_light(draw.texture.format())};
        pass.draw({.pipeline = pipeline,
                   .groups = {group},
                   .constants = bytes_of(constants),
                   .mesh = {.vertices = {vertices_.buffer},
                            .indices = indices_.buffer,
                            .count = draw.count,
                            .first = draw.first},
                   .scissor = clipped(draw.clip, size)});
    }
    return device_->submit(std::move(pass));
}

} // namespace verso
