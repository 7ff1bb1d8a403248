#pragma once

#include "core/queue/scheduler.h"

#include <verso/core/readback.h>

namespace verso::core {

/// What a ticket and its awaiters ask of their device. Unless it says otherwise, each call takes the lock itself.
class Tickets {
public:
    using Awaiter = Readback::Awaiter;

    Tickets(DeviceMutex& mutex, Connection& connection, RowCopier& copier, Slots& slots, const Queue& queue,
            Scheduler& scheduler, Callback<std::string_view> debug_listener);

    /// Under the lock.
    Readback issue(Slot& slot) {
        slot.tickets = this;
        if (debug_listener_) slot.number = ++issued_;
        return Readback(&slot);
    }
    bool ready(const Slot& slot);
    bool wait(const Slot& slot, std::chrono::nanoseconds timeout);
    void drop(Slot& slot);

    // A program that takes bytes without asking works only where reads end at once, so the debugger reports it. Reads
    // end in order: asking one ticket answers for all before it.

    static void note_asked(const Slot& slot) {
        if (slot.number != 0) slot.tickets->raise_asked(slot.number);
    }
    static void note_taken(const Slot& slot) {
        if (slot.number != 0) slot.tickets->report_if_never_asked(slot);
    }

    /// The bytes of a slot that has ended, or its reason. Those that the driver lends last until the device goes.
    Result<Bytes> bytes_of(const Slot& slot);
    /// Calls `use` with them, and holds off another thread that is destroying the device until it has returned.
    Result<void> use_bytes(const Slot& slot, const std::function<void(Bytes)>& use);
    /// The memory that holds them, if it can outlast the slot and the device.
    Result<std::shared_ptr<const std::byte>> share(const Slot& slot);
    RowCopier& copier() { return copier_; }

    // An awaiter holds its slot from `attach` to `detach`, since the ticket may be moved or dropped meanwhile.

    void attach(Awaiter& awaiter);
    void detach(Awaiter& awaiter);
    /// False if the ticket has ended, so that the coroutine goes straight on.
    bool suspend(Awaiter& awaiter);
    Result<Bytes> outcome_of(const Awaiter& awaiter);

    /// Advances the device, and resumes the coroutines whose tickets have ended.
    void poll();
    /// The caller keeps the device alive.
    void resume_coroutines();

    /// Under the lock, after adding work. In a browser nobody can wait, so a timer polls while there is any.
    void keep_polling() {
        if constexpr (runs_in_browser) set_timer();
    }

private:
    static void link(Awaiter& awaiter, Awaiter& ring);
    static void unlink(Awaiter& awaiter);
    bool has_suspended() const { return waiting_.next_ != &waiting_ || ready_.next_ != &ready_; }
    template <class Step>
    void resume_after(const Step& step);
    void find_ready();
    void set_timer();
    void raise_asked(uint32_t number);
    void report_if_never_asked(const Slot& slot);

    DeviceMutex& mutex_;
    Connection& connection_;
    RowCopier& copier_;
    Slots& slots_;
    [[maybe_unused]] const Queue& queue_;
    Scheduler& scheduler_;

    /// The heads of two rings of suspended coroutines, linked through their own frames.
    Awaiter waiting_{Readback()}, ready_{Readback()};
    std::atomic<bool> has_had_awaiters_ = false; ///< Spares programs without coroutines a lock in each wait.
    [[maybe_unused]] bool timer_set_ = false;

    Callback<std::string_view> debug_listener_;
    uint32_t issued_ = 0;
    std::atomic<uint32_t> asked_up_to_ = 0;
};

} // namespace verso::core
