#include "jit/passes/schedule.h"

#include "base/ranges.h"
#include "spirv/refuse.h"

#include <algorithm>
#include <bit>

namespace verso::jit {
namespace {

constexpr uint64_t max_memory_bytes = 256 << 20;
// In operations. Past the second, a region's code would leave the instruction cache between its steps.
constexpr uint32_t long_region = 32, longest_region = 1024;
/// About how many instructions a load of texels takes, and how many a step that has such loads may have. One with a
/// loop gains from its vectors for as long as the processor can keep it decoded.
constexpr uint32_t instructions_per_texel_load = 20, longest_straight_step = 600, longest_step_with_loops = 3200;

uint32_t lanes_of(const Program& program) { return round_up(std::max(program.invocations, 1u), batch_lanes); }

/// Stores and atomics could show how fragments are batched, and arrays would outgrow the cache. A short batch is also
/// more often discarded whole, which ends its run.
bool takes_long_batches(const Program& program) {
    const auto wants_short = [&](NodeId id) {
        const Op op = program.nodes[id].op;
        return op == Op::store || op == Op::atomic || op == Op::retire;
    };
    return program.stage == Stage::fragment && std::ranges::none_of(program.order, wants_short) &&
           std::ranges::count(program.memories, Memory::Kind::local, &Memory::kind) == 0;
}

uint64_t scratch_bytes_of(const Memory& memory, const Program& program) {
    const uint64_t copies =
        memory.kind == Memory::Kind::local ? lanes_of(program) : memory.kind == Memory::Kind::shared;
    return memory.bytes * copies;
}

/// By the node that begins it: whether a construct lies around regions, not in one.
std::vector<bool> find_outer_constructs(const Program& program) {
    std::vector<bool> outer(program.nodes.size());
    for (bool changed = true; std::exchange(changed, false);) {
        std::vector<NodeId> open;
        for (const NodeId id : program.order) {
            const Node& node = program.nodes[id];
            if (begins_construct(node.op)) open.push_back(id);
            if (node.op == Op::end) open.pop_back();
            if (!node.collective && !(node.op == Op::leave && outer[node.subject])) continue;
            for (auto around = open.rbegin(); around != open.rend() && !outer[*around]; ++around)
                changed = outer[*around] = true;
        }
    }
    return outer;
}

class Scheduler {
public:
    Scheduler(const Program& program, uint32_t width)
        : program_(program),
          width_(width),
          max_vectors_(program.stage == Stage::compute
                           ? std::min(max_vectors, std::bit_ceil(divide_up(program.invocations, width)))
                           : max_vectors) {
        result_.lanes = takes_long_batches(program) ? long_batch_lanes : lanes_of(program);
        result_.region_of.assign(program.nodes.size(), no_region);
        result_.node_offsets.resize(program.nodes.size());
        result_.variable_offsets.resize(program.variables.size());
    }

    Schedule run() {
        cut();
        fit_lookups_in_cache();
        fix_steps_for_atomics();
        for (const Region& region : result_.regions)
            result_.longest_step = std::max(result_.longest_step, region.vectors * width_);
        place_memories();
        place_variables();
        place_nodes();
        result_.scratch_bytes = uint32_t(size_);
        return std::move(result_);
    }

private:
    void cut() {
        const std::vector<bool> outer = find_outer_constructs(program_);
        std::vector<NodeId> loops{~0u}; // For each open construct.
        uint32_t inner_depth = 0;
        bool in_region = false;
        for (const NodeId id : program_.order) {
            const Node& node = program_.nodes[id];
            if (inner_depth == 0 && node.op != Op::part && operations_ >= longest_region) in_region = false;

            if (begins_construct(node.op) && !outer[id]) ++inner_depth;
            if (inner_depth == 0 && is_control(node.op)) in_region = false;
            const bool needs_lanes = inner_depth != 0 || node.op == Op::any || node.varying;
            if (needs_lanes && !std::exchange(in_region, true)) {
                result_.regions.emplace_back();
                region_loops_.push_back(loops.back());
                operations_ = 0;
            }
            if (begins_construct(node.op)) loops.push_back(node.op == Op::begin_loop ? id : loops.back());
            if (node.op == Op::end) loops.pop_back();
            if (in_region) add_to_region(id);
            if (node.op == Op::end && inner_depth != 0) --inner_depth;
            if (node.collective) in_region = false;
        }
    }

