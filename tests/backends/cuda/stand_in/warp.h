#pragma once

#include "module.h"

#include <bit>
#include <utility>

namespace stand_in {

template <class T>
using Lanes = std::array<T, warp_size>;

struct Launch {
    const Module& module;
    const Kernel& kernel;
    std::array<uint32_t, 3> blocks;
    uint32_t threads, dynamic_shared_bytes;
    std::vector<std::byte> parameter;
    bool has_stack;
};

/// Runs one block after another. Throws a std::runtime_error for what a card would fault on, or leave undefined.
void run(Launch launch);

/// 32 threads, which take each instruction together for as long as they go the same way. Once they have parted, those
/// that are earliest in the code go first.
class Warp {
public:
    void prepare(Launch& launch, std::span<std::byte> shared);
    void start(std::array<uint32_t, 3> block, uint32_t first_thread);
    /// Runs to the next barrier. False if every thread has ended instead.
    bool resume();

    // For instructions, which act on the enabled lanes.

    uint32_t enabled() const { return enabled_; }
    template <class Visit>
    void for_each_lane(const Visit& visit) const {
        for (uint32_t left = enabled_; left != 0; left &= left - 1) visit(uint32_t(std::countr_zero(left)));
    }

    template <class T>
    [[gnu::always_inline]] T get(Operand operand, uint32_t lane) const {
        const Plane* plane = &planes_[operand.plane];
        if constexpr (sizeof(T) == 8)
            return std::bit_cast<T>(uint64_t(plane[1][lane]) << 32 | plane[0][lane]);
        else if constexpr (sizeof(T) == 4)
            return std::bit_cast<T>(plane[0][lane]);
        else
            return T(plane[0][lane]);
    }

    template <class T>
    [[gnu::always_inline]] void set(Operand operand, const Lanes<T>& values) {
        const auto merge = [&](Plane& plane, int shift) {
            Plane merged;
            for (uint32_t lane = 0; lane < warp_size; ++lane)
                merged[lane] = (uint32_t(bits_of(values[lane]) >> shift) & mask_[lane]) | (plane[lane] & ~mask_[lane]);
            plane = merged;
        };
        merge(planes_[operand.plane], 0);
        if constexpr (sizeof(T) == 8) merge(planes_[operand.plane + 1], 32);
    }

    /// Widens the value to its register.
    template <class T>
    void set(Operand operand, uint32_t lane, T value) {
        planes_[operand.plane][lane] = uint32_t(value); // NOLINT(bugprone-signed-char-misuse)
        if (operand.is_wide) planes_[operand.plane + 1][lane] = uint32_t(uint64_t(value) >> 32);
    }

    uint32_t lanes_where(Operand predicate) const;

    /// Checks that the access is aligned, in bounds, and in a space that the instruction names.
    std::byte* locate(const Instruction& access, Operand address, uint32_t lane, uint32_t bytes) {
        const uint64_t at = get<uint64_t>(address, lane) + access.offset;
        if (block_.holds(at, bytes) && at % bytes == 0 && (access.spaces >> int(Space::card) & 1) != 0)
            return Heap::on_host(at);
        return search(access, at, lane, bytes);
    }

private:
    /// Threads that are at one instruction.
    struct Group {
        uint32_t position, lanes;
        enum State : uint8_t { ready, awaits_members, at_barrier } state = ready;
    };

    template <class T>
    static auto bits_of(T value) {
        if constexpr (sizeof(T) == 8)
            return std::bit_cast<uint64_t>(value);
        else if constexpr (sizeof(T) == 4)
            return std::bit_cast<uint32_t>(value);
        else
            return uint32_t(value);
    }

    void enable(uint32_t lanes);
    void add(Group group);
    void advance(Group group, uint32_t stop);
    void steer(const Instruction& instruction, Group group, uint32_t acting);
    uint32_t lanes_with_members(const Instruction& instruction, uint32_t present) const;
    std::byte* search(const Instruction& access, uint64_t address, uint32_t lane, uint32_t bytes);

    Launch* launch_ = nullptr;
    std::vector<Plane> planes_;
    std::vector<std::byte> local_;
    std::span<std::byte> shared_;
    Heap::Block block_; ///< Where the last access to the heap was.

    std::vector<Group> groups_; ///< Sorted.
    uint32_t alive_ = 0, enabled_ = 0;
    Plane mask_{}; ///< All ones in the enabled lanes.
};

} // namespace stand_in
