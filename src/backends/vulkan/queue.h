#pragma once

#include "backends/vulkan/logical_device.h"

#include <atomic>
#include <mutex>

namespace verso::vulkan {

/// A VkQueue with its timeline semaphore, and a ring of command buffers that grows rather than wait for the GPU.
///
/// Both queues number their work by submission, from 1. The transfer queue takes part in only some, so its timeline
/// skips values. `begin`, `submit` and `drain` come one at a time; the rest may run beside them, on any thread.
class Queue {
public:
    static Result<std::unique_ptr<Queue>> create(const LogicalDevice& gpu, VkQueue queue, uint32_t family);

    Queue(const LogicalDevice& gpu, VkQueue queue, uint32_t family, Object<VkSemaphore> timeline)
        : gpu_(gpu), queue_(queue), family_(family), timeline_(std::move(timeline)) {}
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    ~Queue() { drain(); }

    Result<VkCommandBuffer> begin();
    /// Submits what `begin` opened. Its copies wait for `awaited`: a binary semaphore, or another queue's timeline at
    /// `number`. `signaled` is a binary semaphore to signal as well.
    Result<void> submit(uint64_t number, VkSemaphore awaited = VK_NULL_HANDLE, VkSemaphore signaled = VK_NULL_HANDLE);
    VkSemaphore timeline() const { return timeline_; }

    /// The last number whose work here has ended, well or not.
    Result<uint64_t> reached() const;
    /// As `reached`, once the driver has confirmed that the work was not lost.
    Result<uint64_t> finished();
    /// What `reached` gave at the last `begin`.
    uint64_t last_seen_done() const { return last_seen_done_; }
    /// The first number submitted here after `number`, or 0.
    uint64_t first_after(uint64_t number) const;
    /// The last number submitted here that is at most `number`, or 0 if all such are done and forgotten.
    uint64_t last_at_or_before(uint64_t number) const;

    void wait(uint64_t number, std::chrono::nanoseconds timeout) const;
    void drain() const { wait(last_submitted_, std::chrono::nanoseconds::max()); }

private:
    struct CommandSlot {
        Object<VkCommandPool> pool;
        VkCommandBuffer commands = VK_NULL_HANDLE;
        uint64_t number = 0;
    };

    Result<CommandSlot> make_slot() const;
    /// How many slots, from the oldest on, have a number of at most `number`.
    size_t count_up_to(uint64_t number) const;
    const CommandSlot& slot_at(size_t age) const { return ring_[(oldest_ + age) % ring_.size()]; }

    const LogicalDevice& gpu_;
    VkQueue queue_;
    uint32_t family_;
    Object<VkSemaphore> timeline_;
    uint64_t last_submitted_ = 0, last_seen_done_ = 0;
    std::atomic<uint64_t> last_confirmed_ = 0;
    mutable std::atomic<bool> lost_ = false;

    mutable std::mutex ring_mutex_;
    std::vector<CommandSlot> ring_; ///< Numbers rise from `oldest_` on, which is also the slot being recorded.
    size_t oldest_ = 0;
};

} // namespace verso::vulkan
