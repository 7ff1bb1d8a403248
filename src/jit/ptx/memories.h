#pragma once

#include "jit/ptx/ptx.h"
#include "jit/ptx/text.h"

namespace verso::jit::ptx {

constexpr uint32_t most_parts = 8;

/// The register that holds one result of a load.
inline std::string part_of(NodeId whole, uint32_t part) { return fmt::format("%part{}", most_parts * whole + part); }

/// Throws an Exception if the shader's arrays are more than a card's threads can have.
void check_memories(const Program& program);

/// Writes a shader's accesses to constants, buffers, texels, tables, and shared and local arrays.
class Memories {
public:
    Memories(Text& text, const Program& program, const Surroundings& surroundings);

    /// Declares and zeroes the arrays. Returns the tables, which belong outside the kernel.
    std::string declare();

    /// Both return a register.
    std::string fixed_word(const Node& load);
    std::string bytes_in(MemoryId memory);

    /// The constant that a load's offset adds to its first argument, where the instruction can add it. Else 0.
    uint32_t field_of(const Node& load) const;
    /// `start` is the offset without that constant.
    void load(NodeId id, const std::string& enabled, const std::string& start);
    void load_texels(NodeId id, const Operands& operands);
    void look_up(const Node& entry, const std::string& result, const std::string& index);
    void store(const Node& node, const Operands& operands);
    void atomic(const Node& node, const std::string& result, const Operands& operands);
    void fence();

private:
    void zero(MemoryId memory, const char* first_word, uint32_t threads);
    std::string base_of(MemoryId memory);
    std::string in_binding(MemoryId memory, uint32_t offset, const char* separator) const;
    bool misses_into_zeros(const Memory& memory) const;
    void load_row(NodeId id, uint32_t row);
    void point_at(const Node& access, const std::string& offset);
    const char* space_of(const Memory& memory) const;
    bool is_one_vector(const Node& access) const;
    uint32_t alignment_of(const Node& node) const;

    Text& text_;
    const Program& program_;
    const Surroundings& surroundings_;
    std::vector<uint32_t> alignments_; ///< By node: a power of two, up to 16, that its value is a multiple of.
    bool communicates_ = false;        ///< Through buffers, with other workgroups while they run.
};

} // namespace verso::jit::ptx
