// The ticket. Any call that advances the device may run `on_lost`, which may drop the ticket that was asked. So a call
// that goes on afterward holds the slot through an Awaiter.
#include "core/reads/tickets.h"

namespace verso {

using namespace core;

namespace {

constexpr Subject ticket{"ticket"};

Error empty_ticket() {
    return refuse(ErrorCode::no_request, ticket, "it is empty or was moved from; ask the device for a read");
}

/// Runs `use` once the ticket, whose slot this is, has ended.
template <class Use>
auto once_ended(const Readback& readback, const Slot* slot, const Use& use) -> decltype(use(*slot)) {
    if (!slot) return empty_ticket();
    Tickets::note_taken(*slot);
    if (!slot->pending()) return use(*slot);
    const Readback::Awaiter held(readback);
    if (!held.await_ready())
        return refuse(ErrorCode::not_ready, ticket, "its read is pending; ask ready(), wait, or co_await it first");
    VERSO_TRY(held.await_resume());
    return use(*slot);
}

Result<void> check_output(const Slot& slot, size_t output_bytes, size_t stride) {
    const size_t rows = slot.rows(), row = slot.length / rows;
    if (stride < row && slot.format != Format::none)
        return refuse(ErrorCode::invalid_argument, ticket, "rows of {} bytes cannot lie {} apart; 0 makes them tight",
                      row, stride);
    if (output_bytes < row || (rows > 1 && (output_bytes - row) / (rows - 1) < stride))
        return refuse(ErrorCode::output_too_short, ticket,
                      "{} rows of {} bytes, {} apart, do not fit an output of {}; give a larger one", rows, row, stride,
                      output_bytes);
    return {};
}

} // namespace

void Readback::drop() noexcept { slot_->tickets->drop(*slot_); }

bool Readback::ready() const {
    if (!slot_) return true;
    Tickets::note_asked(*slot_);
    return !slot_->pending() || slot_->tickets->ready(*slot_);
}

#ifndef __EMSCRIPTEN__
bool Readback::wait(Duration timeout) const {
    if (!slot_) return true;
    Tickets::note_asked(*slot_);
    return slot_->tickets->wait(*slot_, std::chrono::nanoseconds(timeout.nanoseconds()));
}
#endif

Result<Bytes> Readback::bytes() const {
    if (slot_ && slot_->state.load(std::memory_order_acquire) == Slot::State::kept) {
        Tickets::note_taken(*slot_);
        return Bytes(slot_->bytes, slot_->length);
    }
    return once_ended(*this, slot_, [](const Slot& slot) { return slot.tickets->bytes_of(slot); });
}

Result<ImageView> Readback::pixels() const {
    VERSO_TRY_ASSIGN(const Bytes view, bytes());
    if (slot_->format == Format::none)
        return refuse(ErrorCode::invalid_argument, ticket, "it did not read a texture; use bytes()");
    return ImageView{slot_->size, slot_->format, view};
}

Result<void> Readback::use_bytes(void (*use)(void*, Bytes), void* context) const {
    const auto call = [=](Bytes bytes) { use(context, bytes); };
    return once_ended(*this, slot_, [&](const Slot& slot) { return slot.tickets->use_bytes(slot, call); });
}

Result<Shared<const std::byte>> Readback::share() const {
    return once_ended(*this, slot_, [](const Slot& slot) { return slot.tickets->share(slot); });
}

Result<void> Readback::copy_to(MutableBytes output, size_t row_stride) const {
    return once_ended(*this, slot_, [&](const Slot& slot) -> Result<void> {
        VERSO_TRY_ASSIGN(const Bytes view, slot.tickets->bytes_of(slot));
        const size_t rows = slot.rows(), row = slot.length / rows;
        RowCopy copy{output.data(), row_stride != 0 ? row_stride : row, nullptr, row, row, rows};
        VERSO_TRY(check_output(slot, output.size(), copy.to_stride));
        const auto copy_from = [&copy, &slot](Bytes bytes) {
            copy.from = bytes.data();
            if (copy.to != copy.from || copy.to_stride != copy.from_stride) slot.tickets->copier().copy(copy);
        };
        if (slot.length > small_read_bytes) return slot.tickets->use_bytes(slot, copy_from);
        copy_from(view); // A small read's bytes are never the driver's to take back.
        return {};
    });
}

Readback::Awaiter::Awaiter(const Readback& ticket) : slot_(ticket.slot_) {
    if (slot_) slot_->tickets->attach(*this);
}

Readback::Awaiter::~Awaiter() {
    if (slot_) slot_->tickets->detach(*this);
}

bool Readback::Awaiter::await_ready() const {
    if (!slot_) return true;
    Tickets::note_asked(*slot_);
    return slot_->tickets->ready(*slot_);
}

bool Readback::Awaiter::suspend(std::coroutine_handle<> coroutine, TaskState* task) {
    coroutine_ = coroutine;
    task_ = task;
    return slot_ && slot_->tickets->suspend(*this);
}

Result<Bytes> Readback::Awaiter::await_resume() const {
    if (!slot_) return empty_ticket();
    return slot_->tickets->outcome_of(*this);
}

} // namespace verso
