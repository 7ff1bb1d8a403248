#include "jit/lower/texel_rows.h"

#include <bit>

namespace verso::jit {
namespace {

constexpr uint32_t quad_bytes = 16, every_byte = 0x0101'0101;
/// A tile's batches go across it in squares of this side.
constexpr uint32_t rows_ahead = 8;

} // namespace

LaneLayout::LaneLayout(const Program& program, uint32_t width) : in_quads(program.stage == Stage::fragment) {
    if (in_quads || program.row_length == width / 2)
        row_lanes = width / 2;
    else if (program.stage == Stage::compute && program.row_length % width == 0)
        row_lanes = width;
}

ImageRows::ImageRows(Writer& writer, const LaneLayout& layout, Register texels, uint32_t unit, Register width,
                     Register widths)
    : unit(unit), widths(widths) {
    const auto start_of = [&](uint32_t row) {
        return writer.apply_wide(Opcode::add, writer.integers(Opcode::multiply, width, writer.word(row * unit)),
                                 texels);
    };
    first = {texels, start_of(1), start_of(2)};
    ahead = {start_of(rows_ahead), start_of(rows_ahead + 1)};
    if (layout.row_lanes == 0) return;
    const Register columns = writer.lanes([&](uint32_t lane) { return layout.column_of(lane); });
    const Register second_row = writer.lanes([&](uint32_t lane) { return layout.row_of(lane) * ~0u; });
    places = writer.apply(Opcode::add, writer.apply(Opcode::bit_and, widths, second_row), columns);
}

TexelRows::TexelRows(const TexelVector& vector, const LaneLayout& layout)
    : vector_(vector), writer_(vector.writer), layout_(layout) {
    if (!vector.load.has_adjacent_lanes() || layout_.row_lanes == 0) return;

    const uint32_t unit = vector.rows.unit;
    if (!layout_.in_quads && (unit > word_bytes || vector.load.rows == 2)) return;
    if (unit == word_bytes || unit == 2 * word_bytes || (unit < word_bytes && fits_a_quad()))
        cases_.push_back(Case::aligned);
    if (unit <= word_bytes && vector.load.rows == 2) cases_.push_back(Case::huddled);
    if (cases_.empty()) return;
    first_index_ = writer_.convert(Opcode::first_lane, Bank::scalar, vector_.indices);
    if (layout_.in_quads && vector_.load.neighbors == TexelLoad::Neighbors::streaming) prefetch();
}

/// Whether all that aligned lanes want of one row does.
bool TexelRows::fits_a_quad() const {
    return (layout_.row_lanes - 1) * vector_.rows.unit + vector_.load.row_bytes <= quad_bytes;
}

/// Asks for the rows that the lanes further down the tile will want. Vectors that share a strip take one each.
void TexelRows::prefetch() {
    const bool shares_strip = writer_.width < packet_lanes && vector_.step_vectors > 1;
    for (uint32_t row = 0; row < 2; ++row)
        if (!shares_strip || vector_.number % 2 == row)
            writer_.prefetch(vector_.rows.ahead[row], first_index_, vector_.rows.unit);
}

Test TexelRows::misses_any_lane(Case which) {
    const Register served = which == Case::aligned ? aligned_lanes() : huddled_lanes();
    return {Condition::not_equal, writer_.pack({&served, 1}), writer_.word((1u << writer_.width) - 1)};
}

Group TexelRows::load(Case which) { return which == Case::aligned ? load_aligned() : load_huddled(); }

// Aligned.

Register TexelRows::aligned_lanes() {
    const Register first = writer_.convert(Opcode::broadcast, Bank::vector, vector_.indices);
    return writer_.compare(Condition::equal, vector_.indices, writer_.apply(Opcode::add, first, vector_.rows.places));
}

Register TexelRows::load_row(Opcode op, uint32_t row, uint32_t bytes_on) {
    return writer_.load_indexed(op, Address{vector_.rows.first[row]} + bytes_on, first_index_, vector_.rows.unit);
}

/// A word for each lane, from one row of texels of at most four bytes. `bytes_of(lane, place_of)` says which bytes,
/// where `place_of(lane)` is that of a lane's first texel, in every byte.
template <class BytesOf>
Register TexelRows::load_narrow_row(uint32_t row, const BytesOf& bytes_of) {
    const auto first_column_at = [&](uint32_t lane) { return fits_a_quad() ? 0 : layout_.column_of(lane / 4 * 4); };
    const Register texels =
        fits_a_quad() ? load_row(Opcode::load_quad, row)
                      : writer_.apply(Opcode::permute,
                                      writer_.lanes([&](uint32_t lane) { return first_column_at(lane) + lane % 4; }),
                                      load_row(Opcode::load_row, row));
    const auto place_of = [&](uint32_t lane) {
        return (layout_.column_of(lane) - first_column_at(lane)) * vector_.rows.unit * every_byte;
    };
    return writer_.apply(Opcode::shuffle_bytes, texels,
                         writer_.lanes([&](uint32_t lane) { return bytes_of(lane, place_of); }));
}

/// In each quad, a row is loaded as both parts of the left lanes' pair, and then both of the right lanes'.
Group TexelRows::load_aligned_squares() {
    const uint32_t words = vector_.load.row_words();
    const auto load_pairs = [&](uint32_t row) {
        return load_narrow_row(row, [&](uint32_t lane, const auto& place_of) {
            return place_of(lane / 4 * 4 + lane / 2 % 2) + bytes_of_part(vector_.load, lane % words);
        });
    };
    Group parts;
    Register upper = load_pairs(0);
    for (uint32_t row = 0; row < vector_.load.rows; ++row) {
        const Register lower = load_pairs(row + 1);
        const Group both = unzip(writer_, {upper, lower});
        for (uint32_t word = 0; word < words; ++word) parts.push_back(both[word]);
        upper = lower;
    }
    return parts;
}

Group TexelRows::load_aligned() {
    const auto own_lanes_of = [&](uint32_t row) {
        return load_narrow_row(row, [&](uint32_t lane, const auto& place_of) {
            return layout_.row_of(lane) == row ? place_of(lane) + bytes_of_part(vector_.load, 0)
                                               : cleared_byte * every_byte;
        });
    };
    if (layout_.row_lanes == writer_.width)
        return {vector_.rows.unit == word_bytes ? load_row(Opcode::load_row, 0) : own_lanes_of(0)};
    if (vector_.rows.unit <= word_bytes) {
        if (vector_.load.rows == 2) return load_aligned_squares();
        const Register top = own_lanes_of(0);
        return {writer_.apply(Opcode::bit_or, top, own_lanes_of(1))};
    }

    // Two texels of a row fill a quad.
    const auto load_columns = [&](uint32_t row) {
        Group texels;
        for (uint32_t first = 0; first < vector_.load.row_bytes; first += vector_.rows.unit)
            texels.push_back(load_row(Opcode::load_row, row, first));
        return texels;
    };
    Group parts, upper = load_columns(0);
    for (uint32_t row = 0; row < vector_.load.rows; ++row) {
        const Group lower = load_columns(row + 1);
        for (size_t column = 0; column < lower.size(); ++column)
            for (const Register word : unzip(writer_, {upper[column], lower[column]})) parts.push_back(word);
        upper = lower;
    }
    return parts;
}

// Huddled.

Register TexelRows::huddled_lanes() {
    constexpr uint32_t last_column = 2; // Its right tap is then the last of four texels.
    const Register first = writer_.apply(Opcode::quad_swizzle, vector_.indices);
    const Register distances = writer_.apply(Opcode::subtract, vector_.indices, first);
    in_second_row_ = writer_.compare(Condition::less, writer_.splat(last_column), distances);
    columns_ = writer_.apply(Opcode::subtract, distances,
                             writer_.select(in_second_row_, vector_.rows.widths, writer_.splat(0)));
    return writer_.compare(Condition::below, columns_, writer_.splat(last_column + 1));
}

Group TexelRows::load_huddled() {
    vector_.stage_indices();
    const Register first_bytes =
        writer_.shift(Opcode::shift_left, columns_, uint32_t(std::countr_zero(vector_.rows.unit)));
    const Register in_every_byte =
        writer_.apply(Opcode::shuffle_bytes, first_bytes,
                      writer_.lanes([&](uint32_t lane) { return lane % 4 * word_bytes * every_byte; }));
    Group orders;
    for (uint32_t part = 0; part < vector_.load.row_words(); ++part)
        orders.push_back(writer_.apply(Opcode::add, in_every_byte, writer_.splat(bytes_of_part(vector_.load, part))));

    const auto load_words = [&](uint32_t row) {
        const Register texels =
            writer_.load_pieces(quad_bytes, vector_.rows.first[row], vector_.rows.unit, vector_.staged);
        Group words;
        for (const Register order : orders) words.push_back(writer_.apply(Opcode::shuffle_bytes, texels, order));
        return words;
    };
    Group parts, upper = load_words(0);
    for (uint32_t row = 0; row < vector_.load.rows; ++row) {
        const Group lower = load_words(row + 1);
        for (size_t word = 0; word < lower.size(); ++word)
            parts.push_back(writer_.select(in_second_row_, lower[word], upper[word]));
        upper = lower;
    }
    return parts;
}

} // namespace verso::jit
