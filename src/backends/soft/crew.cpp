#include "backends/soft/crew.h"

#include "backends/soft/memory.h"

namespace verso::soft {
namespace {

bool may_continue(Batch& batch, bool first) {
    auto& worker = static_cast<Worker&>(batch);
    const auto now = std::chrono::steady_clock::now();
    if (first) worker.watched_since = now;
    if (now - worker.watched_since > worker.watchdog->limit) worker.watchdog->expired = true;
    return !worker.watchdog->expired;
}

/// Its pages are not touched until they are used.
template <class T>
std::shared_ptr<T> allocate_scratch() {
    static_assert(std::is_trivial_v<T>);
    return std::reinterpret_pointer_cast<T>(allocate_zeroed(sizeof(T)));
}

} // namespace

Crew::Crew(InstructionSet set, const DeviceOptions& options)
    : kernels_(kernels_for(set)), watchdog_{options.shader_timeout}, pool_(options.threads) {
    while (workers_.size() < pool_.size()) {
        Worker& worker = *workers_.emplace_back(std::make_unique<Worker>());
        worker.call_image = kernels_.call_image;
        worker.may_continue = may_continue;
        worker.watchdog = &watchdog_;
        worker.geometry = allocate_scratch<GeometryScratch>();
        worker.tile = allocate_scratch<TileScratch>();
    }
}

Result<ShaderFunction> Crew::prepare(Routine& routine) {
    Result<ShaderFunction> function = routine.function();
    if (routine.scratch_bytes() > shader_scratch_bytes_) {
        for (const std::unique_ptr<Worker>& worker : workers_) {
            worker->shader_scratch = allocate_zeroed(routine.scratch_bytes());
            worker->scratch = worker->shader_scratch.get();
        }
        shader_scratch_bytes_ = routine.scratch_bytes();
    }
    return function;
}

} // namespace verso::soft
