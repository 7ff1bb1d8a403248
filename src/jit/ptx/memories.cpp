#include "jit/ptx/memories.h"

#include "spirv/refuse.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace verso::jit::ptx {
namespace {

using Kind = Memory::Kind;

constexpr uint32_t word_bytes = 4, vector_bytes = 16;
/// In bytes, from the start of an element. See `load`.
constexpr uint32_t last_field = 1024;
/// The driver sets this much aside for each of the quarter of a million threads that a card can hold.
constexpr uint64_t max_local_bytes = 32 << 10;

const char* instruction_for(Atomic atomic) {
    constexpr std::array names{"add.u32", "add.u32", "min.s32", "max.s32",  "min.u32", "max.u32",
                               "and.b32", "or.b32",  "xor.b32", "exch.b32", "cas.b32"};
    return names.at(size_t(atomic));
}

} // namespace

void check_memories(const Program& program) {
    uint64_t local_bytes = 0;
    for (const Memory& memory : program.memories) local_bytes += memory.kind == Kind::local ? memory.bytes : 0;
    if (local_bytes > max_local_bytes)
        spirv::refuse("its arrays take {} bytes for each invocation, and the limit is {}", local_bytes,
                      max_local_bytes);
    for (const Node& node : program.nodes)
        if (node.op == Op::atomic && program.memories[node.subject].kind == Kind::local)
            spirv::refuse("it has an atomic on a variable of its own");
}

Memories::Memories(Text& text, const Program& program, const Surroundings& surroundings)
    : text_(text), program_(program), surroundings_(surroundings), alignments_(program.nodes.size(), 1) {
    for (NodeId id = 0; id < program.nodes.size(); ++id) alignments_[id] = alignment_of(program.nodes[id]);
    communicates_ = std::ranges::any_of(program.order, [&](NodeId id) {
        const Node& node = program.nodes[id];
        return node.op == Op::fence || (node.op == Op::atomic && program.memories[node.subject].kind == Kind::buffer);
    });
}

uint32_t Memories::alignment_of(const Node& node) const {
    if (node.op == Op::constant) return 1u << std::countr_zero(node.immediate | vector_bytes);
    if (node.type != Type::integer || (node.op != Op::add && node.op != Op::multiply)) return 1;
    const uint32_t a = alignments_[node.arguments[0]], b = alignments_[node.arguments[1]];
    return node.op == Op::add ? std::min(a, b) : std::min(a * b, vector_bytes);
}

std::string Memories::declare() {
    std::string tables =
        fmt::format(".global .align 16 .b8 {}_zeros[{}];\n", surroundings_.prefix, last_field + vector_bytes);
    text_.line(".reg .b64 %zeros;\nmov.u64 %zeros, {}_zeros;", surroundings_.prefix);
    bool has_shared = false;
    for (MemoryId id = 0; id < program_.memories.size(); ++id) {
        const Memory& memory = program_.memories[id];
        if (memory.kind == Kind::table) {
            std::vector<uint32_t> words = memory.contents;
            words.resize(std::max<size_t>((words.size() + 3) / 4 * 4, table_entries));
            tables += fmt::format(".global .align 16 .b32 {}_memory{}[{}] = {{{}}};\n", surroundings_.prefix, id,
                                  words.size(), fmt::join(words, ", "));
        } else if (memory.kind == Kind::shared) {
            zero(id, "%tid.x", program_.invocations);
            has_shared = true;
        } else if (memory.kind == Kind::local) {
            zero(id, "0", 1);
        }
    }
    if (has_shared) text_.line("barrier.sync 0;");
    return tables;
}

void Memories::zero(MemoryId id, const char* first_word, uint32_t threads) {
    const Memory& memory = program_.memories[id];
    const char* space = space_of(memory);
    text_.line(".{} .align 16 .b8 {}_memory{}[{}];", space, surroundings_.prefix, id,
               std::max(memory.bytes, word_bytes));
    const std::string base = base_of(id), top = text_.label(), done = text_.label();
    text_.line("mov.u32 %word, {};\n{}:", first_word, top);
    text_.line("setp.ge.u32 %test, %word, {};\n@%test bra {};", memory.bytes / word_bytes, done);
    text_.line("mad.wide.u32 %address, %word, 4, {};\nst.{}.b32 [%address], 0;", base, space);
    text_.line("add.s32 %word, %word, {};\nbra {};\n{}:", threads, top, done);
}

