#include "raster/worker_pool.h"

#include "raster/geometry/scratch.h"
#include "raster/memory.h"
#include "raster/tiles/scratch.h"

namespace verso::raster {
namespace {

bool may_continue(Batch& batch, bool first) {
    auto& worker = static_cast<Worker&>(batch);
    return worker.watchdog->may_continue(worker.watched_run, first);
}

/// Its pages are not touched until they are used.
template <class T>
std::shared_ptr<T> allocate_scratch() {
    static_assert(std::is_trivial_v<T>);
    return std::reinterpret_pointer_cast<T>(allocate_zeroed(sizeof(T)));
}

} // namespace

WorkerPool::WorkerPool(InstructionSet set, uint32_t threads, std::chrono::milliseconds shader_timeout,
                       Debugger* debugger)
    : kernels_(kernels_for(set)), debugger_(debugger), watchdog_(shader_timeout), threads_(threads) {
    while (workers_.size() < size()) {
        Worker& worker = *workers_.emplace_back(std::make_unique<Worker>());
        worker.may_continue = may_continue;
        worker.watchdog = &watchdog_;
        worker.geometry = allocate_scratch<GeometryScratch>();
        worker.tile = allocate_scratch<TileScratch>();
        if (debugger == nullptr) continue;
        for (const uint32_t slot : {jit::print_log, jit::fault_log}) {
            worker.logs[slot].resize(jit::log_words);
            const MutableBytes bytes = mutable_bytes_of(worker.logs[slot]);
            worker.log_descriptors[slot] = {bytes.data(), uint32_t(bytes.size())};
        }
        worker.log = worker.log_descriptors.data();
    }
}

Worker& WorkerPool::worker_with_room(uint32_t seat_number, size_t shader_scratch_bytes) {
    Worker& worker = *workers_[seat_number];
    if (shader_scratch_bytes > worker.shader_scratch_bytes) {
        worker.shader_scratch = allocate_zeroed(shader_scratch_bytes);
        worker.scratch = worker.shader_scratch.get();
        worker.shader_scratch_bytes = shader_scratch_bytes;
    }
    return worker;
}

} // namespace verso::raster
