// Where each node's value is while one step of a region runs. A varying one is in a few interleaved vectors, or in
// scratch if another region made it. A uniform one is written both as a scalar and as a vector, and `remove_unused`
// later drops whichever nothing asked for.
#pragma once

#include "jit/lower/writer.h"
#include "jit/passes/schedule.h"

#include <ranges>

namespace verso::jit {

constexpr uint32_t word_bytes = 4, log_word_bytes = 2;

/// One value for all the lanes of a step.
using Vectors = std::array<Register, max_vectors>;

constexpr Address in_batch(size_t offset) { return {pinned::batch, int32_t(offset)}; }
/// The step's own part of an array with a word for each lane.
constexpr Address own_lanes_in_batch(size_t offset) { return {pinned::batch_step, int32_t(offset)}; }
constexpr Address own_lanes_in_scratch(size_t offset) { return {pinned::scratch_step, int32_t(offset)}; }

class Step {
public:
    /// Writes what the whole function needs first.
    Step(Writer& writer, const Program& program, const Schedule& schedule);

    /// Between these two, code runs once for each `count()` vectors of lanes.
    void begin_region(RegionId region);
    void end_region();
    RegionId region() const { return region_; }
    uint32_t count() const { return count_; }

    /// The bank of a type's vectors.
    Bank bank_of(Type type) const { return type == Type::boolean ? writer_.mask_bank : Bank::vector; }

    Register scalar(NodeId uniform);
    Test test(NodeId uniform_boolean);
    Vectors vectors(NodeId id);

    /// Where the step's lanes of a varying node are kept for other regions, if they are.
    std::optional<Address> place_in_scratch(NodeId id) const;

    void define(NodeId id, const Vectors& vectors);
    /// From a scalar, a vector or a mask.
    void define_uniform(NodeId id, Register value);
    void define_uniform(NodeId id, Register scalar, Register vector);
    void define_uniform(NodeId id, const Test& test);

    /// Those of the vectors that are being written.
    auto indices() const { return std::views::iota(first_, past_); }
    /// One vector for each `make(index)`.
    template <class Make>
    Vectors generate(const Make& make) const {
        Vectors vectors{};
        for (const uint32_t i : indices()) vectors[i] = make(i);
        return vectors;
    }
    /// Calls `write` for one vector after another. Meanwhile, what generates, defines or stores sees only that one.
    template <class Write>
    void one_at_a_time(const Write& write) {
        for (first_ = 0; first_ < count_; ++first_) {
            past_ = first_ + 1;
            write();
        }
        first_ = 0;
    }
    static Vectors repeated(Register vector) { return {vector, vector, vector, vector}; }
    std::span<const Register> in_use(const Vectors& vectors) const {
        return std::span(vectors).subspan(first_, past_ - first_);
    }

    /// Where the step's lanes are in `Batch::live`.
    struct LiveBits {
        Address word;
        Register first;
    };
    LiveBits live_bits();
    Vectors live_masks() { return masks_from(own_live_bits()); }
    /// A scalar with a bit for each of the step's lanes.
    Register packed(NodeId mask);
    Vectors load_lanes(Bank bank, Address address);
    void store_lanes(Address address, const Vectors& vectors);

    Address base_of(MemoryId memory) const { return memories_[memory].base; }

private:
    struct Location {
        Address base;
        Register bytes = no_register;
    };
    struct Forms {
        Vectors vectors{};
        RegionId region = no_region; ///< In which the vectors of a varying node or a leaf hold.
        Register scalar = no_register;
        Test test;
    };

    Register descriptor_field(Binding binding, size_t offset);
    Location locate(MemoryId id);
    Address in_scratch(uint32_t offset) const;
    Register own_live_bits();
    Register running_lanes();
    /// From a scalar with a bit for each of the step's lanes.
    Vectors masks_from(Register own);
    void zero_scratch();
    Vectors running_masks();
    Vectors lanes_at(Type type, Address address);
    Address address_of(const Node& leaf) const;
    Register vector_of(Register scalar, Type type);
    Vectors bring_into_region(NodeId id);
    void load_uniforms();

    Writer& writer_;
    const Program& program_;
    const Schedule& schedule_;
    Register lanes_end_;
    std::vector<Location> memories_;
    std::vector<Forms> forms_; ///< By node.

    RegionId region_ = no_region;
    size_t searched_ = 0; ///< How far `load_uniforms` has got in the program's order.
    uint32_t count_ = 0;
    uint32_t first_ = 0, past_ = 0;
    Label top_ = 0;
    Position top_position_ = 0;
    Register first_lane_ = no_register;
    Vectors lane_indices_{}, running_masks_{};
};

} // namespace verso::jit
