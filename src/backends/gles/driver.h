// The OpenGL ES back end, which is also WebGL2 and a host's own GL context. Core calls its Driver from any thread, but
// GL can be called only where a context is current. So the Driver wraps each call as a Job and hands it to a Context
// (context.h), which knows where that is. Slow jobs that a caller awaits go to a Worker instead (workers.h).
//
// A submission is one job, which the Queue replays through Transfers, Passes and Queries and follows with a fence.
// Progress tells other threads which fences have passed. The base path uses only what WebGL2 has; probe.h finds the
// rest.
#pragma once

#include "backends/gles/queue.h"

#include <thread>

namespace verso::gles {

class Driver : public core::Driver {
public:
    explicit Driver(std::unique_ptr<Context> context) : context_(std::move(context)) {}
    ~Driver() override;
    Result<void> start(const DeviceOptions& options);

    core::NativeResult create(const core::BufferRecord& buffer) override;
    core::NativeResult create(const core::TextureRecord& texture) override;
    core::NativeResult create(const core::SamplerRecord& sampler) override;
    core::NativeResult create(const core::LayoutRecord& layout) override;
    core::NativeResult create(const core::BindingSetRecord& bindings) override;
    core::NativeResult create(const core::PipelineRecord& pipeline) override;
    core::NativeResult create(const core::QuerySetRecord& queries) override;
    core::NativeResult create(const core::StagingRecord& staging) override;
    core::NativeResult create(const core::SurfaceRecord& surface) override;

    Result<std::byte*> map(const core::StagingRecord& staging, uint64_t bytes) override;
    Result<void> submit(const core::Submission& submission) override;
    Result<core::Serial> completed() override;
    void wait(core::Serial serial, std::chrono::nanoseconds timeout) override;
    void drain(core::Serial serial) override;

    DeviceContext& gpu() const { return *gpu_; }

private:
    Result<void> start_in_job(const DeviceOptions& options);
    void report_messages();
    /// Whether any thread but the opening one has made or submitted anything, counting this one.
    bool has_several_callers();
    /// Waits for a job that asks GL something, and gives the worker that ran it, if any. A lost context's answers mean
    /// nothing, so that is an error.
    Result<Worker*> run_checked(const Job& job);
    /// As `run_checked`, for a job that allocates. Its failure does not lose the device.
    Result<Worker*> try_to_allocate(uint64_t bytes, const Job& job);

    /// Waits to learn whether it worked only if the object is large or `doubtful`.
    template <class Object>
    core::NativeResult allocate(std::unique_ptr<Object> object, uint64_t bytes, bool doubtful = false);

    Callback<std::string_view> on_message_;
    /// They outlast the drawing context. Mesa holds on to the last shaders that it drew with, and when the context goes
    /// it hands them back to the one that linked them, whether that is still there or not.
    std::optional<Workers> workers_;
    /// It goes after the jobs that destroy the rest.
    std::unique_ptr<Context> context_;
    Progress progress_;
    std::unique_ptr<DeviceContext> gpu_;
    std::unique_ptr<Queue> queue_;
    std::atomic<core::Serial> submitted_ = 0;
    const std::thread::id opening_thread_ = std::this_thread::get_id();
    std::atomic<bool> has_several_callers_ = false;
};

} // namespace verso::gles
