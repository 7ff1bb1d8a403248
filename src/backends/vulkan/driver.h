// The Vulkan back end. Core calls its Driver, which translates and decides nothing: barriers arrive as commands, and
// every record is valid and outlives its work.
//
// An Instance finds PhysicalDevices, and a LogicalDevice is one that has been started. Resources take parts of shared
// memory blocks from the Allocator. The Encoder turns a submission into a command buffer, and a Queue runs it and
// counts it on a timeline semaphore. That is the graphics queue. If the submission has detached downloads and the
// device has a transfer queue, they cross the bus there afterwards, while the graphics queue goes on to the next frame.
//
// Only `submit` uses the Encoder, and it runs on one thread at a time. All else that threads share has a small lock of
// its own, which is never held while the driver compiles or allocates memory.
#pragma once

#include "backends/vulkan/encoder.h"
#include "backends/vulkan/memory.h"
#include "backends/vulkan/queue.h"

namespace verso::vulkan {

class Driver : public core::Driver {
public:
    static Result<std::unique_ptr<core::Driver>> start(std::unique_ptr<LogicalDevice> gpu);

    explicit Driver(std::unique_ptr<LogicalDevice> gpu);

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

    const LogicalDevice& gpu() const { return *gpu_; }

private:
    Result<void> send(const core::Submission& submission);
    Result<void> submit_and_present(const core::Submission& submission, VkCommandBuffer commands, uint64_t number);

    std::unique_ptr<LogicalDevice> gpu_;
    Allocator allocator_;
    std::unique_ptr<ScissorTable> scissor_table_; ///< Only for a driver that needs the patch.
    LongConstants long_constants_;
    Encoder encoder_;
    std::unique_ptr<Queue> graphics_, transfer_;
    /// A serial less this is its number on the timelines, which may not leap by more than 2^31.
    std::atomic<core::Serial> serial_base_ = 0;
    /// The last number that has gone to every queue that has a part in it.
    std::atomic<uint64_t> last_sent_ = 0;
};

} // namespace verso::vulkan
