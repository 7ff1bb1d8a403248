#include "backends/vulkan/queue.h"

#include <algorithm>

namespace verso::vulkan {

Result<std::unique_ptr<Queue>> Queue::create(const LogicalDevice& gpu, VkQueue queue, uint32_t family) {
    const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                         .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    VERSO_TRY_ASSIGN(auto timeline, gpu.make(gpu.vkCreateSemaphore, gpu.vkDestroySemaphore, info, "make a semaphore"));
    return std::make_unique<Queue>(gpu, queue, family, std::move(timeline));
}

Result<Queue::CommandSlot> Queue::make_slot() const {
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = family_};
    CommandSlot slot;
    VERSO_TRY_ASSIGN(slot.pool, gpu_.make(gpu_.vkCreateCommandPool, gpu_.vkDestroyCommandPool, pool, "record work"));
    const VkCommandBufferAllocateInfo one{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = slot.pool, .commandBufferCount = 1};
    VERSO_TRY(check(gpu_.vkAllocateCommandBuffers(gpu_.handle, &one, &slot.commands), "record work"));
    return slot;
}

Result<VkCommandBuffer> Queue::begin() {
    VERSO_TRY_ASSIGN(last_seen_done_, reached());
    if (ring_.empty() || ring_[oldest_].number > last_seen_done_) {
        VERSO_TRY_ASSIGN(CommandSlot slot, make_slot());
        const std::scoped_lock lock(ring_mutex_);
        ring_.insert(ring_.begin() + ptrdiff_t(oldest_), std::move(slot));
    }
    const CommandSlot& slot = ring_[oldest_];
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VERSO_TRY(check(gpu_.vkResetCommandPool(gpu_.handle, slot.pool, 0), "record work"));
    VERSO_TRY(check(gpu_.vkBeginCommandBuffer(slot.commands, &info), "record work"));
    return slot.commands;
}

Result<void> Queue::submit(uint64_t number, VkSemaphore awaited, VkSemaphore signaled) {
    CommandSlot& slot = ring_[oldest_];
    VERSO_TRY(check(gpu_.vkEndCommandBuffer(slot.commands), "record work"));

    const uint32_t waits = awaited ? 1 : 0, signals = signaled ? 2 : 1;
    const std::array<VkSemaphore, 2> to_signal{timeline_, signaled};
    const std::array numbers{number, number};
    const VkPipelineStageFlags waiting_stage = VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkTimelineSemaphoreSubmitInfo values{.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                               .waitSemaphoreValueCount = waits,
                                               .pWaitSemaphoreValues = &number,
                                               .signalSemaphoreValueCount = signals,
                                               .pSignalSemaphoreValues = numbers.data()};
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .pNext = &values,
                            .waitSemaphoreCount = waits,
                            .pWaitSemaphores = &awaited,
                            .pWaitDstStageMask = &waiting_stage,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &slot.commands,
                            .signalSemaphoreCount = signals,
                            .pSignalSemaphores = to_signal.data()};
    {
        const std::scoped_lock lock(gpu_.queue_mutex);
        VERSO_TRY(check(gpu_.vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "submit work"));
    }

    const std::scoped_lock lock(ring_mutex_);
    slot.number = last_submitted_ = number;
    oldest_ = (oldest_ + 1) % ring_.size();
    return {};
}

Result<uint64_t> Queue::reached() const {
    uint64_t number = 0;
    VERSO_TRY(check(gpu_.vkGetSemaphoreCounterValue(gpu_.handle, timeline_, &number), "follow its work"));
    // Some drivers tell of a lost device only by pushing its semaphores to the highest value.
    if (number == UINT64_MAX || lost_) return error_of(VK_ERROR_DEVICE_LOST, "finish its work");
    return number;
}

/// When a GPU hangs, Linux signals its semaphores as if all had gone well. Mesa looks for that only in a wait.
Result<uint64_t> Queue::finished() {
    Result<uint64_t> number = reached();
    if (!number || *number <= last_confirmed_) return number;
    wait(*number, {});
    if (lost_) return reached();
    last_confirmed_ = *number;
    return number;
}

size_t Queue::count_up_to(uint64_t number) const {
    const auto count = [&](auto first, auto last) {
        return size_t(std::ranges::upper_bound(first, last, number, {}, &CommandSlot::number) - first);
    };
    const auto oldest = ring_.begin() + ptrdiff_t(oldest_);
    return count(oldest, ring_.end()) + count(ring_.begin(), oldest);
}

uint64_t Queue::first_after(uint64_t number) const {
    const std::scoped_lock lock(ring_mutex_);
    const size_t count = count_up_to(number);
    return count < ring_.size() ? slot_at(count).number : 0;
}

uint64_t Queue::last_at_or_before(uint64_t number) const {
    const std::scoped_lock lock(ring_mutex_);
    const size_t count = count_up_to(number);
    return count > 0 ? slot_at(count - 1).number : 0;
}

/// A loss ends the wait, and `reached` then reports it. The driver need not do so a second time.
void Queue::wait(uint64_t number, std::chrono::nanoseconds timeout) const {
    const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                   .semaphoreCount = 1,
                                   .pSemaphores = timeline_.address(),
                                   .pValues = &number};
    const bool forever = timeout == std::chrono::nanoseconds::max();
    const uint64_t nanoseconds = forever ? UINT64_MAX : uint64_t(std::max<int64_t>(timeout.count(), 0));
    if (gpu_.vkWaitSemaphores(gpu_.handle, &info, nanoseconds) == VK_ERROR_DEVICE_LOST) lost_ = true;
}

} // namespace verso::vulkan
