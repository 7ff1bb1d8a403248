#include "jit/lower/texel_loads.h"

#include <algorithm>
#include <bit>

namespace verso::jit {

void TexelLoads::find_rows() {
    for (const NodeId id : program_.order) {
        const Node& node = program_.nodes[id];
        if (node.op != Op::texels) continue;
        const NodeId width = node.arguments[1];
        if (rows_.contains({node.subject, width})) continue;
        const Register texels = writer_.pointer_to(step_.base_of(node.subject)), scalar = step_.scalar(width);
        rows_.try_emplace({node.subject, width}, writer_, layout_, texels, program_.memories[node.subject].unit, scalar,
                          step_.vectors(width)[0]);
    }
}

void TexelLoads::load(const Node& node) {
    const Vectors indices = step_.vectors(node.arguments[0]);
    const NodeId width = node.arguments[1];
    const std::optional<Address> kept = step_.place_in_scratch(node.arguments[0]);
    for (const uint32_t i : step_.indices()) {
        const Group words =
            load_vector({.writer = writer_,
                         .load = std::bit_cast<TexelLoad>(node.immediate),
                         .rows = rows_.at({node.subject, width}),
                         .indices = indices[i],
                         .staged = kept.value_or(writer_.staging(sizeof(Lanes))) + i * writer_.width * word_bytes,
                         .is_staged = kept.has_value(),
                         .number = i,
                         .step_vectors = step_.count()},
                        node.channels);
        for (size_t word = 0; word < words.size(); ++word) loaded_[word][i] = words[word];
    }
}

Group TexelLoads::load_vector(const TexelVector& vector, uint8_t channels) {
    TexelRows rows(vector, layout_);
    if (rows.cases().empty()) return load_each_lane(vector);

    Group results(size_t(vector.load.rows) * vector.load.row_words());
    for (Register& result : results) result = writer_.make(Bank::vector);
    const auto keep = [&](const Group& words) {
        for (size_t word = 0; word < words.size(); ++word)
            if (channels >> word & 1) writer_.copy(results[word], words[word]);
    };
    const Label done = writer_.label();
    for (const TexelRows::Case which : std::span(rows.cases()).first(rows.cases().size() - 1)) {
        const Label otherwise = writer_.label();
        writer_.branch(rows.misses_any_lane(which), otherwise);
        keep(rows.load(which));
        writer_.jump(done);
        writer_.bind(otherwise);
    }
    const TexelRows::Case last = rows.cases()[rows.cases().size() - 1];
    writer_.unless(rows.misses_any_lane(last), [&] { keep(rows.load(last)); }, [&] { keep(load_each_lane(vector)); });
    writer_.bind(done);
    return results;
}

/// Each quad's four lanes take as many vectors as each has words.
Group TexelLoads::load_each_lane(const TexelVector& vector) {
    const uint32_t words = vector.load.row_words();
    vector.stage_indices();
    Group results;
    for (const Register row : std::span(vector.rows.first).first(vector.load.rows)) {
        Group pieces;
        for (uint32_t first_lane = 0; first_lane < 4; first_lane += 4 / words) {
            pieces.push_back(writer_.load_pieces(words * word_bytes, row, vector.rows.unit,
                                                 vector.staged + first_lane * word_bytes));
            if (!vector.load.zips_halves) continue;
            const Register order = writer_.lanes(
                [&](uint32_t lane) { return bytes_of_part(vector.load, lane % 2) + lane % 4 / 2 * 0x0808'0808; });
            pieces.back() = writer_.apply(Opcode::shuffle_bytes, pieces.back(), order);
        }
        for (const Register word : unzip(writer_, pieces)) results.push_back(word);
    }
    return results;
}

/// A cache line holds the texels of many neighboring lanes, so the corners of each two quads stand for the rest.
void TexelLoads::prefetch(const Node& node) {
    const Address indices = step_.place_in_scratch(node.arguments[0]).value();
    const Register texels = writer_.pointer_to(step_.base_of(node.subject));
    constexpr uint32_t run = 8;
    for (const uint32_t i : step_.indices())
        for (uint32_t lane = i * writer_.width; lane < (i + 1) * writer_.width; ++lane)
            if (lane % run == 0 || lane % run == run - 1)
                writer_.prefetch(texels, writer_.load(Bank::scalar, indices + lane * word_bytes),
                                 program_.memories[node.subject].unit);
}

void TexelLoads::look_up(NodeId id) {
    const Node& node = program_.nodes[id];
    const Address table = step_.base_of(node.subject);
    if (!node.varying) {
        const Register offset = writer_.shift(Opcode::shift_left, step_.scalar(node.arguments[0]), log_word_bytes);
        const Address entry{writer_.apply_wide(Opcode::add, offset, table.base), table.offset};
        const Register scalar = writer_.load(Bank::scalar, entry);
        return step_.define_uniform(id, scalar, writer_.load_broadcast(entry));
    }
    const Vectors indices = step_.vectors(node.arguments[0]);
    step_.define(id, step_.generate([&](uint32_t i) { return table_entries_at(table, indices[i]); }));
}

Register TexelLoads::table_entries_at(Address table, Register indices) {
    if (writer_.width == 4) {
        const Address staged = writer_.staging(sizeof(Lanes));
        writer_.store(staged, indices);
        return writer_.load_pieces(word_bytes, writer_.pointer_to(table), word_bytes, staged);
    }
    const auto from = [&](uint32_t first) {
        return writer_.apply(Opcode::permute, indices, writer_.load(Bank::vector, table + first * word_bytes));
    };
    if (writer_.width == table_entries) return from(0);
    const Register in_first = writer_.compare(Condition::less, indices, writer_.splat(writer_.width));
    const Register first = from(0);
    return writer_.select(in_first, first, from(writer_.width));
}

} // namespace verso::jit
