#include "warp.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

namespace stand_in {
namespace {

using Flow = Instruction::Flow;

std::string_view line_of(std::string_view text, uint32_t number) {
    for (; number > 1; --number) text.remove_prefix(text.find('\n') + 1);
    return text.substr(0, text.find('\n'));
}

} // namespace

void run(Launch launch) {
    static auto& warps = *new std::deque<Warp>; // Their registers are large, so they are kept.
    std::vector<std::byte> shared(Module::dynamic_shared_start + launch.dynamic_shared_bytes, std::byte(0xcd));
    size_t prepared = 0;
    const auto [across, down, deep] = launch.blocks;
    for (uint64_t index = 0; index < uint64_t(across) * down * deep; ++index) {
        size_t waiting = 0; // A warp that meets no barrier leaves its registers to the next.
        for (uint32_t thread = 0; thread < launch.threads; thread += warp_size) {
            if (waiting == warps.size()) warps.emplace_back();
            if (waiting == prepared) warps[prepared++].prepare(launch, shared);
            warps[waiting].start(
                {uint32_t(index % across), uint32_t(index / across % down), uint32_t(index / across / down)}, thread);
            waiting += warps[waiting].resume();
        }
        for (bool goes_on = waiting != 0; std::exchange(goes_on, false);)
            for (size_t warp = 0; warp < waiting; ++warp) goes_on |= warps[warp].resume();
    }
}

void Warp::prepare(Launch& launch, std::span<std::byte> shared) {
    launch_ = &launch, shared_ = shared, block_ = {};
    const Module& module = launch.module;
    planes_.resize(std::max<size_t>(planes_.size(), module.planes));
    local_.resize(std::max<size_t>(local_.size(), size_t(module.local_bytes) * warp_size));
    for (const auto& [value, operand] : module.constants) {
        planes_[operand.plane].fill(uint32_t(value));
        planes_[operand.plane + 1].fill(uint32_t(value >> 32));
    }
    planes_[thread_count].fill(launch.threads);
    for (uint32_t axis = 0; axis < 3; ++axis) planes_[block_count + axis].fill(launch.blocks[axis]);
}

void Warp::start(std::array<uint32_t, 3> block, uint32_t first_thread) {
    for (uint32_t lane = 0; lane < warp_size; ++lane)
        planes_[thread_id][lane] = first_thread + lane, planes_[lane_id][lane] = lane;
    for (uint32_t axis = 0; axis < 3; ++axis) planes_[block_id + axis].fill(block[axis]);
    alive_ = ~0u >> (warp_size - std::min(launch_->threads - first_thread, warp_size));
    groups_ = {{launch_->kernel.start, alive_}};
}

bool Warp::resume() {
    for (Group& group : groups_) group.state = Group::ready;
    for (;;) {
        const auto first = std::ranges::find(groups_, Group::ready, &Group::state);
        if (first == groups_.end()) break;
        const Group group = *first;
        const auto next = groups_.erase(first);
        advance(group, next == groups_.end() ? UINT32_MAX : next->position);
    }
    const auto stuck = std::ranges::find(groups_, Group::awaits_members, &Group::state);
    if (stuck == groups_.end()) return !groups_.empty();
    const uint32_t line = launch_->module.code[stuck->position].line;
    throw std::runtime_error(fmt::format("threads {:#x} wait for ever at line {}: {}", stuck->lanes, line,
                                         line_of(launch_->module.text, line)));
}

void Warp::add(Group group) {
    if (group.lanes == 0) return;
    auto place = std::ranges::lower_bound(groups_, group.position, {}, &Group::position);
    for (; place != groups_.end() && place->position == group.position; ++place) {
        if ((place->state == Group::at_barrier) != (group.state == Group::at_barrier)) continue;
        *place = {group.position, place->lanes | group.lanes, group.state};
        return;
    }
    groups_.insert(place, group);
}

void Warp::enable(uint32_t lanes) {
    if (std::exchange(enabled_, lanes) == lanes) return;
    for (uint32_t lane = 0; lane < warp_size; ++lane) mask_[lane] = -(lanes >> lane & 1);
}

uint32_t Warp::lanes_where(Operand predicate) const {
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < warp_size; ++lane) lanes |= (planes_[predicate.plane][lane] & 1) << lane;
    return lanes;
}