const char* Memories::space_of(const Memory& memory) const {
    if (memory.kind == Kind::shared) return "shared";
    if (memory.kind == Kind::local) return "local";
    if (!memory.writable) return "global.nc";
    return communicates_ ? "volatile.global" : "global";
}

std::string Memories::in_binding(MemoryId memory, uint32_t offset, const char* separator) const {
    const Binding binding = program_.memories[memory].binding;
    return fmt::format("%set{}{}{}", binding.set, separator, binding.slot * surroundings_.binding_bytes + offset);
}

std::string Memories::base_of(MemoryId memory) {
    const Kind kind = program_.memories[memory].kind;
    if (kind == Kind::constants) return "%constants";
    std::string base = fmt::format("%base{}", memory);
    if (!text_.must_define(base)) return base;
    if (kind == Kind::buffer || kind == Kind::texels)
        text_.line("ld.global.nc.u64 {}, [{}];", base, in_binding(memory, 0, "+"));
    else if (kind == Kind::image || kind == Kind::sampler)
        text_.line(
            "add.s64 {}, {};", base,
            in_binding(memory, kind == Kind::image ? surroundings_.image_offset : surroundings_.sampler_offset, ", "));
    else
        text_.line("mov.u64 {}, {}_memory{};", base, surroundings_.prefix, memory);
    return base;
}

std::string Memories::bytes_in(MemoryId memory) {
    std::string bytes = fmt::format("%bytes{}", memory);
    if (text_.must_define(bytes))
        text_.line("ld.global.nc.u32 {}, [{}];", bytes, in_binding(memory, sizeof(void*), "+"));
    return bytes;
}

/// Four words load as quickly as one, and the driver drops those that are not used.
std::string Memories::fixed_word(const Node& load) {
    const uint32_t start = load.immediate / vector_bytes * vector_bytes;
    const std::string vector = fmt::format("%fixed{}_{}_", load.subject, start);
    if (text_.must_define(vector)) {
        const std::string base = base_of(load.subject);
        text_.line(".reg .b32 {0}<4>;\nld.global.nc.v4.b32 {{{0}0, {0}1, {0}2, {0}3}}, [{1}+{2}];", vector, base,
                   start);
    }
    return fmt::format("{}{}", vector, (load.immediate - start) / word_bytes);
}

void Memories::point_at(const Node& access, const std::string& offset) {
    const std::string base = base_of(access.subject);
    text_.line("mad.wide.u32 %address, {}, {}, {};", offset, program_.memories[access.subject].unit, base);
}

bool Memories::is_one_vector(const Node& access) const {
    const Memory& memory = program_.memories[access.subject];
    return memory.word_distance == word_bytes && alignments_[access.arguments[1]] * memory.unit >= vector_bytes &&
           (access.channels == 0b1111 || !memory.writable);
}

bool Memories::misses_into_zeros(const Memory& memory) const {
    return memory.kind == Kind::buffer && !memory.writable && memory.unit == 1 && memory.word_distance == word_bytes;
}

uint32_t Memories::field_of(const Node& load) const {
    const Node& offset = program_.nodes[load.arguments[1]];
    if (!misses_into_zeros(program_.memories[load.subject]) || offset.op != Op::add) return 0;
    const Node& field = program_.last_argument(offset);
    const bool fits = field.op == Op::constant && field.immediate % word_bytes == 0 && field.immediate <= last_field;
    return fits ? field.immediate : 0;
}

/// A load that is out of range is skipped, or is pointed at zeros. The second lets the fields of an array's element
/// share one address.
void Memories::load(NodeId id, const std::string& enabled, const std::string& start) {
    const Node& node = program_.nodes[id];
    const Memory& memory = program_.memories[node.subject];
    const std::array parts{part_of(id, 0), part_of(id, 1), part_of(id, 2), part_of(id, 3)};
    const uint32_t field = field_of(node);
    std::string guard;
    if (misses_into_zeros(memory)) {
        const std::string base = base_of(node.subject);
        text_.line("mad.wide.s32 %address, {}, 1, {};\nselp.b64 %address, %address, %zeros, {};", start, base, enabled);
    } else {
        point_at(node, start);
        guard = "@" + enabled;
    }
    for (const std::string& part : parts) text_.line("mov.b32 {}, 0;", part);
    if (is_one_vector(node))
        return text_.line("{} ld.{}.v4.b32 {{{}}}, [%address+{}];", guard, space_of(memory), fmt::join(parts, ", "),
                          field);
    for (uint32_t channel = 0; channel < 4; ++channel)
        if ((node.channels >> channel & 1) != 0)
            text_.line("{} ld.{}.b32 {}, [%address+{}];", guard, space_of(memory), parts[channel],
                       field + channel * memory.word_distance);
}