    void add_to_region(NodeId id) {
        const Node& node = program_.nodes[id];
        Region& region = result_.regions.back();
        result_.region_of[id] = RegionId(result_.regions.size() - 1);

        // Loops are bound by latency. Straight code overlaps with its own next step unless it is long.
        // A step of one packet wastes no lanes, and longer ones do in a batch that is not full.
        operations_ += node.varying && is_arithmetic(node.op);
        if (program_.stage != Stage::vertex) {
            const uint32_t lanes = operations_ < long_region ? packet_lanes : std::max(packet_lanes, 2 * width_);
            region.vectors = std::max(region.vectors, std::min(lanes / width_, max_vectors_));
        }
        if (node.op == Op::begin_loop) region.vectors = max_vectors_;
    }

    /// Lookups are long, and their taps overlap each other without the help of more vectors. Loops and rare branches
    /// do not count, since the first find themselves in the cache, and the second take no room there.
    void fit_lookups_in_cache() {
        struct Block {
            bool counts, else_counts;
        };
        struct Length {
            uint32_t operations = 0, loads = 0, most = longest_straight_step;
        };
        std::vector<Block> open{{true, true}};
        std::vector<Length> lengths(result_.regions.size());
        for (const NodeId id : program_.order) {
            const Node& node = program_.nodes[id];
            const bool counts = open.back().counts;
            if (begins_construct(node.op))
                open.push_back({counts && node.op != Op::begin_loop, counts && node.immediate == 0});
            if (node.op == Op::begin_else) open.back().counts = open.back().else_counts;
            if (node.op == Op::end) open.pop_back();
            if (!counts || result_.region_of[id] == no_region) continue;
            Length& length = lengths[result_.region_of[id]];
            if (node.op == Op::begin_loop) length.most = longest_step_with_loops;
            length.loads += node.op == Op::texels;
            length.operations += node.varying && is_arithmetic(node.op);
        }
        for (RegionId id = 0; id < lengths.size(); ++id) {
            const auto [operations, loads, most] = lengths[id];
            const uint32_t each = loads == 0 ? 0 : operations + loads * instructions_per_texel_load;
            for (uint32_t& vectors = result_.regions[id].vectors; vectors > 1 && vectors * each > most;) vectors /= 2;
        }
    }

    /// The lanes of a step take turns at each atomic, so what one finds there depends on how many share its step.
    void fix_steps_for_atomics() {
        if (std::ranges::none_of(program_.order, [&](NodeId id) { return program_.nodes[id].op == Op::atomic; }))
            return;
        for (Region& region : result_.regions) region.vectors = packet_lanes / width_;
    }

    uint32_t reserve(uint64_t bytes) {
        const uint64_t offset = std::exchange(size_, size_ + round_up(bytes, alignof(Lanes)));
        if (size_ > INT32_MAX / 2) throw std::bad_alloc(); // Instructions have 32 bits for an offset.
        return uint32_t(offset);
    }

    /// With a cache line to spare, where slots would otherwise all fall into one set of the cache.
    uint32_t reserve_slot() {
        return reserve(result_.lanes * sizeof(float) + (result_.lanes > batch_lanes ? alignof(Lanes) : 0));
    }

    void place_memories() {
        for (const Memory& memory : program_.memories)
            result_.memory_offsets.push_back(reserve(scratch_bytes_of(memory, program_)));
    }

