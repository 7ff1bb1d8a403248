// `Op::texels` and `Op::table_entry`. In general each lane's texels are loaded by themselves, and shuffled into a
// vector for each word. `texel_rows.h` has the shortcuts.
#pragma once

#include "jit/lower/texel_rows.h"

#include <map>

namespace verso::jit {

class TexelLoads {
public:
    TexelLoads(Writer& writer, Step& step, const Program& program)
        : writer_(writer), step_(step), program_(program), layout_(program, writer.width) {}

    /// Called once, after the prologue.
    void find_rows();
    /// Keeps its results for the parts that follow.
    void load(const Node& node);
    void take_part(NodeId id) { step_.define(id, loaded_[program_.nodes[id].immediate]); }

    void prefetch(const Node& node);
    void look_up(NodeId table_entry);

private:
    Register table_entries_at(Address table, Register indices);
    Group load_vector(const TexelVector& vector, uint8_t channels);
    Group load_each_lane(const TexelVector& vector);

    Writer& writer_;
    Step& step_;
    const Program& program_;
    const LaneLayout layout_;
    std::map<std::pair<MemoryId, NodeId>, ImageRows> rows_; ///< By memory and width.
    std::array<Vectors, 8> loaded_{};
};

} // namespace verso::jit