void Memories::load_texels(NodeId id, const Operands& operands) {
    const Node& node = program_.nodes[id];
    point_at(node, operands[0]);
    load_row(id, 0);
    if (std::bit_cast<TexelLoad>(node.immediate).rows == 1) return;
    text_.line("mad.wide.u32 %address, {}, {}, %address;", operands[1], program_.memories[node.subject].unit);
    load_row(id, 1);
}

/// A texel at a time, since a row is aligned no better than that.
void Memories::load_row(NodeId id, uint32_t row) {
    const Memory& memory = program_.memories[program_.nodes[id].subject];
    const auto load = std::bit_cast<TexelLoad>(program_.nodes[id].immediate);
    const auto part = [&](uint32_t word) { return part_of(id, row * load.row_words() + word); };
    const char* space = space_of(memory);
    for (uint32_t offset = 0; offset < load.row_bytes; offset += memory.unit) {
        const uint32_t word = offset / word_bytes;
        if (memory.unit == vector_bytes) {
            text_.line("ld.{}.v4.b32 {{{}, {}, {}, {}}}, [%address];", space, part(0), part(1), part(2), part(3));
        } else if (memory.unit == 2 * word_bytes) {
            text_.line("ld.{}.v2.b32 {{{}, {}}}, [%address+{}];", space, part(word), part(word + 1), offset);
        } else if (offset % word_bytes == 0) {
            text_.line("ld.{}.u{} {}, [%address+{}];", space, 8 * memory.unit, part(word), offset);
        } else {
            text_.line("ld.{}.u{} %word, [%address+{}];", space, 8 * memory.unit, offset);
            text_.line("mad.lo.s32 {0}, %word, {1}, {0};", part(word), 1 << 8 * offset);
        }
    }
    if (load.zips_halves)
        text_.line("prmt.b32 %word, {0}, {1}, 0x5410;\nprmt.b32 {1}, {0}, {1}, 0x7632;\nmov.b32 {0}, %word;", part(0),
                   part(1));
}

void Memories::look_up(const Node& entry, const std::string& result, const std::string& index) {
    const std::string base = base_of(entry.subject);
    text_.line("and.b32 %word, {}, {};\nmad.wide.u32 %address, %word, 4, {};", index, table_entries - 1, base);
    text_.line("ld.global.nc.b32 {}, [%address];", result);
}

void Memories::store(const Node& node, const Operands& operands) {
    const Memory& memory = program_.memories[node.subject];
    const std::span words = std::span(operands).subspan(2);
    point_at(node, operands[1]);
    if (memory.has_narrow_texels())
        return text_.line("@{} st.{}.u{} [%address], {};", operands[0], space_of(memory), 8 * memory.unit, words[0]);
    if (is_one_vector(node))
        return text_.line("@{} st.{}.v4.b32 [%address], {{{}}};", operands[0], space_of(memory),
                          fmt::join(words, ", "));
    for (uint32_t channel = 0; channel < words.size(); ++channel)
        text_.line("@{} st.{}.b32 [%address+{}], {};", operands[0], space_of(memory), channel * memory.word_distance,
                   words[channel]);
}

void Memories::atomic(const Node& node, const std::string& result, const Operands& operands) {
    const Kind kind = program_.memories[node.subject].kind;
    const auto atomic = Atomic(node.immediate);
    point_at(node, operands[1]);
    text_.line("{} %word, {};", atomic == Atomic::subtract ? "neg.s32" : "mov.b32", operands[2]);
    const std::string values = atomic == Atomic::compare_exchange ? operands[3] + ", %word" : "%word";
    text_.line("mov.b32 {0}, 0;\n@{1} atom.{2}.{3} {0}, [%address], {4};", result, operands[0],
               kind == Kind::shared ? "shared" : "global", instruction_for(atomic), values);
}

void Memories::fence() {
    const bool writes_buffers = std::ranges::any_of(program_.memories, [](const Memory& memory) {
        return (memory.kind == Kind::buffer || memory.kind == Kind::texels) && memory.writable;
    });
    text_.line("membar.{};", writes_buffers ? "gl" : "cta");
}

} // namespace verso::jit::ptx
