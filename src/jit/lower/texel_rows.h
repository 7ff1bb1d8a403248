// Where neighboring lanes read neighboring texels, a few loads of whole rows serve them all. That is so in two cases,
// which the code tests for as it runs:
//
//   aligned   the texels lie in the image as the lanes' pixels or invocations do
//   huddled   the squares of each quad lie within 16 bytes of three rows, as they do when the image is not shrunk
#pragma once

#include "jit/lower/access.h"

namespace verso::jit {

/// Where each lane's pixel or invocation is, from the first of its vector.
struct LaneLayout {
    LaneLayout(const Program& program, uint32_t width);

    uint32_t column_of(uint32_t lane) const { return in_quads ? lane / 4 * 2 + lane % 2 : lane % row_lanes; }
    uint32_t row_of(uint32_t lane) const { return in_quads ? lane / 2 % 2 : lane / row_lanes; }

    bool in_quads;
    uint32_t row_lanes = 0; ///< Of a vector's lanes, how many are in one row. 0 unless they fill one or two.
};

/// What all the loads from one image can share.
struct ImageRows {
    /// The image has `width` texels to a row, as a scalar and as a vector, and `unit` bytes to a texel.
    ImageRows(Writer& writer, const LaneLayout& layout, Register texels, uint32_t unit, Register width,
              Register widths);

    uint32_t unit;
    Register widths;
    std::array<Register, 3> first; ///< The texels, moved down by 0 to 2 rows, so that one index serves for them all.
    std::array<Register, 2> ahead; ///< The same, for the rows of a strip that is further down the tile.
    Register places = no_register; ///< The indices of aligned lanes, less that of the first.
};

/// One vector of an `Op::texels`.
struct TexelVector {
    Writer& writer;
    TexelLoad load;
    const ImageRows& rows;
    Register indices;
    Address staged;                ///< Room for the indices.
    bool is_staged;                ///< They are there already.
    uint32_t number, step_vectors; ///< Its place in its step, and how many that has.

    void stage_indices() const {
        if (!is_staged) writer.store(staged, indices);
    }
};

/// Which of a row's bytes one of its parts holds.
constexpr uint32_t bytes_of_part(const TexelLoad& load, uint32_t part) {
    return load.zips_halves ? 0x0504'0100 + part * 0x0202'0202 : 0x0302'0100 + part * 0x0404'0404;
}

/// Where it has any case, making it writes a prefetch.
class TexelRows {
public:
    enum class Case : uint8_t { aligned, huddled };

    TexelRows(const TexelVector& vector, const LaneLayout& layout);

    /// Those that are worth testing for, the cheapest first.
    const ShortList<Case, 2>& cases() const { return cases_; }
    Test misses_any_lane(Case which);
    /// The parts, once that has found no lane.
    Group load(Case which);

private:
    void prefetch();
    bool fits_a_quad() const;
    Register aligned_lanes();
    Register huddled_lanes();
    Register load_row(Opcode op, uint32_t row, uint32_t bytes_on = 0);
    template <class BytesOf>
    Register load_narrow_row(uint32_t row, const BytesOf& bytes_of);
    Group load_aligned_squares();
    Group load_aligned();
    Group load_huddled();

    const TexelVector& vector_;
    Writer& writer_;
    const LaneLayout& layout_;
    ShortList<Case, 2> cases_;
    Register first_index_ = no_register; ///< That of the first lane.
    // Of huddled lanes, from the first of their quad.
    Register columns_ = no_register, in_second_row_ = no_register;
};

} // namespace verso::jit
