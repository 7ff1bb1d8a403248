#pragma once

#include "backends/soft/executor.h"
#include "core/seam/command_stream.h"
#include "raster/task_graph.h"

namespace verso::soft {

/// Runs submissions on the engine's threads while their caller goes on, as a GPU does. Each pass, dispatch and large
/// copy becomes a task, and tasks overlap unless one writes a buffer or a texture that the other uses.
class Background {
public:
    explicit Background(raster::Engine& engine);

    /// One call at a time, for both. After `start`, `close` gives the work so far its serial.
    Result<void> start(const core::Submission& submission);
    void close(core::Serial serial) { graph_.add_milestone(serial); }
    /// Waits for all that has been started.
    Result<void> finish();

    Result<core::Serial> completed();
    void wait(core::Serial serial, std::chrono::nanoseconds timeout) { graph_.wait(serial, timeout); }
    void help(core::Serial serial);

private:
    class Task;
    class Splitter;

    void fail(Error error);

    std::vector<Executor> executors_; ///< One for each seat.
    bool debugs_;                     ///< Passes and dispatches then run alone, so that their messages do not mix.
    /// Every task reads it. A task that must run alone, such as a timestamp, writes it.
    raster::TaskGraph::Users clock_;
    /// Stands for all of the caller's memory, whose registered ranges may overlap.
    raster::TaskGraph::Users callers_memory_;

    std::once_flag failing_;
    std::atomic<bool> failed_ = false; ///< The next two are set before it. Tasks then do nothing.
    Error failure_;
    core::Serial last_before_failure_ = 0;

    raster::TaskGraph graph_;
};

} // namespace verso::soft
