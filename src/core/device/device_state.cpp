#include "core/device/device_state.h"

#include "core/seam/exit_hook.h"

namespace verso::core {

Device DeviceState::open(std::unique_ptr<Driver> driver, const DeviceOptions& options, uint32_t first_count) {
    auto state = std::make_shared<DeviceState>(std::move(driver), options, first_count);
    state->scheduler_.set_owner(state);
    if constexpr (!runs_in_browser) {
        const auto hook = [weak = std::weak_ptr(state)](void (Scheduler::*step)()) {
            return [weak, step] {
                if (const std::shared_ptr<DeviceState> alive = weak.lock()) (alive->scheduler_.*step)();
            };
        };
        set_exit_hooks(state->driver(), {.before_calls_end = hook(&Scheduler::await_sending),
                                         .after_work_ends = hook(&Scheduler::rescue_bytes)});
    }
    return Device(std::move(state));
}

DeviceState::DeviceState(std::unique_ptr<Driver> driver, const DeviceOptions& options, uint32_t first_count)
    : connection_(std::move(driver), mutex_),
      registry_(first_count, options.memory_cap),
      factory_(connection_, registry_, options.disabled_features),
      staging_(connection_, backlog_limit_for(options.staging_budget), options.staging_budget),
      slots_(mutex_, staging_, copier_, connection_.traits, options.staging_budget),
      queue_(connection_, registry_, staging_, slots_, first_count),
      tracker_(connection_.traits),
      scheduler_(mutex_, connection_, registry_, staging_, slots_, queue_, tracker_, options),
      tickets_(mutex_, connection_, copier_, slots_, queue_, scheduler_,
               connection_.traits.debugs ? debug_listener(options) : nullptr) {}

PassRecorder* DeviceState::begin_pass(const PassDesc& desc) {
    return scheduler_.serve([&]() -> Result<PassRecorder*> { return passes_.begin(desc); }).value_or(nullptr);
}

Result<void> DeviceState::submit(PassRecorder* recorder) {
    return scheduler_.serve_in_order([&] {
        tickets_.keep_polling();
        return recorder ? recorder->submit() : connection_.check_usable();
    });
}

void DeviceState::end_pass(PassRecorder* recorder) {
    const Lock lock(scheduler_);
    passes_.end(recorder);
}

void DeviceState::release(ResourceId id) {
    const Lock lock(scheduler_);
    const bool is_surface = registry_.holds<SurfaceResource>(id);
    registry_.withdraw(id);
    if (is_surface && connection_.is_open()) scheduler_.finish_all(); // Its window may go next.
}

MemoryUse DeviceState::memory_use() {
    const Lock lock(scheduler_);
    staging_.trim();
    return {registry_.live_bytes(), registry_.peak_bytes(), staging_.bytes()};
}

bool DeviceState::flush() {
    const Lock lock(scheduler_);
    scheduler_.advance();
    return !connection_.failure();
}

Result<void> DeviceState::send_all() {
    flush();
    scheduler_.await_sending();
    return scheduler_.serve([&] { return connection_.check_usable(); });
}

Result<uint64_t> DeviceState::inspect(const BufferHandle& buffer,
                                      const std::function<void(const BufferRecord&)>& inspect) {
    return scheduler_.serve([&]() -> Result<uint64_t> {
        VERSO_TRY(connection_.check_usable());
        VERSO_TRY_ASSIGN(const BufferResource* found, factory_.find<BufferResource>(buffer.id));
        inspect(*found);
        return found->length;
    });
}

void DeviceState::close() {
    {
        const Lock lock(scheduler_);
        scheduler_.cancel_all();
    }
    scheduler_.stop_thread();
    {
        const Lock lock(scheduler_);
        mutex_.wait_until_alone();
        planner_.clear();
        packer_.clear();
        passes_.clear();
        queue_.clear();
        slots_.keep_lent_bytes();
        factory_.abandon_all();
        staging_.clear();
        connection_.close();
    }
    copier_.stop();
    tickets_.resume_coroutines();
}

} // namespace verso::core
