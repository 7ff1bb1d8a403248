#include "core/recording/commands.h"

#include "core/recording/fitting.h"
#include "core/resources/buffers.h"
#include "core/resources/format_rules.h"
#include "core/resources/queries.h"
#include "core/resources/textures.h"

#include <algorithm>

namespace verso::core {
namespace {

Result<Ref<BufferResource>> indirect_counts(const Factory& factory, const Subject& pipeline, const BufferSlice& slice) {
    VERSO_TRY(require(factory.adapter(), Feature::indirect_draws, pipeline, "an indirect dispatch"));
    VERSO_TRY_ASSIGN(BufferResource * buffer, factory.find<BufferResource>(slice.buffer.id));
    if (!has(buffer->usage, Usage::indirect))
        return refuse(ErrorCode::missing_usage, *buffer, "this dispatch needs it to have Usage::indirect");
    VERSO_TRY(check_range(*buffer, slice.offset, sizeof(IndirectDispatch), 4));
    return Ref(buffer);
}

} // namespace

Result<void> Commands::begin_work() {
    VERSO_TRY(scheduler_.make_room_for_work(0));
    return scheduler_.begin_work();
}

Result<void> Commands::dispatch(const Dispatch& dispatch) {
    VERSO_TRY(require(factory_.adapter(), Feature::compute, {"device"}, "a dispatch"));
    VERSO_TRY_ASSIGN(PipelineResource * pipeline, factory_.find<PipelineResource>(dispatch.pipeline.id));
    if (!pipeline->compute) return refuse(ErrorCode::invalid_argument, *pipeline, "it draws; use it in a pass");
    Ref<BufferResource> counts;
    if (dispatch.indirect.buffer) {
        VERSO_TRY_ASSIGN(counts, indirect_counts(factory_, *pipeline, dispatch.indirect));
    } else if (const uint32_t most = factory_.adapter().limits.workgroups;
               std::max({dispatch.x, dispatch.y, dispatch.z}) > most) {
        return refuse(ErrorCode::limit_exceeded, *pipeline,
                      "{}x{}x{} workgroups are past the limit of {} along an axis; split the dispatch", dispatch.x,
                      dispatch.y, dispatch.z, most);
    }
    if (!constants_fit(pipeline->constants_bytes, dispatch.constants))
        return wrong_constants(*pipeline, dispatch.constants.size());

    BoundSets sets{};
    std::array<Ref<GroupResource>, max_groups> held_groups;
    for (uint32_t set = 0; set < max_groups; ++set) {
        if (pipeline->layouts[set]->entries.empty()) continue;
        if (!dispatch.groups[set]) return missing_group(*pipeline, set);
        VERSO_TRY_ASSIGN(GroupResource * group, factory_.find<GroupResource>(dispatch.groups[set].id));
        held_groups[set] = Ref(group);
        VERSO_TRY_ASSIGN(sets[set], fit(factory_, *group, *pipeline, set));
    }
    VERSO_TRY(check_together(factory_.adapter(), *pipeline, sets));

    const Ref held_pipeline(pipeline);
    VERSO_TRY(begin_work());
    const auto encode = [&](const auto& command) {
        return encoder_.dispatch(*pipeline, sets, dispatch.constants, command);
    };
    VERSO_TRY(counts ? encode(command::DispatchIndirect{counts.get(), dispatch.indirect.offset})
                     : encode(command::Dispatch{dispatch.x, dispatch.y, dispatch.z}));
    scheduler_.end_work();
    return {};
}

Result<void> Commands::write_timestamp(const QuerySetHandle& handle, uint32_t index) {
    VERSO_TRY_ASSIGN(QuerySetResource * set, factory_.find<QuerySetResource>(handle.id));
    if (set->type != QueryType::timestamp)
        return refuse(ErrorCode::invalid_argument, *set,
                      "it holds occlusion queries; make one of QueryType::timestamp");
    VERSO_TRY(check_queries(*set, index, 1));
    const Ref held(set);
    VERSO_TRY(begin_work());
    set->written[index] = true;
    encoder_.push(command::ResetQueries{set, index, 1});
    encoder_.push(command::WriteTimestamp{set, index});
    scheduler_.end_work();
    return {};
}

Result<void> Commands::present(const SurfaceHandle& surface_handle, const TextureHandle& texture_handle) {
    VERSO_TRY_ASSIGN(SurfaceResource * surface, factory_.find<SurfaceResource>(surface_handle.id));
    VERSO_TRY_ASSIGN(TextureResource * texture, factory_.find<TextureResource>(texture_handle.id));
    VERSO_TRY_ASSIGN(const TextureArea area, area_of(*texture, {}));
    if (texture->info.type != TextureType::flat)
        return refuse(ErrorCode::not_2d_texture, *texture, "only a 2D texture can be shown; copy a layer into one");
    if (!is_four_bytes_of_color(texture->info.format))
        return refuse(ErrorCode::invalid_argument, *texture, "{} cannot be shown; draw it into RGBA8 or BGRA8",
                      name_of(texture->info.format));

    const Ref<Resource> held_surface(surface), held_texture(texture);
    VERSO_TRY(scheduler_.make_room_for_work(0));
    // The thread that presents is the one that keeps pace with the display.
    const Scheduler::Turn turn(scheduler_);
    VERSO_TRY(scheduler_.begin_work());
    encoder_.present(*surface, area);
    scheduler_.advance();
    return connection_.check_usable();
}

} // namespace verso::core
