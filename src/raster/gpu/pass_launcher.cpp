#include "raster/gpu/pass_launcher.h"

#include "raster/spills.h"

namespace verso::raster::gpu {
namespace {

/// A step of one packet that reaches fewer is not worth a launch for its tree.
constexpr uint32_t least_patches_for_a_tree = 1024;
/// Bounds the list of visible quads, to 192 MiB. Larger steps are shaded in bands.
constexpr uint32_t max_listed_samples = 1 << 24;

Surface surface_of(const TexelRows& rows, const TexelLayout& layout) {
    return {rows.texels, uint32_t(rows.row_stride / layout.bytes), uint32_t(rows.sample_stride / layout.bytes)};
}

SurfaceJob surface_job(const Pass& pass, const Attachment& attachment) {
    return {surface_of(attachment.memory, attachment.layout),
            surface_of(attachment.resolve, attachment.layout),
            pass.size,
            pass.samples,
            attachment.layout,
            attachment.clear.value_or(std::array<uint32_t, 4>{})};
}

Region patches_in(Region pixels) {
    const uint32_t left = pixels.x / patch_width, top = pixels.y / patch_height;
    return {left, top, divide_up(pixels.x + pixels.width, patch_width) - left,
            divide_up(pixels.y + pixels.height, patch_height) - top};
}

/// Depth needs no memory if it is cleared, decides one opaque step, and is dropped.
const Attachment* fleeting_depth(const Pass& pass, std::span<const Step> steps) {
    if (steps.size() != 1 || steps[0].method == Method::in_order) return nullptr;
    const Attachment& depth = pass.attachments[pass.attachments.size() - (info_of(pass.depth_format).stencil ? 2 : 1)];
    return depth.clear && !depth.keep ? &depth : nullptr;
}

/// Moves the job on to the next batch of its step.
void advance(DrawJob& job, const Step::Batch& batch) {
    job.first_draw = std::exchange(job.end_draw, job.end_draw + uint32_t(batch.pieces.size()));
    job.first_slot = std::exchange(job.end_slot, job.end_slot + batch.packets);
    job.patches = patches_in(batch.bounds);
    job.has_queries = batch.has_queries;
}

} // namespace

template <class T>
T* PassLauncher::reserve(Scratch& scratch, size_t count) {
    if (count * sizeof(T) > scratch.size) {
        scratch = {scratch.byte};
        scratch = {scratch.byte, count * sizeof(T), card_.allocate(count * sizeof(T), scratch.byte)};
    }
    return reinterpret_cast<T*>(scratch.memory.get());
}

void PassLauncher::launch(Pass& pass, std::span<const Step> steps) {
    give_memory_to_transients(pass);
    for (const Step& step : steps)
        for (const Step::Batch& batch : step.batches) batch.module->load(card_);
    DrawJob pass_job = job_for(pass);
    const Attachment* fleeting = fleeting_depth(pass, steps);
    if (fleeting != nullptr) {
        pass_job.depth = {};
        pass_job.visibility.cleared_depth = std::bit_cast<float>(fleeting->clear->front());
    }
    TableWriter writer(card_, outbox_, pass.constants);
    std::vector<const Draw*> draws;
    draws.reserve(steps.size());
    for (const Step& step : steps) draws.push_back(writer.draws(pass, step));
    outbox_.send();

    clear(pass, fleeting);
    for (size_t index = 0; index < steps.size(); ++index) {
        const Step& step = steps[index];
        DrawJob job = pass_job;
        job.table.draws = draws[index];
        job.clipped = clip_table(step);
        list_packets(job.table, step);
        step.method == Method::in_order ? draw_in_order(job, step.batches[0]) : draw_opaque(job, pass, step);
    }
    resolve(pass);
    outbox_.close();
    pass.spills.clear();
}

/// What all of a pass's jobs have in common.
DrawJob PassLauncher::job_for(const Pass& pass) {
    ShortList<Surface, max_color_attachments + 2> surfaces;
    for (const Attachment& attachment : pass.attachments)
        surfaces.push_back(surface_of(attachment.memory, attachment.layout));
    DrawJob job{.colors = outbox_.add<Surface>(surfaces), .watch = watch_};
    size_t end = surfaces.size();
    if (pass.depth_format == Format::none) return job;
    if (info_of(pass.depth_format).stencil) job.stencil = surfaces[--end];
    job.depth = surfaces[--end];
    return job;
}

void PassLauncher::clear(const Pass& pass, const Attachment* spared) const {
    const uint32_t texels = pass.size.width * pass.size.height * pass.samples;
    for (const Attachment& attachment : pass.attachments)
        if (attachment.clear && &attachment != spared)
            card_.launch(kernels_.clear_surface,
                         grid_of_warps(divide_up(texels, SurfaceJob::cleared_by_thread * warp_threads)),
                         surface_job(pass, attachment));
}

void PassLauncher::resolve(const Pass& pass) const {
    for (const Attachment& attachment : pass.attachments)
        if (attachment.resolve.texels != nullptr)
            card_.launch(kernels_.resolve_surface, grid_of_threads(pass.size.width * pass.size.height),
                         surface_job(pass, attachment));
}

void PassLauncher::list_packets(DrawTable& table, const Step& step) {
    bool has_strips = false;
    for (const Step::Batch& batch : step.batches) {
        table.draw_count += uint32_t(batch.pieces.size());
        has_strips |= batch.pipeline->fixed.topology == Topology::triangle_strip;
    }
    table.packet_count = step.packets;
    if (has_strips) card_.launch(kernels_.find_odd_triangles, grid_of_warps(table.draw_count), table);
    if (table.draw_count == 1) return;
    table.by_packet = reserve<uint32_t>(lists_, 2 * std::bit_ceil<size_t>(step.packets));
    table.by_slot = table.by_packet + step.packets;
    card_.launch(kernels_.list_packets, grid_of_threads(step.packets), table);
}

ClipTable PassLauncher::clip_table(const Step& step) {
    const auto size =
        uint32_t(std::min<size_t>(std::bit_ceil<size_t>(step.packets) * packet_primitives * 4, ClipTable::max_size));
    return {reserve<ClipBytes>(clipped_, size), ++steps_, size};
}

void PassLauncher::draw_in_order(DrawJob job, const Step::Batch& batch) {
    const Module& module = *batch.module;
    advance(job, batch);
    if (const uint32_t packets = job.table.packet_count;
        packets > 1 || job.patches.width * job.patches.height >= least_patches_for_a_tree) {
        job.kept = reserve<KeptBytes>(kept_, std::bit_ceil<size_t>(packets) * packet_primitives);
        auto& [boxes, counts] = job.tree;
        counts[0] = packets * packet_primitives;
        boxes[0] = reserve<PackedBox>(boxes_, std::bit_ceil<size_t>(packets) * (packet_primitives + BoxTree::levels));
        for (uint32_t level = 1; level < BoxTree::levels; ++level) {
            counts[level] = divide_up(counts[level - 1], warp_threads);
            boxes[level] = boxes[level - 1] + counts[level - 1];
        }
        card_.launch(module[Pipeline::geometry], grid_of_warps(packets), job);
        // A level is never consulted if one warp can take all of the level below.
        for (uint32_t level = 1; level + 1 < BoxTree::levels && counts[level] > warp_threads; ++level)
            card_.launch(kernels_.merge_boxes, grid_of_threads(counts[level]),
                         MergeJob{boxes[level], boxes[level + 1], counts[level]});
    }
    card_.launch(module[Pipeline::fragments], grid_of_warps(job.patches.width, job.patches.height), job);
}

void PassLauncher::draw_opaque(DrawJob job, const Pass& pass, const Step& step) {
    const Region all = patches_in(whole(pass.size));
    const size_t patches = size_t(all.width) * all.height;
    const uint32_t row_samples = all.width * patch_pixels * pass.samples;
    const uint32_t band_rows = std::min(max_listed_samples / row_samples, all.height);
    const uint32_t quads_in_list =
        divide_up(band_rows * all.width, Visibility::quad_lists) * patch_pixels * pass.samples;
    job.visibility = {.keys = reserve<uint64_t>(keys_, size_t(all.height) * row_samples),
                      .touched = reserve<uint8_t>(touched_, patches * Visibility::max_batches),
                      .patch_columns = all.width,
                      .deferred = reserve<DeferredSquare>(deferred_, Visibility::max_deferred),
                      .quads = reserve<VisibleQuad>(quads_, size_t(quads_in_list) * Visibility::quad_lists),
                      .quads_in_list = quads_in_list,
                      .cleared_depth = job.visibility.cleared_depth};
    // Each list that is made has a count of its own, so that one fill clears them all.
    const size_t lists = step.batches.size() * (1 + divide_up(all.height, band_rows) * Visibility::quad_lists);
    auto* next_count = reserve<ListCount>(counts_, lists);
    card_.fill(counts_.memory.get(), lists * sizeof(ListCount), 0);

    const auto for_each_batch = [&](const auto& launch) {
        DrawJob own = job;
        for (const Step::Batch& batch : step.batches) {
            advance(own, batch);
            launch(batch, own);
            ++own.visibility.batch;
        }
    };
    for_each_batch([&](const Step::Batch& batch, DrawJob own) {
        own.visibility.counts = next_count++;
        card_.launch((*batch.module)[Pipeline::geometry], grid_of_warps(own.end_slot - own.first_slot), own);
        own.takes_deferred = true;
        card_.launch((*batch.module)[Pipeline::geometry], batch.module->whole_card(Pipeline::geometry), own);
    });
    for_each_batch([&](const Step::Batch& batch, DrawJob own) {
        Region& band = own.patches;
        for (const uint32_t end = band.y + band.height; band.y < end; band.y += band_rows) {
            band.height = std::min(band_rows, end - band.y);
            own.visibility.counts = std::exchange(next_count, next_count + Visibility::quad_lists);
            Grid grid = grid_of_warps(band.width, band.height);
            grid.shared_bytes = block_warps * patch_pixels * pass.samples * uint32_t(sizeof(CoveredQuad));
            card_.launch((*batch.module)[Pipeline::listing], grid, own);
            if (batch.pipeline->shades_fragments)
                card_.launch((*batch.module)[Pipeline::fragments],
                             batch.module->whole_card(Pipeline::fragments, Visibility::quad_lists), own);
        }
    });
}

} // namespace verso::raster::gpu
