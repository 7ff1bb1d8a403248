#pragma once

#include "backends/soft/kernels.h"

#include <verso/base/thread_pool.h>
#include <verso/core/options.h>

namespace verso::soft {

/// A device's threads, each with its Worker, and the kernels that they run.
class Crew {
public:
    Crew(InstructionSet set, const DeviceOptions& options);

    const Kernels& kernels() const { return kernels_; }
    ThreadPool& pool() { return pool_; }
    uint32_t size() const { return pool_.size(); }
    Worker& worker(uint32_t thread) { return *workers_[thread]; }

    /// Calls `body(index, worker)` in parallel, and stops early once a shader has run for too long.
    template <class Body>
    void for_each(size_t count, const Body& body) {
        pool_.for_each(count, [&](size_t index, uint32_t thread) {
            if (!hung()) body(index, *workers_[thread]);
        });
    }

    /// The routine's best code so far, for which every worker now has room.
    Result<ShaderFunction> prepare(Routine& routine);

    bool hung() const { return watchdog_.expired.load(std::memory_order_relaxed); }
    std::chrono::milliseconds time_limit() const { return watchdog_.limit; }

private:
    const Kernels& kernels_;
    Watchdog watchdog_;
    std::vector<std::unique_ptr<Worker>> workers_;
    size_t shader_scratch_bytes_ = 0;
    ThreadPool pool_;
};

} // namespace verso::soft
