#include "scene/render/tallies.h"

#include "base/fail.h"

namespace verso::scene {
namespace {

/// With fewer, a bound is seldom too high.
constexpr uint32_t least_tallied_layers = 3;

/// The shaders that tally have no form that writes its own depth. On CUDA the host would wait for each tally.
bool can_tally(const Device& device) {
    return device.has(Feature::indirect_draws) && device.has(Feature::fragment_storage) &&
           device.adapter().precise_depth && device.adapter().backend != Backend::cuda;
}

} // namespace

Result<void> Tallies::start(std::span<Stack> stacks, uint32_t layers) {
    layers_ = 0;
    if (layers < least_tallied_layers || !can_tally(device_)) return {};

    // A draw with no indices reads the same arguments, but for the last.
    std::vector<IndirectIndexedDraw> draws;
    for (Stack& stack : stacks) {
        stack.first_tally = uint32_t(draws.size());
        draws.push_back({.count = 3});
        for (const Sighting* seen : stack.parts) draws.push_back({.count = seen->part->feed.mesh.count});
    }
    if (draws.size() > capacity_) {
        buffers_.clear();
        capacity_ = std::bit_ceil(draws.size());
    }
    while (buffers_.size() < layers) {
        VERSO_TRY_ASSIGN(Buffer buffer, device_.create_buffer({.size = capacity_ * sizeof(IndirectIndexedDraw),
                                                               .usage = Usage::indirect | Usage::storage,
                                                               .label = "tallies"}));
        buffers_.push_back(std::move(buffer));
    }
    for (uint32_t layer = 0; layer < layers; ++layer)
        VERSO_TRY(device_.write_buffer(buffers_[layer], 0, bytes_of(draws)));
    layers_ = layers;
    return {};
}

} // namespace verso::scene
