#include "jit/lower/memories.h"

#include <algorithm>
#include <bit>

namespace verso::jit {

Memories::Memories(Writer& writer, Step& step, const Program& program, const Schedule& schedule)
    : writer_(writer), step_(step), program_(program), schedule_(schedule), slopes_(program.nodes.size()) {
    for (NodeId id = 0; id < slopes_.size(); ++id) slopes_[id] = slope_of(program.nodes[id]);
}

std::optional<uint32_t> Memories::slope_of(const Node& node) const {
    if (!node.varying) return 0;
    if (node.op == Op::lane_index) return 1;
    if (node.type != Type::integer || node.arguments.size() != 2) return std::nullopt;
    const std::optional<uint32_t> a = slopes_[node.arguments[0]], b = slopes_[node.arguments[1]];
    if (!a || !b) return std::nullopt;
    if (node.op == Op::add) return *a + *b;
    if (node.op == Op::subtract) return *a - *b;
    const Node& factor = program_.nodes[node.arguments[1]];
    if (factor.op != Op::constant) return std::nullopt;
    if (node.op == Op::multiply) return *a * factor.immediate;
    if (node.op == Op::shift_left) return *a << factor.immediate;
    return std::nullopt;
}

/// Local memory holds each word as an array over the lanes.
Layout Memories::layout_of(const Node& access) const {
    if (is_local(access)) return {access.channels, schedule_.lanes * word_bytes};
    const Memory& memory = memory_of(access);
    Layout layout{access.channels, memory.word_distance, uint32_t(std::countr_zero(memory.unit))};
    if (program_.stage == Stage::fragment) return layout;

    const std::optional<uint32_t> slope = slopes_[access.arguments[1]];
    const uint32_t row = program_.row_length;
    layout.is_stride_certain = slope.has_value();
    layout.stride = slope.value_or(access.immediate) * memory.unit;
    layout.run_length = !slope && (row == 4 || row == 8) ? row : writer_.width;
    return layout;
}

bool Memories::loads_without_branching(const Node& load) const {
    if (is_uniform(load.arguments[0]) && is_uniform(load.arguments[1])) return is_local(load);
    return !needs_branches(writer_.target, layout_of(load));
}

void Memories::take_part(NodeId id) {
    const Node& part = program_.nodes[id];
    const Vectors& words = loaded_[part.immediate];
    part.varying ? step_.define(id, words) : step_.define_uniform(id, loaded_scalars_[part.immediate], words[0]);
}

Words Memories::words_of(const Node& access) {
    Words words{};
    for (size_t i = 2; i < access.arguments.size(); ++i) words[i - 2] = step_.vectors(access.arguments[i]);
    return words;
}

Access Memories::access_of(const Node& node) {
    const uint32_t width = writer_.width;
    Access access{layout_of(node), step_.base_of(node.subject), step_.vectors(node.arguments[0]),
                  step_.vectors(node.arguments[1])};
    if (!is_local(node)) return access;

    access.base = own_local_memory(node);
    access.offsets = step_.generate([&](uint32_t i) {
        const Register array = writer_.integers(Opcode::multiply, access.offsets[i], writer_.splat(schedule_.lanes));
        return writer_.apply(Opcode::add, array,
                             writer_.lanes([&](uint32_t lane) { return (i * width + lane) * word_bytes; }));
    });
    return access;
}

/// The lanes of one word of local memory, at a uniform offset. If that is out of range, no lane is enabled.
Address Memories::local_word(const Node& access, size_t channel) {
    const uint32_t past = uint32_t(channel) * word_bytes, last = memory_of(access).bytes - word_bytes;
    const Address first = own_local_memory(access);
    const Register start = step_.scalar(access.arguments[1]);
    if (const auto known = writer_.bits_of(start))
        return first + size_t(std::min(*known + past, last)) * schedule_.lanes;

    const Register offset = writer_.integers(Opcode::add, start, writer_.word(past)), limit = writer_.word(last);
    const Register inside = writer_.select(writer_.outcome_of({Condition::below, offset, limit}), offset, limit);
    const Register array = writer_.integers(Opcode::multiply, inside, writer_.word(schedule_.lanes));
    return {writer_.apply_wide(Opcode::add, array, first.base), first.offset};
}

Vectors Memories::blend(const Vectors& masks, const Vectors& yes, const Vectors& no) {
    return step_.generate([&](uint32_t i) { return writer_.select(masks[i], yes[i], no[i]); });
}

void Memories::load(const Node& node) {
    const NodeId enabled = node.arguments[0], offset = node.arguments[1];
    if (!is_uniform(offset) || !is_uniform(enabled)) {
        loaded_ = load_words(writer_, step_, access_of(node));
    } else if (is_local(node)) {
        for_each_channel(node.channels, [&](size_t channel) {
            const Vectors words = step_.load_lanes(Bank::vector, local_word(node, channel));
            loaded_[channel] = blend(step_.vectors(enabled), words, Step::repeated(writer_.splat(0)));
        });
    } else {
        load_once(node);
    }
}

/// A load that is not enabled reads zeros instead, so it needs no branch.
void Memories::load_once(const Node& node) {
    if (!zeros_) zeros_ = writer_.table(std::array<uint32_t, 4>{});
    const Address base = step_.base_of(node.subject);
    const Address first{writer_.apply_wide(Opcode::add, step_.scalar(node.arguments[1]), base.base), base.offset};
    const Register enabled = step_.scalar(node.arguments[0]);
    const auto if_enabled = [&](Address address) {
        if (writer_.bits_of(enabled) == 1) return address;
        const Register pointer = writer_.pointer_to(address);
        return Address{writer_.select(enabled, pointer, writer_.pointer_to(*zeros_))};
    };
    const uint32_t distance = memory_of(node).word_distance;
    const Address adjacent = if_enabled(first);
    for_each_channel(node.channels, [&](size_t channel) {
        const Address address =
            distance == word_bytes ? adjacent + channel * distance : if_enabled(first + channel * distance);
        loaded_scalars_[channel] = writer_.load(Bank::scalar, address);
        loaded_[channel] = Step::repeated(writer_.load_broadcast(address));
    });
}

void Memories::store(const Node& node) {
    const Words words = words_of(node);
    if (memory_of(node).has_narrow_texels()) return scatter_narrow(writer_, step_, access_of(node), words[0]);
    if (!is_local(node) || !is_uniform(node.arguments[1])) return store_words(writer_, step_, access_of(node), words);
    const Vectors enabled = step_.vectors(node.arguments[0]);
    for_each_channel(node.channels, [&](size_t channel) {
        const Address address = local_word(node, channel);
        step_.store_lanes(address, blend(enabled, words[channel], step_.load_lanes(Bank::vector, address)));
    });
}

void Memories::atomic(NodeId id) {
    const Node& node = program_.nodes[id];
    const bool concurrent = memory_of(node).kind == Memory::Kind::buffer;
    const Access access = access_of(node);
    step_.define(id, update(writer_, step_, access, Atomic(node.immediate), words_of(node), concurrent));
}

} // namespace verso::jit
