#include "core/reads/tickets.h"

#include "core/reads/resumption.h"

#ifdef __EMSCRIPTEN__
#include <emscripten/eventloop.h>
#endif

namespace verso::core {
namespace {

using State = Slot::State;

Result<Bytes> bytes_or_reason(const Slot& slot) {
    if (slot.state.load(std::memory_order_acquire) != State::failed) return Bytes(slot.bytes, slot.length);
    return error_or_no_memory([&] { return *slot.reason; });
}

bool has_news(const Slot& slot) { return !slot.pending() || !slot.has_ticket; }

} // namespace

Tickets::Tickets(DeviceMutex& mutex, Connection& connection, RowCopier& copier, Slots& slots, const Queue& queue,
                 Scheduler& scheduler, Callback<std::string_view> debug_listener)
    : mutex_(mutex),
      connection_(connection),
      copier_(copier),
      slots_(slots),
      queue_(queue),
      scheduler_(scheduler),
      debug_listener_(std::move(debug_listener)) {}

void Tickets::raise_asked(uint32_t number) {
    for (uint32_t seen = asked_up_to_; seen < number && !asked_up_to_.compare_exchange_weak(seen, number);) {
    }
}

void Tickets::report_if_never_asked(const Slot& slot) {
    if (slot.number <= asked_up_to_ || asked_up_to_.exchange(UINT32_MAX) >= slot.number) return;
    std::array<char, 256> message{}; // Taking bytes never fails for want of memory.
    const auto [end, size] = fmt::format_to_n(
        message.data(), message.size(),
        "The bytes of the device's read {}, of {} bytes, were taken from a ticket that was never asked. On a GPU they "
        "would not be there yet; ask ready(), wait, or co_await it first.",
        slot.number, slot.length);
    debug_listener_({message.data(), end});
}

bool Tickets::ready(const Slot& slot) {
    if (!slot.pending()) return true;
    const Lock lock(scheduler_);
    scheduler_.advance();
    return !slot.pending();
}

/// Runs `step` under the lock, and then the coroutines. Either may destroy the device.
template <class Step>
void Tickets::resume_after(const Step& step) {
    std::shared_ptr<void> alive;
    {
        const Lock lock(scheduler_);
        step();
        if (has_suspended()) alive = scheduler_.keep_alive();
    }
    if (alive) resume_coroutines();
}

bool Tickets::wait(const Slot& slot, std::chrono::nanoseconds timeout) {
    bool ended = !slot.pending();
    if (!ended || has_had_awaiters_.load(std::memory_order_acquire))
        resume_after([&] { ended = ended || scheduler_.wait_for(slot, timeout); });
    return ended;
}

void Tickets::drop(Slot& slot) {
    std::shared_ptr<const std::byte> shared; // It may be the last hold on a large picture, so it goes after the lock.
    const Lock lock(scheduler_);
    if (slot.pending() && slot.may_write_to_caller()) scheduler_.wait_for(slot, std::chrono::nanoseconds::max());
    if (slot.state.load(std::memory_order_relaxed) == State::lent) shared.swap(slot.shared);
    slots_.drop_ticket(slot);
}

Result<Bytes> Tickets::bytes_of(const Slot& slot) {
    if (slot.state.load(std::memory_order_acquire) != State::lent) return bytes_or_reason(slot);
    const std::lock_guard lock(mutex_);
    return bytes_or_reason(slot);
}

Result<void> Tickets::use_bytes(const Slot& slot, const std::function<void(Bytes)>& use) {
    const auto end_borrowing = [](DeviceMutex* mutex) {
        const std::lock_guard lock(*mutex);
        mutex->end_borrowing();
    };
    std::shared_ptr<void> alive;
    std::unique_ptr<DeviceMutex, decltype(end_borrowing)> borrowing;
    if (slot.state.load(std::memory_order_acquire) == State::lent) {
        alive = scheduler_.keep_alive();
        const std::lock_guard lock(mutex_);
        mutex_.begin_borrowing();
        borrowing.reset(&mutex_);
    }
    VERSO_TRY_ASSIGN(const Bytes bytes, bytes_or_reason(slot));
    use(bytes);
    return {};
}

Result<std::shared_ptr<const std::byte>> Tickets::share(const Slot& slot) {
    const std::lock_guard lock(mutex_);
    VERSO_TRY(bytes_or_reason(slot));
    if (slot.state.load(std::memory_order_relaxed) != State::lent) return std::shared_ptr<const std::byte>();
    return slot.block && connection_.may_drive() ? connection_.driver().share(*slot.block) : slot.shared;
}

void Tickets::link(Awaiter& awaiter, Awaiter& ring) {
    unlink(awaiter);
    awaiter.previous_ = ring.previous_;
    awaiter.next_ = &ring;
    ring.previous_->next_ = &awaiter;
    ring.previous_ = &awaiter;
}

void Tickets::unlink(Awaiter& awaiter) {
    awaiter.previous_->next_ = awaiter.next_;
    awaiter.next_->previous_ = awaiter.previous_;
    awaiter.previous_ = awaiter.next_ = &awaiter;
}

void Tickets::attach(Awaiter& awaiter) {
    const std::lock_guard lock(mutex_);
    slots_.add_awaiter(*awaiter.slot_);
}

void Tickets::detach(Awaiter& awaiter) {
    const Lock lock(scheduler_);
    unlink(awaiter);
    slots_.drop_awaiter(*awaiter.slot_);
}

bool Tickets::suspend(Awaiter& awaiter) {
    const std::lock_guard lock(mutex_);
    if (has_news(*awaiter.slot_)) return false;
    link(awaiter, waiting_);
    has_had_awaiters_ = true;
    keep_polling();
    return true;
}

Result<Bytes> Tickets::outcome_of(const Awaiter& awaiter) {
    const std::lock_guard lock(mutex_);
    if (awaiter.slot_->has_ticket) return bytes_or_reason(*awaiter.slot_);
    return refuse(ErrorCode::canceled, {"ticket"}, "it was dropped; keep it for as long as it is awaited");
}

void Tickets::poll() {
    resume_after([&] { scheduler_.advance(); });
}

void Tickets::find_ready() {
    for (Awaiter* next = waiting_.next_; next != &waiting_;)
        if (Awaiter& awaiter = *std::exchange(next, next->next_); has_news(*awaiter.slot_)) link(awaiter, ready_);
}

/// One at a time and outside the lock, because each may add or destroy others.
void Tickets::resume_coroutines() {
    std::unique_lock lock(mutex_);
    for (find_ready(); ready_.next_ != &ready_;) {
        Awaiter& awaiter = *ready_.next_;
        {
            // The frame is there for as long as the awaiter is linked. From here on, the resumption keeps it.
            const Resumption resumption(awaiter.task_);
            if (!resumption) {
                link(awaiter, waiting_);
                continue;
            }
            unlink(awaiter);
            const std::coroutine_handle<> coroutine = awaiter.coroutine_;
            lock.unlock();
            coroutine.resume();
        }
        lock.lock();
    }
}

#ifdef __EMSCRIPTEN__
/// Animation frames would not do: a hidden tab gets none.
void Tickets::set_timer() {
    if (std::exchange(timer_set_, true)) return;
    const auto tick = [](void* pointer) {
        const std::unique_ptr<std::weak_ptr<Tickets>> weak(static_cast<std::weak_ptr<Tickets>*>(pointer));
        const std::shared_ptr<Tickets> self = weak->lock();
        if (!self) return;
        self->timer_set_ = false;
        self->poll();
        if (self->has_suspended() || (!self->queue_.idle() && !self->connection_.failure())) self->set_timer();
    };
    const std::shared_ptr<Tickets> self(scheduler_.keep_alive(), this);
    emscripten_set_timeout(tick, 0, new std::weak_ptr<Tickets>(self));
}
#endif

} // namespace verso::core