    void place_variables() {
        std::vector<std::optional<RegionId>> home(program_.variables.size());
        std::vector<bool> shared(program_.variables.size());
        for (const NodeId id : program_.order) {
            const Node& node = program_.nodes[id];
            if (node.op != Op::get && node.op != Op::set) continue;
            if (!home[node.subject]) home[node.subject] = result_.region_of[id];
            if (home[node.subject] != result_.region_of[id]) shared[node.subject] = true;
        }
        list_uniform_variables(shared);
        const auto in_scratch = [&](VariableId id) { return shared[id] && program_.variables[id].varying; };
        // A derivative can see lanes that were never set, and what it sees must not depend on an earlier run.
        const auto is_zeroed = [&](VariableId id) { return program_.has_helpers && program_.variables[id].blended; };
        for (VariableId id = 0; id < home.size(); ++id)
            if (in_scratch(id) && is_zeroed(id)) result_.variable_offsets[id] = reserve_slot();
        result_.zeroed_bytes = uint32_t(size_);
        for (VariableId id = 0; id < home.size(); ++id) {
            if (in_scratch(id) && !is_zeroed(id)) result_.variable_offsets[id] = reserve_slot();
            if (!shared[id] && home[id].value_or(no_region) != no_region)
                result_.regions[*home[id]].own_variables.push_back(id);
        }
    }

    void list_uniform_variables(const std::vector<bool>& shared) {
        std::vector<RegionId> listed_in(shared.size(), no_region);
        for (const NodeId id : program_.order) {
            const Node& node = program_.nodes[id];
            const RegionId region = result_.region_of[id];
            if (node.op != Op::set || node.varying || region == no_region || !shared[node.subject]) continue;
            if (std::exchange(listed_in[node.subject], region) != region)
                result_.regions[region].uniform_variables.push_back(node.subject);
        }
    }

    /// Slots are reused, to leave the cache to textures. One that a region reads is not written before the next region.
    void place_nodes() {
        std::vector<std::optional<NodeId>> last_far_use(program_.nodes.size());
        for (const NodeId id : program_.order) {
            if (program_.nodes[id].op == Op::part) continue;
            for (const NodeId argument : program_.nodes[id].arguments)
                if (program_.nodes[argument].varying && result_.region_of[argument] != result_.region_of[id])
                    last_far_use[argument] = id;
        }

        std::vector<uint32_t> free_slots, read_slots;
        RegionId region = no_region;
        for (const NodeId id : program_.order) {
            if (std::exchange(region, result_.region_of[id]) != result_.region_of[id]) {
                free_slots.insert(free_slots.end(), read_slots.begin(), read_slots.end());
                read_slots.clear();
            }
            for (const NodeId argument : program_.nodes[id].arguments) {
                const std::optional<uint32_t> slot = result_.node_offsets[argument];
                // A use in a loop that the value comes from outside of is not its last.
                if (!slot || last_far_use[argument] != id || loop_around(argument) != loop_around(id)) continue;
                read_slots.push_back(*slot);
                last_far_use[argument].reset();
            }
            if (!last_far_use[id]) continue;
            if (free_slots.empty()) free_slots.push_back(reserve_slot());
            result_.node_offsets[id] = free_slots.back();
            free_slots.pop_back();
        }
    }

    NodeId loop_around(NodeId id) const { return region_loops_[result_.region_of[id]]; }

    const Program& program_;
    const uint32_t width_, max_vectors_;
    Schedule result_;
    uint64_t size_ = 0;
    uint32_t operations_ = 0;          ///< In the last region so far.
    std::vector<NodeId> region_loops_; ///< By region: the innermost loop around it.
};

} // namespace

void check_memory_limit(const Program& program) {
    uint64_t bytes = 0;
    for (const Memory& memory : program.memories) bytes += scratch_bytes_of(memory, program);
    if (bytes > max_memory_bytes)
        spirv::refuse("its variables take more than {} MiB for one batch", max_memory_bytes >> 20);
}

Schedule schedule(const Program& program, uint32_t width) { return Scheduler(program, width).run(); }

} // namespace verso::jit
