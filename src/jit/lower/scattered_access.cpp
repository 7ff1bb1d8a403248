// Accesses that are made a lane at a time. Vectors are staged in the frame, where single lanes can be reached.
#include "jit/lower/access.h"

namespace verso::jit {
namespace {

/// The staging area has a row for each channel, and then one for the offsets.
constexpr size_t offsets_row = 4;
constexpr size_t row_start(size_t row) { return row * sizeof(Lanes); }
Address staged(Writer& writer, size_t row) { return writer.staging(staged_lanes_bytes) + row_start(row); }

/// Writes a loop over the enabled lanes around `body(own, address)`, where `own` is the lane's word in the first row.
template <class Body>
void for_each_lane(Writer& writer, Step& step, const Access& access, const Body& body) {
    step.store_lanes(staged(writer, offsets_row), access.offsets);
    const Register pending = writer.make(Bank::scalar);
    writer.copy(pending, writer.pack(step.in_use(access.enabled)));
    const Label top = writer.label(), done = writer.label();
    writer.branch(!writer.is_set(pending, true), done);

    writer.bind(top);
    const Register lane = writer.apply_wide(Opcode::lowest_bit, pending);
    const Address own{
        writer.apply_wide(Opcode::add, writer.shift(Opcode::shift_left, lane, log_word_bytes), pinned::frame)};
    const Register offset = writer.load(Bank::scalar, own + row_start(offsets_row));
    body(own, address_in(writer, access, offset));
    writer.copy(pending, writer.apply_wide(Opcode::bit_and, pending, writer.pointer_to({pending, -1})));
    writer.repeat_if(writer.is_set(pending, true), top);
    writer.bind(done);
}

Register updated(Writer& writer, Atomic atomic, Register old, Register value, Register comparand) {
    const auto choose = [&](Condition condition, Register a, Register b) {
        return writer.select(writer.outcome_of({condition, a, b}), value, old);
    };
    switch (atomic) {
    case Atomic::add: return writer.apply(Opcode::add, old, value);
    case Atomic::subtract: return writer.apply(Opcode::subtract, old, value);
    case Atomic::minimum: return choose(Condition::less, value, old);
    case Atomic::maximum: return choose(Condition::less, old, value);
    case Atomic::unsigned_minimum: return choose(Condition::below, value, old);
    case Atomic::unsigned_maximum: return choose(Condition::below, old, value);
    case Atomic::bit_and: return writer.apply(Opcode::bit_and, old, value);
    case Atomic::bit_or: return writer.apply(Opcode::bit_or, old, value);
    case Atomic::bit_xor: return writer.apply(Opcode::bit_xor, old, value);
    case Atomic::exchange: return value;
    default: return choose(Condition::equal, old, comparand);
    }
}

Register update_alone(Writer& writer, Atomic atomic, Address address, Register value, Register comparand) {
    const Register old = writer.load(Bank::scalar, address);
    writer.store(address, updated(writer, atomic, old, value, comparand));
    return old;
}

/// All but a sum is tried again until no other thread has come between its load and its store.
Register update_concurrently(Writer& writer, Atomic atomic, Address address, Register value, Register comparand) {
    const Register pointer = writer.pointer_to(address);
    if (atomic == Atomic::add) return writer.apply(Opcode::fetch_add, pointer, value);
    const Label again = writer.label();
    writer.bind(again);
    const Register old = writer.load(Bank::scalar, {pointer});
    const Register found =
        writer.apply(Opcode::compare_exchange, pointer, updated(writer, atomic, old, value, comparand), old);
    writer.repeat_if({Condition::not_equal, found, old}, again);
    return old;
}

} // namespace

Words gather(Writer& writer, Step& step, const Access& access) {
    Words words{};
    if (writer.target.has_masked_accesses) {
        for_each_channel(access.channels, [&](size_t channel) {
            const Address first = access.base + channel * access.word_distance;
            words[channel] = step.generate([&](uint32_t i) {
                return writer.produce(Bank::vector, {.op = Opcode::gather,
                                                     .bank = Bank::vector,
                                                     .operands = {first.base, access.offsets[i], access.enabled[i]},
                                                     .immediate = first.offset});
            });
        });
        return words;
    }
    for_each_channel(access.channels, [&](size_t channel) {
        step.store_lanes(staged(writer, channel), Step::repeated(writer.splat(0)));
    });
    for_each_lane(writer, step, access, [&](Address own, Address address) {
        for_each_channel(access.channels, [&](size_t channel) {
            writer.store(own + row_start(channel), writer.load(Bank::scalar, address + channel * access.word_distance));
        });
    });
    for_each_channel(access.channels,
                     [&](size_t channel) { words[channel] = step.load_lanes(Bank::vector, staged(writer, channel)); });
    return words;
}

// A loop is as fast as AVX-512's scatter instruction, and faster when few lanes store.
void scatter(Writer& writer, Step& step, const Access& access, const Words& words) {
    for_each_channel(access.channels,
                     [&](size_t channel) { step.store_lanes(staged(writer, channel), words[channel]); });
    for_each_lane(writer, step, access, [&](Address own, Address address) {
        for_each_channel(access.channels, [&](size_t channel) {
            writer.store(address + channel * access.word_distance, writer.load(Bank::scalar, own + row_start(channel)));
        });
    });
}

void scatter_narrow(Writer& writer, Step& step, const Access& access, const Vectors& words) {
    step.store_lanes(staged(writer, 0), words);
    for_each_lane(writer, step, access, [&](Address own, Address address) {
        writer.store_narrow(address, writer.load(Bank::scalar, own), uint8_t(1 << access.log_unit));
    });
}

Vectors update(Writer& writer, Step& step, const Access& access, Atomic atomic, const Words& operands,
               bool concurrent) {
    constexpr size_t value_row = 0, comparand_row = 1, result_row = 2;
    step.store_lanes(staged(writer, value_row), operands[0]);
    if (atomic == Atomic::compare_exchange) step.store_lanes(staged(writer, comparand_row), operands[1]);
    step.store_lanes(staged(writer, result_row), Step::repeated(writer.splat(0)));
    for_each_lane(writer, step, access, [&](Address own, Address address) {
        const Register value = writer.load(Bank::scalar, own + row_start(value_row));
        const Register comparand = writer.load(Bank::scalar, own + row_start(comparand_row));
        writer.store(own + row_start(result_row),
                     (concurrent ? update_concurrently : update_alone)(writer, atomic, address, value, comparand));
    });
    return step.load_lanes(Bank::vector, staged(writer, result_row));
}

} // namespace verso::jit
