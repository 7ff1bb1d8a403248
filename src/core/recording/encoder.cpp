#include "core/recording/encoder.h"

#include <algorithm>

namespace verso::core {

void Encoder::upload(const command::UploadBuffer& upload) {
    tracker_.copy_into(resource_of(upload.buffer), upload.offset, upload.size);
    commit_and_push(upload);
}

void Encoder::upload(const command::UploadTexture& upload, const TextureArea& written) {
    use(written, Access::copy_target, true);
    commit_and_push(upload);
}

void Encoder::zero(const command::ZeroBuffer& zero) {
    tracker_.copy_into(resource_of(zero.buffer), zero.offset, zero.size);
    commit_and_push(zero);
}

void Encoder::copy(const command::CopyBuffer& copy) {
    use(resource_of(copy.from), Access::copy_source);
    tracker_.copy_into(resource_of(copy.to), copy.to_offset, copy.size);
    commit_and_push(copy);
}

void Encoder::copy(const TextureArea& from, const TextureArea& to) {
    use(from, Access::copy_source);
    use(to, Access::copy_target, true);
    commit_and_push(command::CopyTexture{from, to});
}

void Encoder::copy(const BufferRows& from, const TextureArea& to) {
    use(*from.buffer, Access::copy_source);
    use(to, Access::copy_target, true);
    commit_and_push(command::CopyBufferToTexture{from.buffer, from.offset, from.stride, to});
}

void Encoder::copy(const TextureArea& from, const BufferRows& to) {
    use(from, Access::copy_source);
    tracker_.copy_into(*to.buffer, to.offset, span_of(from, to.stride));
    commit_and_push(command::CopyTextureToBuffer{from, to.buffer, to.offset, to.stride});
}

void Encoder::download(const command::DownloadBuffer& download) {
    use(resource_of(download.buffer), Access::copy_source);
    commit_and_push(download);
}

void Encoder::download(const command::DownloadTexture& download) {
    use(download.from, Access::copy_source);
    commit_and_push(download);
}

void Encoder::use_all(const BoundSets& sets) {
    for (const BindingSetRecord* bindings : sets)
        if (bindings) use(*bindings);
}

Result<void> Encoder::commit_uses(const PipelineResource& pipeline, const BoundSets& sets) {
    use_all(sets);
    VERSO_TRY(check(pipeline));
    commit();
    return {};
}

/// The constants of one dispatch or draw come before it, outside any pass.
void Encoder::load_constants(const PipelineResource& pipeline, Bytes constants) {
    if (pipeline.constants_bytes == 0) return;
    std::array<std::byte, max_constants_bytes> room;
    const std::span block(room.data(), bundle::readable_constants(pipeline.constants_bytes));
    std::ranges::fill(block, std::byte());
    std::copy_n(constants.begin(), std::min(constants.size(), block.size()), block.begin());
    push(command::LoadConstants{keep(block)});
}

void Encoder::set_state(const PipelineResource& pipeline, const BoundSets& sets) {
    push(command::SetPipeline{&pipeline});
    for (uint32_t set = 0; set < max_groups; ++set)
        if (sets[set]) push(command::SetBindings{set, sets[set]});
    if (pipeline.constants_bytes != 0) push(command::SetConstants{0});
}

Result<void> Encoder::dispatch(const PipelineResource& pipeline, const BoundSets& sets, Bytes constants,
                               const command::Dispatch& workgroups) {
    VERSO_TRY(commit_uses(pipeline, sets));
    if (workgroups.x == 0 || workgroups.y == 0 || workgroups.z == 0) return {};
    load_constants(pipeline, constants);
    set_state(pipeline, sets);
    push(workgroups);
    return {};
}

Result<void> Encoder::dispatch(const PipelineResource& pipeline, const BoundSets& sets, Bytes constants,
                               const command::DispatchIndirect& counts) {
    use(resource_of(counts.buffer), Access::indirect);
    VERSO_TRY(commit_uses(pipeline, sets));
    load_constants(pipeline, constants);
    set_state(pipeline, sets);
    push(counts);
    return {};
}

void Encoder::cover(const TextureArea& corner, const PipelineResource& pipeline, const BoundSets& sets,
                    Bytes constants) {
    use(corner, Access::attachment);
    use_all(sets);
    commit();
    load_constants(pipeline, constants);
    push(command::BeginPass{
        .color = {{.target = {corner.texture, Format::rgba8}}}, .size = corner.texture->info.size, .label = "pack"});
    set_state(pipeline, sets);
    push(command::SetViewport{{corner.region}});
    push(command::SetScissor{corner.region});
    push(command::SetBlendConstant{});
    push(command::SetStencilReference{});
    push(command::Draw{.count = 3, .instances = 1});
    push(command::EndPass{});
}

void Encoder::present(const SurfaceRecord& surface, const TextureArea& shown) {
    use(shown, Access::copy_source);
    commit();
    queue_.present(surface, *shown.texture);
}

} // namespace verso::core
