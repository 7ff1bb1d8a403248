#pragma once

#include "base/ranges.h"
#include "base/thread_team.h"
#include "raster/debugger.h"
#include "raster/kernels.h"

namespace verso::raster {

/// An engine's threads, a Worker for each of their seats, and the kernels that they run.
class WorkerPool {
public:
    WorkerPool(InstructionSet set, uint32_t threads, std::chrono::milliseconds shader_timeout, Debugger* debugger);

    const Kernels& kernels() const { return kernels_; }
    const Watchdog& watchdog() const { return watchdog_; }
    ThreadTeam& threads() { return threads_; }
    uint32_t size() const { return threads_.size(); }

    /// Calls `body(index, worker)` for each index below `count`, with workers that have this much room for their
    /// shaders. A thread takes `at_once` indices in a row. It stops early once a shader has run for too long.
    template <class Body>
    void for_each(ThreadTeam::Seat seat, size_t count, size_t at_once, size_t shader_scratch_bytes, const Body& body) {
        seat.for_each(divide_up(count, at_once), [&](size_t share, uint32_t seat_number) {
            Worker& worker = worker_with_room(seat_number, shader_scratch_bytes);
            const size_t end = std::min(count, (share + 1) * at_once);
            for (size_t index = share * at_once; index < end && !watchdog_.expired(); ++index) {
                body(index, worker);
                collect_log(worker);
            }
        });
    }

    /// `for_each` does this after each index. A body that runs very many shaders does it more often.
    void collect_log(Worker& worker) {
        if (debugger_ != nullptr) debugger_->collect(worker.logs[jit::print_log], worker.logs[jit::fault_log]);
    }

private:
    Worker& worker_with_room(uint32_t seat_number, size_t shader_scratch_bytes);

    const Kernels& kernels_;
    Debugger* debugger_;
    Watchdog watchdog_;
    std::vector<std::unique_ptr<Worker>> workers_;
    ThreadTeam threads_;
};

} // namespace verso::raster