uint32_t Warp::lanes_with_members(const Instruction& instruction, uint32_t present) const {
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < warp_size; ++lane)
        lanes |= uint32_t((get<uint32_t>(instruction.last_operand(), lane) & alive_ & ~present) == 0) << lane;
    return lanes & present;
}

/// Until its threads part, or others may be waiting where it has come to.
void Warp::advance(Group group, uint32_t stop) {
    const Instruction* code = launch_->module.code.data();
    try {
        while (group.position < stop) {
            const Instruction& instruction = code[group.position];
            uint32_t acting = group.lanes;
            if (instruction.guard != Instruction::Guard::none)
                acting &=
                    lanes_where(instruction.predicate) ^ (instruction.guard == Instruction::Guard::if_set ? 0 : ~0u);
            if (acting == 0) {
                ++group.position;
            } else if (instruction.flow == Flow::plain) {
                enable(acting);
                instruction.run(*this, instruction);
                ++group.position;
            } else if (instruction.flow == Flow::branch && acting == group.lanes && groups_.empty()) {
                group.position = instruction.target;
            } else {
                return steer(instruction, group, acting);
            }
        }
    } catch (const std::runtime_error& fault) {
        const uint32_t line = code[group.position].line;
        throw std::runtime_error(
            fmt::format("{}, at line {}: {}", fault.what(), line, line_of(launch_->module.text, line)));
    }
    add(group);
}

void Warp::steer(const Instruction& instruction, Group group, uint32_t acting) {
    const uint32_t next = group.position + 1;
    add({next, group.lanes & ~acting});
    enable(acting);
    switch (instruction.flow) {
    case Flow::together: {
        // Others may have been waiting here since before a branch back.
        const auto waiting = std::ranges::find_if(groups_, [&](const Group& other) {
            return other.position == group.position && other.state == Group::awaits_members;
        });
        if (waiting != groups_.end()) acting |= waiting->lanes, groups_.erase(waiting);
        enable(lanes_with_members(instruction, acting));
        instruction.run(*this, instruction);
        add({group.position, acting & ~enabled_, Group::awaits_members});
        return add({next, enabled_});
    }
    case Flow::barrier: return add({next, acting, Group::at_barrier});
    case Flow::call: for_each_lane([&](uint32_t lane) { set(instruction.operands[0], lane, next); }); [[fallthrough]];
    case Flow::branch: return add({instruction.target, acting});
    default:
        if (instruction.operand_count != 0)
            return for_each_lane(
                [&](uint32_t lane) { add({get<uint32_t>(instruction.operands[0], lane), 1u << lane}); });
        alive_ &= ~acting;
        for (Group& other : groups_)
            if (other.state == Group::awaits_members) other.state = Group::ready;
    }
}

std::byte* Warp::search(const Instruction& access, uint64_t address, uint32_t lane, uint32_t bytes) {
    const Space space = space_of(address);
    if (space > Space::parameter || (access.spaces >> int(space) & 1) == 0)
        throw std::runtime_error(fmt::format("{:#x} is in the wrong space", address));
    if (address % bytes != 0) throw std::runtime_error(fmt::format("{:#x} is not a multiple of {}", address, bytes));
    const Module& module = launch_->module;
    if (space <= Space::card) return block_ = module.heap.find(address, bytes), Heap::on_host(address);

    if (space == Space::local && !launch_->has_stack) throw std::runtime_error("the stack is used");
    const uint64_t offset = offset_of(address);
    const std::span<std::byte> memory =
        space == Space::parameter ? std::span(launch_->parameter)
        : space == Space::local   ? std::span(local_).subspan(size_t(lane) * module.local_bytes, module.local_bytes)
        : offset < Module::dynamic_shared_start ? shared_.first(module.shared_bytes)
                                                : shared_;
    if (offset + bytes > memory.size()) throw std::runtime_error(fmt::format("{:#x} is out of bounds", address));
    return &memory[offset];
}

} // namespace stand_in
