#include "jit/lower/step.h"

namespace verso::jit {
namespace {

constexpr uint32_t max_loaded_uniforms = 32;

} // namespace

Step::Step(Writer& writer, const Program& program, const Schedule& schedule)
    : writer_(writer), program_(program), schedule_(schedule), forms_(program.nodes.size()) {
    writer.point(pinned::frame, Address{writer.load_wide(in_batch(offsetof(Batch, scratch)))} + schedule.scratch_bytes);
    const Register lane_count = program.stage == Stage::compute
                                    ? writer.word(program.invocations)
                                    : writer.load(Bank::scalar, in_batch(offsetof(Batch, lane_count)));
    // If a last step ran further than an earlier region's did, it would find stale scratch in place of that region's
    // masks and clamped indices. So every region runs as far as the one with the longest steps.
    const uint32_t spare = schedule.longest_step - 1;
    const Register lanes = writer.integers(
        Opcode::bit_and, writer.integers(Opcode::add, lane_count, writer.word(spare)), writer.word(~spare));
    lanes_end_ = writer.apply_wide(Opcode::add, writer.shift(Opcode::shift_left, lanes, log_word_bytes), pinned::batch);
    for (MemoryId id = 0; id < program.memories.size(); ++id) memories_.push_back(locate(id));
    zero_scratch();
}

Address Step::in_scratch(uint32_t offset) const {
    return {pinned::frame, int32_t(offset) - int32_t(schedule_.scratch_bytes)};
}

Register Step::descriptor_field(Binding binding, size_t offset) {
    const Address set{writer_.load_wide(in_batch(offsetof(Batch, sets) + binding.set * sizeof(void*)))};
    return writer_.load_wide(set + (binding.slot * sizeof(Descriptor) + offset));
}

Step::Location Step::locate(MemoryId id) {
    const Memory& memory = program_.memories[id];
    switch (memory.kind) {
    case Memory::Kind::constants: return {{writer_.load_wide(in_batch(offsetof(Batch, constants)))}};
    case Memory::Kind::table: return {writer_.table(memory.contents)};
    case Memory::Kind::buffer: {
        const Register size = descriptor_field(memory.binding, offsetof(Descriptor, size)),
                       limit = writer_.word(INT32_MAX);
        return {{descriptor_field(memory.binding, offsetof(Descriptor, data))},
                writer_.select(writer_.outcome_of({Condition::below, size, limit, true}), size, limit)};
    }
    case Memory::Kind::image: return {{descriptor_field(memory.binding, offsetof(Descriptor, image))}};
    case Memory::Kind::sampler: return {{descriptor_field(memory.binding, offsetof(Descriptor, sampler))}};
    case Memory::Kind::texels: {
        const Register block = writer_.load_wide({descriptor_field(memory.binding, offsetof(Descriptor, texels))});
        return {{writer_.apply_wide(Opcode::add, block,
                                    descriptor_field(memory.binding, offsetof(Descriptor, first_byte)))}};
    }
    default: return {in_scratch(schedule_.memory_offsets[id])};
    }
}

Step::LiveBits Step::live_bits() {
    const Address first = in_batch(offsetof(Batch, live));
    if (schedule_.lanes == batch_lanes) return {first, first_lane_};
    const Register word = writer_.shift(Opcode::shift_right, first_lane_, 6);
    const Register base = writer_.apply_wide(Opcode::add, writer_.shift(Opcode::shift_left, word, 3), first.base);
    return {{base, first.offset}, writer_.integers(Opcode::bit_and, first_lane_, writer_.word(63))};
}

Register Step::own_live_bits() {
    const LiveBits bits = live_bits();
    return writer_.apply_wide(Opcode::shift_right, writer_.load_wide(bits.word), bits.first);
}

/// With helpers, every lane of a quad runs if any is live.
Register Step::running_lanes() {
    Register lanes = own_live_bits();
    if (!program_.has_helpers) return lanes;
    for (const uint32_t distance : {1, 2})
        lanes = writer_.apply_wide(Opcode::bit_or, lanes,
                                   writer_.apply_wide(Opcode::shift_right, lanes, writer_.word(distance)));
    const Register first_of_quads =
        writer_.apply_wide(Opcode::bit_and, lanes, writer_.wide_word(0x1111'1111'1111'1111));
    return writer_.apply_wide(Opcode::multiply, first_of_quads, writer_.word(0b1111));
}

void Step::zero_scratch() {
    if (schedule_.zeroed_bytes == 0) return;
    const Register next = writer_.make(Bank::scalar), end = writer_.pointer_to(in_scratch(schedule_.zeroed_bytes));
    writer_.point(next, in_scratch(0));
    const Label top = writer_.label();
    writer_.bind(top);
    for (size_t lane = 0; lane < packet_lanes; lane += writer_.width)
        writer_.store(Address{next} + lane * word_bytes, writer_.splat(0));
    writer_.point(next, {next, sizeof(float[packet_lanes])});
    writer_.repeat_if({Condition::below, next, end, true}, top);
}

void Step::begin_region(RegionId region) {
    region_ = region;
    past_ = count_ = schedule_.regions[region].vectors;
    load_uniforms();
    writer_.point(pinned::batch_step, in_batch(0));
    writer_.point(pinned::scratch_step, in_scratch(0));
    top_position_ = writer_.position();
    writer_.bind(top_ = writer_.label());

    first_lane_ = writer_.shift(Opcode::shift_right, writer_.apply(Opcode::subtract, pinned::batch_step, pinned::batch),
                                log_word_bytes);
    const Register first = vector_of(first_lane_, Type::integer);
    lane_indices_ = generate([&](uint32_t i) {
        return writer_.apply(Opcode::bit_or, first,
                             writer_.lanes([&](uint32_t lane) { return i * writer_.width + lane; }));
    });
    running_masks_ = running_masks();
}

/// Loads the first of the region's uniforms once for all its steps. Past those, most would only be spilled again.
void Step::load_uniforms() {
    const std::vector<NodeId>& order = program_.order;
    while (schedule_.region_of[order[searched_]] != region_) ++searched_;
    uint32_t loaded = 0;
    for (; searched_ < order.size() && schedule_.region_of[order[searched_]] == region_; ++searched_) {
        for (const NodeId id : program_.nodes[order[searched_]].arguments) {
            const Op op = program_.nodes[id].op;
            const bool is_uniform = op == Op::batch_word || op == Op::fixed_load || op == Op::buffer_bytes;
            if (!is_uniform || forms_[id].region == region_ || loaded == max_loaded_uniforms) continue;
            forms_[id] = {vectors(id), region_};
            ++loaded;
        }
    }
}

void Step::end_region() {
    const auto bytes = int32_t(count_ * writer_.width * word_bytes);
    for (const Register pointer : {pinned::scratch_step, pinned::batch_step}) writer_.point(pointer, {pointer, bytes});
    writer_.repeat_if({Condition::below, pinned::batch_step, lanes_end_, true}, top_);
    region_ = no_region;
}

Vectors Step::running_masks() {
    if (program_.stage != Stage::compute) return masks_from(running_lanes());
    if (program_.invocations % schedule_.longest_step == 0) return repeated(writer_.all_lanes(true));
    return generate([&](uint32_t i) {
        return writer_.compare(Condition::less, lane_indices_[i], writer_.splat(program_.invocations));
    });
}

Vectors Step::masks_from(Register own) {
    const uint32_t width = writer_.width;
    if (writer_.target.has_mask_bank)
        return generate([&](uint32_t i) {
            const Register low = i == 0 ? own : writer_.apply_wide(Opcode::shift_right, own, writer_.word(i * width));
            return writer_.convert(Opcode::unpack, Bank::mask, low);
        });
    const Register everywhere = vector_of(own, Type::integer);
    return generate([&](uint32_t i) {
        const Register own_bit = writer_.lanes([&](uint32_t lane) { return 1u << (i * width + lane); });
        return writer_.compare(Condition::equal, writer_.apply(Opcode::bit_and, everywhere, own_bit), own_bit);
    });
}

Register Step::vector_of(Register scalar, Type type) {
    if (type == Type::boolean) scalar = writer_.apply(Opcode::subtract, writer_.word(0), scalar);
    const Bank bank = bank_of(type);
    return writer_.convert(bank == Bank::mask ? Opcode::unpack : Opcode::broadcast, bank, scalar);
}

Address Step::address_of(const Node& leaf) const {
    return (leaf.op == Op::batch_word ? in_batch(0) : base_of(leaf.subject)) + leaf.immediate;
}

Register Step::scalar(NodeId uniform) {
    const Node& node = program_.nodes[uniform];
    switch (node.op) {
    case Op::constant: return writer_.word(node.immediate);
    case Op::batch_word:
    case Op::fixed_load: return writer_.load(Bank::scalar, address_of(node));
    case Op::buffer_bytes: return memories_[node.subject].bytes;
    default: return forms_[uniform].scalar;
    }
}

Test Step::test(NodeId uniform_boolean) {
    const Test& known = forms_[uniform_boolean].test;
    return known.a != no_register ? known : writer_.is_set(scalar(uniform_boolean));
}

Vectors Step::vectors(NodeId id) {
    const Node& node = program_.nodes[id];
    Forms& forms = forms_[id];
    if (region_ != no_region && forms.region == region_) return forms.vectors;
    switch (node.op) {
    case Op::constant:
        return repeated(node.type == Type::boolean ? writer_.all_lanes(node.immediate != 0)
                                                   : writer_.splat(node.immediate));
    case Op::batch_word:
    case Op::fixed_load: return repeated(writer_.load_broadcast(address_of(node)));
    case Op::buffer_bytes: return repeated(vector_of(scalar(id), node.type));
    case Op::lane_index: return lane_indices_;
    case Op::running: return running_masks_;
    default: break;
    }
    if (node.varying) forms = {bring_into_region(id), region_};
    return forms.vectors;
}

Vectors Step::bring_into_region(NodeId id) {
    const Node& node = program_.nodes[id];
    return lanes_at(node.type, node.op == Op::batch_lanes ? own_lanes_in_batch(node.immediate)
                                                          : own_lanes_in_scratch(*schedule_.node_offsets[id]));
}

/// Nothing is loaded here. The allocator does that where it must, and never has to spill these.
Vectors Step::lanes_at(Type type, Address address) {
    Vectors vectors{};
    for (size_t i = 0; i < count_; ++i)
        vectors[i] = writer_.make_at(bank_of(type), address + i * writer_.width * word_bytes, top_position_);
    return vectors;
}

std::optional<Address> Step::place_in_scratch(NodeId id) const {
    const std::optional<uint32_t> offset = schedule_.node_offsets[id];
    return offset ? std::optional(own_lanes_in_scratch(*offset)) : std::nullopt;
}

void Step::define(NodeId id, const Vectors& vectors) {
    if (const std::optional<Address> place = place_in_scratch(id)) store_lanes(*place, vectors);
    for (const uint32_t i : indices()) forms_[id].vectors[i] = vectors[i];
    forms_[id].region = region_;
}

void Step::define_uniform(NodeId id, Register scalar, Register vector) {
    forms_[id] = {.vectors = repeated(vector), .scalar = scalar};
}

void Step::define_uniform(NodeId id, Register value) {
    const Type type = program_.nodes[id].type;
    if (writer_.bank_of(value) == Bank::scalar) return define_uniform(id, value, vector_of(value, type));
    if (type != Type::boolean)
        return define_uniform(id, writer_.convert(Opcode::first_lane, Bank::scalar, value), value);
    define_uniform(id, writer_.any({&value, 1}));
    forms_[id].vectors = repeated(value);
}

void Step::define_uniform(NodeId id, const Test& test) {
    define_uniform(id, writer_.outcome_of(test));
    forms_[id].test = test;
}

Register Step::packed(NodeId mask) {
    const Vectors masks = vectors(mask);
    return writer_.pack(in_use(masks));
}

Vectors Step::load_lanes(Bank bank, Address address) {
    return generate([&](size_t i) { return writer_.load(bank, address + i * writer_.width * word_bytes); });
}

void Step::store_lanes(Address address, const Vectors& vectors) {
    for (const size_t i : indices()) writer_.store(address + i * writer_.width * word_bytes, vectors[i]);
}

} // namespace verso::jit
