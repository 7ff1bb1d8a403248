#include "backends/vulkan/driver.h"

#include "backends/vulkan/bindings.h"
#include "backends/vulkan/resources.h"
#include "backends/vulkan/swapchain.h"
#include "core/seam/driver_faults.h"
#include "platform/waiting.h"

namespace verso::vulkan {
namespace {

using std::chrono::nanoseconds;

} // namespace

Result<std::unique_ptr<core::Driver>> Driver::start(std::unique_ptr<LogicalDevice> gpu) {
    auto driver = std::make_unique<core::ExitSafe<Driver>>(std::move(gpu));
    const LogicalDevice& device = *driver->gpu_;
    VERSO_TRY_ASSIGN(driver->graphics_, Queue::create(device, device.graphics_queue, *device.physical.graphics_family));
    if (device.transfer_queue) {
        VERSO_TRY_ASSIGN(driver->transfer_,
                         Queue::create(device, device.transfer_queue, *device.physical.transfer_family));
    }
    VERSO_TRY(driver->long_constants_.start());
    if (core::faults_of(driver->adapter).misplaces_sample_scissor) {
        VERSO_TRY_ASSIGN(driver->scissor_table_, ScissorTable::create(device, driver->allocator_));
    }
    return driver;
}

Driver::Driver(std::unique_ptr<LogicalDevice> gpu)
    : gpu_(std::move(gpu)), allocator_(*gpu_), long_constants_(*gpu_, allocator_), encoder_(*gpu_, long_constants_) {
    adapter = gpu_->physical.adapter;
    traits = gpu_->physical.traits;
    traits.has_own_lock = true;
    // On one queue nothing can overlap, so a detour through scratch would only cost.
    if (!gpu_->transfer_queue) traits.detached_download_bytes = 0;
}

core::NativeResult Driver::create(const core::BufferRecord& buffer) { return make_buffer(*gpu_, allocator_, buffer); }
core::NativeResult Driver::create(const core::TextureRecord& texture) {
    return make_texture(*gpu_, allocator_, texture);
}
core::NativeResult Driver::create(const core::SamplerRecord& sampler) { return make_sampler(*gpu_, sampler); }
core::NativeResult Driver::create(const core::LayoutRecord& layout) { return make_layout(*gpu_, layout); }
core::NativeResult Driver::create(const core::BindingSetRecord& bindings) { return make_binding_set(*gpu_, bindings); }
core::NativeResult Driver::create(const core::PipelineRecord& pipeline) {
    return make_pipeline(*gpu_, pipeline, scissor_table_.get(), long_constants_);
}
core::NativeResult Driver::create(const core::QuerySetRecord& queries) { return make_query_set(*gpu_, queries); }
core::NativeResult Driver::create(const core::StagingRecord& staging) {
    return make_staging(*gpu_, allocator_, staging);
}
core::NativeResult Driver::create(const core::SurfaceRecord& surface) { return Swapchain::create(*gpu_, surface); }

Result<std::byte*> Driver::map(const core::StagingRecord& staging, uint64_t bytes) {
    const Allocation& memory = *staging.as<Buffer>().memory;
    if (staging.direction == core::Direction::download) VERSO_TRY(memory.invalidate(bytes));
    return memory.bytes();
}

Result<void> Driver::submit(const core::Submission& submission) {
    // After an error or an exception, core gives the device up and destroys resources that the work may be using.
    const auto drain = [](Driver* driver) {
        driver->graphics_->drain();
        if (driver->transfer_) driver->transfer_->drain();
    };
    std::unique_ptr<Driver, decltype(drain)> unless_sent(this);
    VERSO_TRY(send(submission));
    std::ignore = unless_sent.release();
    return {};
}

Result<void> Driver::send(const core::Submission& submission) {
    if (last_sent_ == 0) serial_base_ = submission.serial - 1;
    const uint64_t number = submission.serial - serial_base_;
    for (const auto& [staging, bytes] : submission.uploads) VERSO_TRY(staging->as<Buffer>().memory->flush(bytes));

    VERSO_TRY_ASSIGN(VkCommandBuffer commands, graphics_->begin());
    long_constants_.begin(number, graphics_->last_seen_done());
    VERSO_TRY(encoder_.encode(submission, commands));
    VERSO_TRY(long_constants_.end());
    VERSO_TRY(submission.surface ? submit_and_present(submission, commands, number) : graphics_->submit(number));
    if (encoder_.has_detached_downloads()) {
        VERSO_TRY_ASSIGN(commands, transfer_->begin());
        encoder_.encode_detached_downloads(commands);
        VERSO_TRY(transfer_->submit(number, graphics_->timeline()));
    }
    last_sent_ = number;
    return {};
}

Result<void> Driver::submit_and_present(const core::Submission& submission, VkCommandBuffer commands, uint64_t number) {
    auto& swapchain = submission.surface->as<Swapchain>();
    VERSO_TRY_ASSIGN(const auto frame, swapchain.acquire(submission.shown->info, *graphics_, number));
    if (!frame) return graphics_->submit(number);
    swapchain.fill(*frame, *submission.shown, commands);
    VERSO_TRY(graphics_->submit(number, frame->acquired, frame->filled));
    return swapchain.present(*frame);
}

Result<core::Serial> Driver::completed() {
    const uint64_t sent = last_sent_;
    VERSO_TRY_ASSIGN(uint64_t done, graphics_->finished());
    done = std::min(done, sent);
    if (transfer_) {
        VERSO_TRY_ASSIGN(const uint64_t transferred, transfer_->finished());
        if (const uint64_t pending = transfer_->first_after(transferred)) done = std::min(done, pending - 1);
    }
    return done == 0 ? 0 : serial_base_ + done;
}

void Driver::wait(core::Serial serial, nanoseconds timeout) {
    const uint64_t number = serial - serial_base_;
    // A transfer is a large read, not worth spinning for. Core asks again if the graphics queue has more to do.
    if (const uint64_t transfer = transfer_ ? transfer_->last_at_or_before(number) : 0;
        transfer != 0 && transfer_->reached().value_or(transfer) < transfer)
        return transfer_->wait(transfer, timeout);

    // A device that runs on the CPU needs the core that spinning would take.
    const auto is_over = [&] { return graphics_->reached().value_or(number) >= number; };
    if (adapter.type != AdapterType::cpu && platform::spin_until(is_over, std::min(platform::spin_time, timeout)))
        return;
    graphics_->wait(number, timeout);
}

} // namespace verso::vulkan
