#include "raster/pass_renderer.h"

#include "raster/spills.h"

#include <mutex>

namespace verso::raster {
namespace {

/// From the first draw that must run in order to the last, or empty at the end of the band.
DrawRange ordered_draws_of(const Pass& pass, const Band& band) {
    DrawRange range{band.end_draw, band.end_draw};
    for (uint32_t draw = band.first_draw; draw < band.end_draw; ++draw)
        if (pass.state_of(draw).pipeline->is_ordered) range = {std::min(range.first, draw), draw + 1, true};
    return range;
}

} // namespace

void PassRenderer::render(PassInHand& work, const Band& band, ThreadTeam::Seat seat) {
    band_ = band;
    seat_ = seat;
    const DrawRange ordered = ordered_draws_of(work.pass, band);
    if (band.first_draw == band.end_draw) render_range(work, ordered);
    for (const DrawRange range :
         {DrawRange{band.first_draw, ordered.first}, ordered, DrawRange{ordered.end, band.end_draw}})
        if (range.first != range.end) render_range(work, range);
}

void PassRenderer::render_range(PassInHand& work, DrawRange range) {
    Pass& pass = work.pass;
    // More than so many may join in, when the other bands are done.
    const uint32_t threads = range.ordered ? 1 : divide_up(workers_.size(), work.bands_at_once);
    JobPlanner planner(pass, range.first, range.end, threads);
    Wave wave{.first = range.first == band_.first_draw, .ordered = range.ordered};
    do {
        arena_.clear(work.bands_at_once);
        bin(pass, planner, range.ordered || planner.is_one_job() ? 1 : workers_.size());
        wave.last = planner.done() && range.end == band_.end_draw;
        if (!wave.last) std::call_once(work.spilling, [&] { give_memory_to_transients(pass); });
        tiles_.fill(band_.region, runs_of_jobs_, threads);
        draw_tiles(pass, wave);
        wave.first = false;
    } while (!planner.done() && !workers_.watchdog().expired());
}

/// Takes jobs in order, until there are none or the bins are full.
void PassRenderer::bin(const Pass& pass, JobPlanner& planner, uint32_t threads) {
    jobs_.clear();
    for (JobBins& bins : bins_) {
        bins.runs.clear();
        bins.cursor = {};
        bins.top = band_.region.y;
    }

    std::mutex mutex;
    workers_.for_each(seat_, threads, 1, pass.shader_scratch_bytes, [&](size_t index, Worker& worker) {
        JobBins& bins = bins_[index];
        std::unique_lock lock(mutex);
        while (!planner.done() && !arena_.over_budget() && !workers_.watchdog().expired()) {
            const size_t job = jobs_.size();
            jobs_.push_back({&bins, bins.runs.size(), bins.runs.size()});
            planner.next_job(bins.pieces);
            lock.unlock();
            workers_.kernels().bin_job(worker, pass, arena_, bins);
            workers_.collect_log(worker);
            lock.lock();
            jobs_[job].end_run = bins.runs.size();
        }
    });
    runs_of_jobs_.clear();
    for (const DoneJob& job : jobs_)
        runs_of_jobs_.push_back(std::span(job.bins->runs).subspan(job.first_run, job.end_run - job.first_run));
}

void PassRenderer::draw_tiles(const Pass& pass, Wave wave) {
    const Kernels& kernels = workers_.kernels();
    if (!tiles_.has_triangles() && only_clears(pass, wave)) {
        if (std::ranges::none_of(pass.attachments, [&](const Attachment& one) { return wave.clears(one); })) return;
        // Memory is fastest in whole rows.
        const Region band = band_.region;
        return workers_.for_each(seat_, divide_up(band.height, tile_side), 1, 0, [&](size_t row, Worker&) {
            kernels.clear(pass, wave, overlap(band, {0, band.y + uint32_t(row) * tile_side, band.width, tile_side}));
        });
    }
    const auto draw_tile = [&](size_t index, Worker& worker) {
        const auto [region, runs] = tiles_[index];
        if (region.height == 0) return;
        if (runs.empty() && only_clears(pass, wave))
            kernels.clear(pass, wave, region);
        else
            kernels.draw_tile(worker, pass, arena_.rows(), wave, region, runs);
    };
    workers_.for_each(seat_, tiles_.size(), wave.ordered ? tiles_.size() : 1, pass.shader_scratch_bytes, draw_tile);
}

} // namespace verso::raster
